package order

import (
	"sort"

	"clinic/internal/core/memory"
)

// Bytes is a set of bytes, as sorted ranges that do not overlap.
type Bytes []memory.Range

// Add adds a range that starts no earlier than those in the set.
func (b *Bytes) Add(r memory.Range) {
	if last := len(*b) - 1; last >= 0 && r.Start <= (*b)[last].End {
		(*b)[last].End = max((*b)[last].End, r.End)
	} else {
		*b = append(*b, r)
	}
}

// Common returns the first range that both sets hold.
func (b Bytes) Common(other Bytes) (memory.Range, bool) {
	for len(b) > 0 && len(other) > 0 {
		if b[0].Overlaps(other[0]) {
			return memory.Range{Start: max(b[0].Start, other[0].Start), End: min(b[0].End, other[0].End)}, true
		}
		// Drop from each set the ranges that end before the other set starts. The two sets swap their roles here.
		b, other = other.from(b[0].Start), b
		if len(b) > 0 {
			other = other.from(b[0].Start)
		}
	}
	return memory.Range{}, false
}

// Contains reports whether each range of other lies in one of b.
func (b Bytes) Contains(other Bytes) bool {
	for _, r := range other {
		b = b.from(r.Start)
		if len(b) == 0 || r.Start < b[0].Start || b[0].End < r.End {
			return false
		}
	}
	return true
}

// from drops the ranges that end before a byte.
func (b Bytes) from(start uint64) Bytes {
	if len(b) == 0 || b[0].End > start {
		return b
	}
	return b[sort.Search(len(b), func(i int) bool { return b[i].End > start }):]
}
