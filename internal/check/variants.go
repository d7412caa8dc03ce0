package check

import (
	"cmp"
	"maps"
	"slices"
)

// A log has a tally for each origin. This file sums those up in two ways: by site, which gives the findings that
// a user sees, and within a site by the lines of the calls, which gives the variants that a user may suppress.

// sites returns a new tally for each site of the log.
func (l *Log) sites() []*Tally {
	return sumBy(slices.Collect(maps.Values(l.tallies)), func(t *Tally) Site { return t.Site })
}

// variants divides the tally of a site as finding.Finding.Variants describes.
func (t *Tally) variants() []*Tally {
	if len(t.parts) < 2 {
		return nil
	}
	type variant struct {
		object            uint32
		lines, otherLines string
	}
	variants := sumBy(t.parts, func(part *Tally) variant {
		return variant{part.Object, Lines(part.First.Pos), Lines(part.First.Other.Pos)}
	})
	for _, v := range variants {
		v.parts = nil // a variant is not divided further
	}
	return variants
}

// sumBy returns a new tally for each key that some parts have, in the order of their first events.
func sumBy[Key comparable](parts []*Tally, keyOf func(*Tally) Key) (sums []*Tally) {
	inOrder := slices.SortedFunc(slices.Values(parts), func(a, b *Tally) int {
		return cmp.Or(a.First.compare(&b.First), cmp.Compare(a.Object, b.Object), cmp.Compare(a.arrival, b.arrival))
	})
	byKey := map[Key]*Tally{}
	for _, part := range inOrder {
		key := keyOf(part)
		sum := byKey[key]
		if sum == nil {
			sum = new(*part)
			byKey[key] = sum
			sums = append(sums, sum)
		} else {
			sum.add(part)
		}
		sum.parts = append(sum.parts, part)
	}
	return sums
}
