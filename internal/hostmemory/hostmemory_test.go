package hostmemory

import (
	"testing"

	"clinic/internal/memory"
)

func TestFindPages(t *testing.T) {
	const maps = `1000-2000 r--p 00000000 08:01 7 /bin/host
2000-3000 rw-p 00001000 08:01 7 /bin/host
3000-5000 rw-p 00000000 00:00 0
5000-6000 ---p 00000000 00:00 0
6000-7000 rw-p 00000000 00:00 0 [heap]
`
	pages := func(start, end uint64) memory.Range { return memory.Range{Start: start, End: end} }
	for _, c := range []struct {
		address uint64
		tracked bool
		want    Region
	}{
		{0x1fff, true, Region{Range: pages(0x1000, 0x2000), ReadOnly: true}},
		{0x2000, true, Region{Range: pages(0x2000, 0x5000)}},
		{0x4fff, true, Region{Range: pages(0x2000, 0x5000)}},
		{0x6010, false, Region{Range: pages(0x6000, 0x7000)}},
		{0x6010, true, Region{Exact: true, Freed: true}},
	} {
		if got, found := findPages(maps, c.address, c.tracked); !found || got != c.want {
			t.Errorf("%#x is in %+v (%v), not in %+v", c.address, got, found, c.want)
		}
	}
	for _, address := range []uint64{0xfff, 0x5000, 0x7000} {
		if got, found := findPages(maps, address, true); found {
			t.Errorf("%#x is in %+v", address, got)
		}
	}
}
