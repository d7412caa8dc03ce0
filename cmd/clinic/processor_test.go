package main

import (
	"runtime"
	"testing"

	"clinic/internal/dev/testbuild"
)

// QEMU's "qemu64" processor has no FMA, F16C or SSE4.1, and the host links no mathematical library.
func TestMachineCodeOnTheOldestProcessor(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the emulated processor is an x86-64")
	}
	t.Parallel()
	dir := writeFiles(t, map[string]string{"k.cl": `kernel void k(global int *a) {
		int i = get_global_id(0);
		float x = 2.5f * i + a[i];
		double y = fma((double)x, 2.0, 0.25);
		ushort bits;
		vstore_half(x, 0, (half *)&bits);
		float rounded[] = {x, floor(x), ceil(x), trunc(x), floor(y), rint(x) + rint(y), ceil(y) + trunc(y), 2 * vload_half(0, (half *)&bits)};
		a[i] = rounded[i];
	}`})
	status, stdout, stderr := runIn(t, dir, "", testbuild.Command(t), "run", "--engine", "jit", "--checks", "bounds", "--",
		"qemu-x86_64", "-cpu", "qemu64", buildCHost(t), "build", "k.cl", "launch")
	if want := "1 platform\n0 2 5 7 20 37 61 35\n"; status != 0 || stdout != want {
		t.Errorf("status %d, and %q in place of %q:\n%s", status, stdout, want, stderr)
	}
}
