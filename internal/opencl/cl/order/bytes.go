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

// extent returns the range from the first byte to the last of a set that is not empty.
func (b Bytes) extent() memory.Range { return memory.Range{Start: b[0].Start, End: b[len(b)-1].End} }

// Common returns the first range that both sets hold.
func (b Bytes) Common(other Bytes) (memory.Range, bool) {
	if len(b) > len(other) {
		b, other = other, b
	}
	for _, r := range b {
		if len(other) > 1 && other[0].End <= r.Start {
			other = other[1:] // where the two sets interleave, this spares the search
		}
		other = other.from(r.Start)
		if len(other) == 0 {
			break
		}
		if other[0].Start < r.End {
			return memory.Range{Start: max(r.Start, other[0].Start), End: min(r.End, other[0].End)}, true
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
	return b.searchFrom(start)
}

// searchFrom is the slow part of from, which is kept apart so that the rest is inlined.
func (b Bytes) searchFrom(start uint64) Bytes {
	return b[sort.Search(len(b), func(i int) bool { return b[i].End > start }):]
}
