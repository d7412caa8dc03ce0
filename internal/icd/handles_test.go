package icd

import (
	"testing"

	"clinic/internal/opencl/cl"
)

func TestReleasedHandlesAreRememberedInBoundedMemory(t *testing.T) {
	const dispatch = 0xD15
	table, err := newHandles(dispatch)
	if err != nil {
		t.Fatal(err)
	}
	first := new(cl.Event)
	h := uintptr(table.of(first))
	table.retire(first)
	for n := range 3 * quarantine {
		if remembered := table.Lookup(h) == first; remembered != (n <= quarantine) {
			t.Fatalf("after %d more releases, remembered is %v", n, remembered)
		}
		e := new(cl.Event)
		table.of(e)
		table.retire(e)
	}
	if len(table.objects) > quarantine+firstObjectIndex+1 {
		t.Errorf("there are %d handles", len(table.objects))
	}
	if word := cl.Array[uintptr](cl.Address(h), 1)[0]; word != dispatch {
		t.Errorf("a released handle leads to %#x", word)
	}
	for _, wild := range []uintptr{0, h + 1, h - 1<<20, h + 1<<20, uintptr(table.device())} {
		if o := table.Lookup(wild); o != nil {
			t.Errorf("%#x leads to an object", wild)
		}
	}
}
