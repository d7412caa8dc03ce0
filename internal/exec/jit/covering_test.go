package jit

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/exec/jit/simd"
)

func TestCoveringServesEachElementOnceAndStaysBetweenThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 4
		lanes := 2 << rapid.IntRange(0, 4).Draw(t, "lanes")
		stride := rapid.Int64Range(-4, 4).Draw(t, "stride")
		members := rapid.SliceOfNDistinct(rapid.Int64Range(-15, 15), 1, 4, rapid.ID).Draw(t, "members")
		var offsets simd.Offsets
		for lane := range int64(lanes) {
			offsets = append(offsets, lane*stride*size)
		}
		var distances []int64
		for _, member := range members {
			distances = append(distances, member*size)
		}
		c := cover(lanes, offsets, distances, size)
		if c == nil {
			if len(members) == 1 {
				t.Fatal("one member with a short stride has no covering")
			}
			return
		}
		var used []int64
		for member, distance := range members {
			for lane := range lanes {
				served := elementsServed(c, member, lane)
				want := int64(lane)*stride + distance
				if !slices.Equal(served, []int64{want}) {
					t.Fatalf("%v gives lane %d of member %d the elements %v, want %d", c, lane, member, served, want)
				}
				used = append(used, want)
			}
		}
		for _, w := range c.windows {
			if w.start < slices.Min(used) || w.start+int64(c.length)-1 > slices.Max(used) {
				t.Fatalf("%v reaches outside the elements %v", c, used)
			}
		}
	})
}

// elementsServed returns the element that each window has for one lane of a member, if it has any.
func elementsServed(c *covering, member, lane int) (served []int64) {
	for _, w := range c.windows {
		if index := w.indices[member][lane]; 0 <= index && index < c.length {
			served = append(served, w.start+int64(index))
		}
	}
	return served
}
