package ir

import "math/bits"

// knownDepth is how many operations back the functions here look.
const knownDepth = 8

// Constant computes v if it is made of constants, and of the given value with the given bits.
// That value may be nil.
func (v *Value) Constant(given *Value, givenBits uint64) (bits uint64, known bool) {
	var compute func(v *Value, depth int) (uint64, bool)
	compute = func(v *Value, depth int) (uint64, bool) {
		switch {
		case v == given:
			return givenBits, true
		case v.Op == Const:
			return v.Int, true
		case !v.Op.IsArithmetic() || depth == 0:
			return 0, false
		}
		var args [3]uint64
		for i, arg := range v.Args {
			if args[i], known = compute(arg, depth-1); !known {
				return 0, false
			}
		}
		return Evaluator(v.Op, v.Type, v.Args[0].Type)(args[0], args[1], args[2]), true
	}
	return compute(v, knownDepth)
}

// TrailingZeros returns how many low bits of v are surely zero, as its last few operations show.
func (v *Value) TrailingZeros() int { return v.trailingZeros(knownDepth) }

func (v *Value) trailingZeros(depth int) int {
	of := func(i int) int { return v.Args[i].trailingZeros(depth - 1) }
	switch {
	case v.Op == Const:
		return bits.TrailingZeros64(v.Int)
	case depth == 0:
	case v.Op == Add || v.Op == Sub || v.Op == Or:
		return min(of(0), of(1))
	case v.Op == Mul:
		return of(0) + of(1)
	case v.Op == Shl && v.Args[1].Op == Const:
		return of(0) + int(v.Args[1].Int%uint64(v.Type.Bits()))
	case v.Op == ZExt || v.Op == SExt || v.Op == Trunc:
		return of(0)
	}
	return 0
}

// Exact computes an Add, Sub or Mul of signed numbers, and reports whether the result fits in 64 bits.
func Exact(op Op, a, b int64) (result int64, fits bool) {
	switch op {
	case Add:
		return a + b, (a+b > a) == (b > 0)
	case Sub:
		return a - b, (a-b < a) == (b > 0)
	}
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), int64(high)-(a>>63)&b-(b>>63)&a == int64(low)>>63
}
