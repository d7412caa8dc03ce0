package kernel_test

import (
	"encoding/binary"
	"testing"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/device"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

// The code for small buffers cuts offsets to 32 bits, so it must not serve the second launch, which proves as much.
func TestLargeBufferAfterASmallOne(t *testing.T) {
	const source = `kernel void move(global uchar *bytes, global const ulong *places) {
		ulong at = places[get_global_id(0)];
		bytes[at + 1] = bytes[at];
	}`
	const items = 16
	program, err := kernel.Load(kerneltest.Compile(t, source, ""), kernel.Settings{Engine: options.JIT, Threads: 1, WavefrontSize: device.Default().WavefrontSize})
	if err != nil {
		t.Fatal(err)
	}
	defer program.Release()
	buffer := func(size uint64) (kernel.Arg, []byte) {
		allocation, err := memory.Allocate(size)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(allocation.Free)
		return kernel.Arg{Buffer: &memory.View{Allocation: allocation, Size: size}}, allocation.Bytes()
	}
	for _, size := range []uint64{1 << 10, 2<<30 + 1<<10} {
		bytesArg, bytes := buffer(size)
		placesArg, places := buffer(8 * items)
		last := bytes[size-2*items:]
		for i := range uint64(items) {
			binary.LittleEndian.PutUint64(places[8*i:], size-2*items+2*i)
			last[2*i] = byte(i + 1)
		}
		grid := engine.Grid{Dimensions: 1, Global: [3]uint64{items, 1, 1}, Local: [3]uint64{items, 1, 1}}
		if _, err := program.Kernels[0].Run(&kernel.Launch{Grid: grid, Args: []kernel.Arg{bytesArg, placesArg}}); err != nil {
			t.Fatal(err)
		}
		for i := range items {
			if last[2*i+1] != byte(i+1) {
				t.Fatalf("a buffer of %d bytes ends in %v", size, last)
			}
		}
	}
}
