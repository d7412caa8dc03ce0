package kernel_test

import (
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

// Hosts launch small kernels by the million, so a launch like an earlier one must allocate next to nothing.
func TestASmallLaunchAllocatesLittle(t *testing.T) {
	code := kerneltest.Compile(t, "kernel void count(global uchar *data) { data[get_global_id(0)] ^= 1; }", "")
	oneThread := settings(options.JIT)
	oneThread.Threads = 1
	program, err := kernel.Load(code, oneThread)
	if err != nil {
		t.Fatal(err)
	}
	defer program.Release()
	size := [3]uint64{64, 1, 1}
	launch := &kernel.Launch{
		Grid: engine.Grid{Dimensions: 1, Global: size, Local: size},
		Args: []kernel.Arg{{Buffer: &memory.View{Allocation: memory.Adopt(make([]byte, 64)), Size: 64}}},
	}
	allocations := testing.AllocsPerRun(200, func() {
		if result, err := program.Kernels[0].Run(launch); err != nil || len(result.Findings) > 0 {
			t.Fatal(result, err)
		}
	})
	if allocations > 2 {
		t.Errorf("a launch makes %v allocations", allocations)
	}
}
