package memory

import (
	"sort"
)

// A Set is a set of bytes, as sorted ranges that do not overlap.
type Set []Range

// Add adds a range that starts no earlier than those in the set.
func (s *Set) Add(r Range) {
	if last := len(*s) - 1; last >= 0 && r.Start <= (*s)[last].End {
		(*s)[last].End = max((*s)[last].End, r.End)
	} else {
		*s = append(*s, r)
	}
}

// Extent returns the range from the first byte to the last of a set that is not empty.
func (s Set) Extent() Range { return Range{Start: s[0].Start, End: s[len(s)-1].End} }

// Common returns the first range that both sets hold.
func (s Set) Common(other Set) (Range, bool) {
	if len(s) > len(other) {
		s, other = other, s
	}
	for _, r := range s {
		if len(other) > 1 && other[0].End <= r.Start {
			other = other[1:] // where the two sets interleave, this spares the search
		}
		other = other.from(r.Start)
		if len(other) == 0 {
			break
		}
		if other[0].Start < r.End {
			return Range{Start: max(r.Start, other[0].Start), End: min(r.End, other[0].End)}, true
		}
	}
	return Range{}, false
}

// Contains reports whether each range of other lies in one of s.
func (s Set) Contains(other Set) bool {
	for _, r := range other {
		s = s.from(r.Start)
		if len(s) == 0 || r.Start < s[0].Start || s[0].End < r.End {
			return false
		}
	}
	return true
}

// from drops the ranges that end before a byte.
func (s Set) from(start uint64) Set {
	if len(s) == 0 || s[0].End > start {
		return s
	}
	return s.searchFrom(start)
}

// searchFrom is the slow part of from, which is kept apart so that the rest is inlined.
func (s Set) searchFrom(start uint64) Set {
	return s[sort.Search(len(s), func(i int) bool { return s[i].End > start }):]
}

// Shifted returns the set of some sorted ranges, with an offset added to each.
func Shifted(ranges []Range, by uint64) (set Set) {
	for _, r := range ranges {
		set.Add(Range{Start: r.Start + by, End: r.End + by})
	}
	return set
}
