package simd

import (
	"fmt"
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
)

// Offsets has a number for each lane. It is nil if all are zero.
type Offsets []int64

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
	// Affine values are one scalar base plus a constant offset in each active lane.
	Affine
	// Likely values are affine whenever a scalar test, made as the kernel runs, says so.
	// An index is, for instance, unless it wraps or is clamped between two lanes.
	Likely
	// Varying values need a vector.
	Varying
)

// A Shape says how a value differs between the lanes of a vector.
type Shape struct {
	Kind    Kind
	Offsets Offsets
	// depth is, for a likely value, how many operations it takes to compute all lanes where the test fails.
	depth int
}

var (
	uniform = Shape{Kind: Affine}
	varying = Shape{Kind: Varying}
)

// Uniform reports whether all active lanes have the same value.
func (s Shape) Uniform() bool { return s.Kind == Affine && s.Offsets == nil }

// Equal reports whether the shapes are the same.
func (s Shape) Equal(other Shape) bool {
	return s.Kind == other.Kind && slices.Equal(s.Offsets, other.Offsets)
}

// merge returns the shape of a value that has either shape, in all lanes alike.
// A test does not follow its value along an edge, so the result is never Likely.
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
	prefix := ""
	switch s.Kind {
	case unknown, Varying:
		return "varying"
	case Likely:
		prefix = "likely "
	}
	if s.Offsets == nil {
		return prefix + "uniform"
	}
	for lane, offset := range s.Offsets {
		if offset != int64(lane)*s.Offsets[1] {
			return fmt.Sprint(prefix, "offsets ", []int64(s.Offsets))
		}
	}
	return fmt.Sprint(prefix, "stride ", s.Offsets[1])
}
