package hostmemory

import (
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"clinic/internal/memory"
)

func pages(start, end uint64) memory.Range { return memory.Range{Start: start, End: end} }

func TestNeighboursOfEqualRightsAreJoined(t *testing.T) {
	got := parseMappings(`1000-2000 r--p 00000000 08:01 7 /bin/host
2000-3000 rw-p 00001000 08:01 7 /bin/host
3000-5000 rw-p 00000000 00:00 0
5000-6000 rw-p 00000000 00:00 0 [heap]
6000-7000 ---p 00000000 00:00 0
`)
	if want := []mapping{
		{Region: Region{Range: pages(0x1000, 0x2000), ReadOnly: true}, readable: true},
		{Region: Region{Range: pages(0x2000, 0x5000)}, readable: true},
		{Region: Region{Range: pages(0x5000, 0x6000)}, readable: true, heap: true},
		{Region: Region{Range: pages(0x6000, 0x7000), ReadOnly: true}},
	}; !slices.Equal(got, want) {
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
	if got, found := f.Find(middle + 5); !found || got != (Region{Range: pages(middle, middle+page)}) {
		t.Errorf("the page is in %+v (%v)", got, found)
	}
	for _, address := range []uint64{8, middle - 1, middle + page, 1 << 63} {
		if got, found := f.Find(address); found {
			t.Errorf("%#x is in %+v", address, got)
		}
	}
}

func FuzzMappings(f *testing.F) {
	f.Add("1000-2000 r--p 00000000 08:01 7 /bin/host\n2000-3000 r--p 00000000 00:00 0 [heap]\n3000-4000 r")
	f.Fuzz(func(t *testing.T, maps string) {
		if got := parseMappings(maps); len(got) > strings.Count(maps, "-") {
			t.Errorf("%q has the mappings %+v", maps, got)
		}
	})
}
