package procmaps

import (
	"slices"
	"strings"
	"testing"
)

const sample = `1000-2000 r-xp 00003000 08:01 7    /my [old] files/host
2000-3000 rw-p 00000000 00:00 0    [heap]
5000-6000 ---p 00000000 00:00 0
6000-7000 r`

func TestParse(t *testing.T) {
	all := parse(sample)
	if want := (Mappings{
		{Start: 0x1000, End: 0x2000, Readable: true, Executable: true, Offset: 0x3000, Name: "/my [old] files/host"},
		{Start: 0x2000, End: 0x3000, Readable: true, Writable: true, Name: "[heap]"},
		{Start: 0x5000, End: 0x6000},
	}); !slices.Equal(all, want) {
		t.Errorf("the mappings are %+v", all)
	}
	for address, start := range map[uint64]uint64{0xfff: 0, 0x1fff: 0x1000, 0x2000: 0x2000, 0x3000: 0} {
		if m, found := all.At(address); m.Start != start || found != (start != 0) {
			t.Errorf("%#x is in %+v (%v)", address, m, found)
		}
	}
}

func FuzzMappings(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if got := parse(text); len(got) > strings.Count(text, "-") {
			t.Errorf("%q has the mappings %+v", text, got)
		}
	})
}
