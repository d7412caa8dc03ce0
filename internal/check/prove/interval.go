package prove

import (
	"math"
	"math/bits"

	"clinic/internal/compiler/ir"
)

// An interval is the signed numbers from lo to hi that are multiples of 1<<zeros.
// An I1 counts as 0 or 1.
type interval struct {
	lo, hi int64
	zeros  uint8
}

// never is the interval of a value that no execution computes.
var never = interval{lo: 1, hi: 0}

func (r interval) empty() bool { return r.lo > r.hi }

// anyOf returns all the values of a type.
func anyOf(t ir.Type) interval {
	if t == ir.I1 {
		return interval{0, 1, 0}
	}
	most := int64(t.Mask() >> 1)
	return interval{-most - 1, most, 0}
}

func exactly(n int64) interval {
	return interval{n, n, uint8(min(bits.TrailingZeros64(uint64(n)), 62))}
}

// constant returns the one value of type t that has the given bits.
func constant(t ir.Type, bits uint64) interval {
	if t == ir.I1 {
		return exactly(int64(bits))
	}
	return exactly(t.Signed(bits))
}

// between returns the unsigned numbers from lo to hi as values of type t.
func between(t ir.Type, lo, hi uint64) interval {
	if r := (interval{lo: constant(t, lo).lo, hi: constant(t, hi).lo}); !r.empty() || lo > hi {
		return r
	}
	return anyOf(t)
}

// unsigned returns the bounds of r as unsigned numbers.
func (r interval) unsigned(t ir.Type) (lo, hi uint64) {
	if r.lo < 0 && r.hi >= 0 {
		return 0, t.Mask()
	}
	return uint64(r.lo) & t.Mask(), uint64(r.hi) & t.Mask()
}

func (r interval) union(other interval) interval {
	switch {
	case r.empty():
		return other
	case other.empty():
		return r
	}
	return interval{min(r.lo, other.lo), max(r.hi, other.hi), min(r.zeros, other.zeros)}
}

func (r interval) intersect(other interval) interval {
	return interval{max(r.lo, other.lo), min(r.hi, other.hi), 0}.aligned(max(r.zeros, other.zeros))
}

// aligned keeps the multiples of 1<<zeros.
func (r interval) aligned(zeros uint8) interval {
	r.zeros = min(zeros, 62)
	low := int64(1)<<r.zeros - 1
	if r.lo > math.MaxInt64-low && r.lo&low != 0 {
		return never
	}
	r.lo = (r.lo + low) &^ low
	r.hi &^= low
	switch {
	case r.empty():
		return never
	case r.lo == r.hi:
		return exactly(r.lo)
	}
	return r
}

// widened moves the bounds that have grown since old far out, so that a loop is analysed in few sweeps. It first tries
// zero and half of the type's range, not the whole, so that one more step of a counter does not seem to wrap.
func (r interval) widened(old interval, t ir.Type) interval {
	if old.empty() {
		return r
	}
	all := anyOf(t)
	for _, limit := range []int64{0, all.lo / 2, all.lo} {
		if r.lo < old.lo && limit <= r.lo {
			r.lo = limit
			break
		}
	}
	for _, limit := range []int64{all.hi / 2, all.hi} {
		if r.hi > old.hi && limit >= r.hi {
			r.hi = limit
			break
		}
	}
	return r
}

// corners returns the interval of an operation that is monotonic in each argument, from its results for the four
// pairs of bounds. If any of those does not fit the type, the operation may wrap to anything.
func corners(t ir.Type, x, y interval, op func(a, b int64) (int64, bool)) interval {
	all, result := anyOf(t), never
	for _, a := range [2]int64{x.lo, x.hi} {
		for _, b := range [2]int64{y.lo, y.hi} {
			n, ok := op(a, b)
			if !ok || n < all.lo || n > all.hi {
				return all
			}
			result = result.union(interval{lo: n, hi: n})
		}
	}
	return result
}

// exactCorners is corners for an Add, Sub or Mul. It also reports whether the operation cannot wrap.
func exactCorners(op ir.Op, t ir.Type, x, y interval) (r interval, fits bool) {
	all, fits := anyOf(t), true
	r = corners(t, x, y, func(a, b int64) (int64, bool) {
		n, ok := ir.Exact(op, a, b)
		fits = fits && ok && all.lo <= n && n <= all.hi
		return n, ok
	})
	return r, fits
}
