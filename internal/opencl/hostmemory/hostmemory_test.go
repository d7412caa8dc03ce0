package hostmemory

import (
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"clinic/internal/core/memory"
	"clinic/internal/sys/procmaps"
)

func span(start, end uint64) memory.Range { return memory.Range{Start: start, End: end} }

func TestNeighboursOfEqualRightsAreJoined(t *testing.T) {
	got := joined(procmaps.Mappings{
		{Start: 1, End: 2, Readable: true, Name: "/bin/host"},
		{Start: 2, End: 3, Readable: true, Writable: true, Name: "/bin/host"},
		{Start: 3, End: 5, Readable: true, Writable: true},
		{Start: 5, End: 6, Readable: true, Writable: true, Name: "[heap]"},
		{Start: 6, End: 7},
		{Start: 8, End: 9},
	})
	if want := (procmaps.Mappings{
		{Start: 1, End: 2, Readable: true, Name: "/bin/host"},
		{Start: 2, End: 5, Readable: true, Writable: true, Name: "/bin/host"},
		{Start: 5, End: 6, Readable: true, Writable: true, Name: "[heap]"},
		{Start: 6, End: 7},
		{Start: 8, End: 9},
	}); !slices.Equal(got, want) {
		t.Errorf("the mappings are %+v", got)
	}
}

func TestFindGivesTheReadablePagesAroundAnAddress(t *testing.T) {
	page := uint64(unix.Getpagesize())
	space, err := unix.Mmap(-1, 0, int(3*page), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(space) })
	if err := unix.Mprotect(space[page:2*page], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	var f Finder
	middle := uint64(uintptr(unsafe.Pointer(&space[page])))
	if got, found := f.Find(middle + 5); !found || got != (Region{Range: span(middle, middle+page)}) {
		t.Errorf("the page is in %+v (%v)", got, found)
	}
	for _, address := range []uint64{8, middle - 1, middle + page, 1 << 63} {
		if got, found := f.Find(address); found {
			t.Errorf("%#x is in %+v", address, got)
		}
	}
}
