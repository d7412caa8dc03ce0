package simd

import (
	"fmt"
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
)

// Offsets has, for each lane, the constant that the lane adds to a value's base. It is nil if all are zero.
type Offsets []int64

// normal returns nil in place of offsets that are all zero.
func (o Offsets) normal() Offsets {
	if slices.ContainsFunc(o, func(n int64) bool { return n != 0 }) {
		return o
	}
	return nil
}

// At returns the offset of a lane.
func (o Offsets) At(lane int) int64 {
	if o == nil {
		return 0
	}
	return o[lane]
}

// Extremes returns the least and the greatest offset.
func (o Offsets) Extremes() (least, greatest int64) {
	if o == nil {
		return 0, 0
	}
	return slices.Min(o), slices.Max(o)
}

// Span returns the distance between the extremes.
func (o Offsets) Span() uint64 {
	least, greatest := o.Extremes()
	return uint64(greatest - least)
}

// Plus returns o + factor × other, wrapped as values of type t are.
func (o Offsets) Plus(other Offsets, factor int64, t ir.Type) Offsets {
	sum := make(Offsets, max(len(o), len(other)))
	for lane := range sum {
		sum[lane] = t.Signed(uint64(o.At(lane) + factor*other.At(lane)))
	}
	return sum.normal()
}

// Times returns factor × o, wrapped as values of type t are.
func (o Offsets) Times(factor int64, t ir.Type) Offsets { return Offsets(nil).Plus(o, factor, t) }

// trailingZeros returns the number of low bits that are zero in every offset.
func (o Offsets) trailingZeros() int {
	var all uint64
	for _, n := range o {
		all |= uint64(n)
	}
	return bits.TrailingZeros64(all)
}

// A Kind says how much is known about the lanes of a value.
type Kind uint8

// The kinds, from best to worst.
const (
	unknown Kind = iota // not reached yet by the analysis
	// Affine values are one scalar, the base, plus a constant offset in each active lane. The global id is
	// an example, with the offsets 0, 1, 2 and so on. An affine value without offsets is called uniform.
	Affine
	// Likely values are affine whenever their [Guard] holds, and those of the values that they come from.
	// An index that is clamped to a range, for example, is affine in all vectors but those at the range's ends.
	Likely
	// Varying values need a vector.
	Varying
)

// A Shape says how a value differs between the lanes of a vector.
type Shape struct {
	Kind    Kind
	Offsets Offsets
	// Guard is the test that the value's own operation needs. A likely value has none
	// if it is only made from likely arguments in a way that always keeps them affine.
	Guard Guard
	// depth is, for a likely value, how many operations it takes to compute all lanes where a guard fails.
	depth int
}

var (
	uniform = Shape{Kind: Affine}
	varying = Shape{Kind: Varying}
)

// Uniform reports whether all active lanes have the same value.
func (s Shape) Uniform() bool { return s.Kind == Affine && s.Offsets == nil }

// Equal reports whether the shapes have the same kind and offsets.
func (s Shape) Equal(other Shape) bool {
	return s.Kind == other.Kind && slices.Equal(s.Offsets, other.Offsets)
}

// worsen replaces s by another shape, unless that is of a better kind. It reports whether s has changed.
func (s *Shape) worsen(other Shape) bool {
	if s.Equal(other) || other.Kind < s.Kind {
		return false
	}
	*s = other
	return true
}

// merge returns the shape of a phi or parameter that takes all its lanes from a value of either shape.
// The outcome of a guard is not passed along with its value, so the result is never Likely.
func (s Shape) merge(other Shape) Shape {
	switch {
	case other.Kind == unknown:
		return s
	case other.Kind == Affine && (s.Kind == unknown || s.Equal(other)):
		return other
	}
	return varying
}

func (s Shape) String() string {
	switch {
	case s.Kind == Affine:
		return s.Offsets.String()
	case s.Kind != Likely:
		return "varying"
	case s.Guard.Test == NoTest:
		return fmt.Sprint("likely ", s.Offsets)
	}
	return fmt.Sprintf("likely %v (%v)", s.Offsets, s.Guard)
}

func (o Offsets) String() string {
	if o == nil {
		return "uniform"
	}
	for lane, offset := range o {
		if offset != int64(lane)*o[1] {
			return fmt.Sprint("offsets ", []int64(o))
		}
	}
	return fmt.Sprint("stride ", o[1])
}
