package memory

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
	"unsafe"
)

func exposed(t *testing.T, size uint64) *Allocation {
	t.Helper()
	a, err := AllocateExposed(size)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestExposedMemoryHasAMarginAndIsZeroWhenReused(t *testing.T) {
	for _, size := range []uint64{1, 127, 128, 129, 4096, 5000, mapThreshold - 1, mapThreshold, mapThreshold + 4095} {
		for range 2 {
			blocks := []*Allocation{exposed(t, size), exposed(t, size), exposed(t, size)}
			for _, a := range blocks {
				if a.Address()%Alignment != 0 || !bytes.Equal(a.Bytes(), make([]byte, size)) {
					t.Fatalf("%d bytes at %#x are misaligned, or not zeros", size, a.Address())
				}
				fill(unsafe.Slice(&a.Bytes()[0], size+Alignment))
			}
			for _, a := range slices.Backward(blocks) {
				a.Free()
			}
		}
	}
}

func TestExposedMemoryIsOutsideTheHeapAndReused(t *testing.T) {
	const size, count = 32 << 10, 1000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	addresses := map[uint64]bool{}
	for range count {
		a := exposed(t, size)
		addresses[a.Address()] = true
		a.Free()
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > size*count/10 || len(addresses) != 1 {
		t.Errorf("the blocks took %d bytes of the heap, and %d addresses", taken, len(addresses))
	}
}
