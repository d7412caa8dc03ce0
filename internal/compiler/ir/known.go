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

// UpperBound returns a number that v, taken as unsigned, cannot exceed, as its last few operations show.
func (v *Value) UpperBound() uint64 { return v.upperBound(knownDepth) }

func (v *Value) upperBound(depth int) uint64 {
	of := func(i int) uint64 { return v.Args[i].upperBound(depth - 1) }
	all := v.Type.Mask()
	switch {
	case v.Op == Const:
		return v.Int
	case depth == 0:
	case v.Op == And || v.Op == UMin:
		return min(of(0), of(1))
	case v.Op == Or || v.Op == Xor:
		return 1<<bits.Len64(of(0)|of(1)) - 1
	case v.Op == Add:
		if sum, carry := bits.Add64(of(0), of(1), 0); carry == 0 {
			return min(sum, all)
		}
	case v.Op == Mul:
		if high, low := bits.Mul64(of(0), of(1)); high == 0 {
			return min(low, all)
		}
	case v.Op == Shl && v.Args[1].Op == Const:
		if x, shift := of(0), v.Args[1].Int%uint64(v.Type.Bits()); x <= all>>shift {
			return x << shift
		}
	case (v.Op == LShr || v.Op == AShr) && v.Args[1].Op == Const:
		if x := of(0); v.Op == LShr || x <= all/2 {
			return x >> (v.Args[1].Int % uint64(v.Type.Bits()))
		}
	case v.Op == URem:
		return max(of(1), 1) - 1
	case v.Op == ZExt || v.Op == Trunc:
		return min(of(0), all)
	case v.Op == SExt:
		if x := of(0); x <= v.Args[0].Type.Mask()/2 {
			return x
		}
	}
	return all
}
