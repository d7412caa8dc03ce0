package analysis

import (
	"math/bits"

	"clinic/internal/compiler/ir"
)

// knownDepth is how many operations back the functions here look.
const knownDepth = 8

// Constant computes v if it is made of constants alone.
func Constant(v *ir.Value) (bits uint64, known bool) { return ConstantGiven(v, nil, 0) }

// ConstantGiven computes v if it is made of constants, and of the given value with the given bits.
func ConstantGiven(v, given *ir.Value, givenBits uint64) (bits uint64, known bool) {
	var compute func(v *ir.Value, depth int) maybeBits
	compute = func(v *ir.Value, depth int) maybeBits {
		switch {
		case v == given:
			return maybeBits{givenBits, true}
		case depth == 0 && v.Op != ir.Const:
			return maybeBits{}
		}
		return evaluate(v, func(operand *ir.Value) maybeBits { return compute(operand, depth-1) })
	}
	result := compute(v, knownDepth)
	return result.bits, result.known
}

type maybeBits struct {
	bits  uint64
	known bool
}

// evaluate computes v if it is a constant, or is arithmetic whose operands are all known.
func evaluate(v *ir.Value, operand func(*ir.Value) maybeBits) maybeBits {
	if v.Op == ir.Const {
		return maybeBits{v.Int, true}
	}
	if !v.Op.IsArithmetic() {
		return maybeBits{}
	}
	var args [3]uint64
	for i, arg := range v.Args {
		value := operand(arg)
		if !value.known {
			return maybeBits{}
		}
		args[i] = value.bits
	}
	return maybeBits{ir.Evaluator(v.Op, v.Type, v.Args[0].Type)(args[0], args[1], args[2]), true}
}

// TrailingZeros returns how many low bits of v are surely zero, as its last few operations show.
func TrailingZeros(v *ir.Value) int { return trailingZeros(v, knownDepth) }

func trailingZeros(v *ir.Value, depth int) int {
	of := func(i int) int { return trailingZeros(v.Args[i], depth-1) }
	switch {
	case v.Op == ir.Const:
		return bits.TrailingZeros64(v.Int)
	case depth == 0:
	case v.Op == ir.Add || v.Op == ir.Sub || v.Op == ir.Or:
		return min(of(0), of(1))
	case v.Op == ir.Mul:
		return of(0) + of(1)
	case v.Op == ir.Shl && v.Args[1].Op == ir.Const:
		return of(0) + int(v.Args[1].Int%uint64(v.Type.Bits()))
	case v.Op == ir.ZExt || v.Op == ir.SExt || v.Op == ir.Trunc:
		return of(0)
	}
	return 0
}

// UpperBound returns a number that v, taken as unsigned, cannot exceed, as its last few operations show.
func UpperBound(v *ir.Value) uint64 { return upperBound(v, knownDepth) }

func upperBound(v *ir.Value, depth int) uint64 {
	of := func(i int) uint64 { return upperBound(v.Args[i], depth-1) }
	all := v.Type.Mask()
	switch {
	case v.Op == ir.Const:
		return v.Int
	case depth == 0:
	case v.Op == ir.And || v.Op == ir.UMin:
		return min(of(0), of(1))
	case v.Op == ir.Or || v.Op == ir.Xor:
		return 1<<bits.Len64(of(0)|of(1)) - 1
	case v.Op == ir.Add:
		if sum, carry := bits.Add64(of(0), of(1), 0); carry == 0 {
			return min(sum, all)
		}
	case v.Op == ir.Mul:
		if high, low := bits.Mul64(of(0), of(1)); high == 0 {
			return min(low, all)
		}
	case v.Op == ir.Shl && v.Args[1].Op == ir.Const:
		if x, shift := of(0), v.Args[1].Int%uint64(v.Type.Bits()); x <= all>>shift {
			return x << shift
		}
	case (v.Op == ir.LShr || v.Op == ir.AShr) && v.Args[1].Op == ir.Const:
		if x := of(0); v.Op == ir.LShr || x <= all/2 {
			return x >> (v.Args[1].Int % uint64(v.Type.Bits()))
		}
	case v.Op == ir.URem:
		return max(of(1), 1) - 1
	case v.Op == ir.ZExt || v.Op == ir.Trunc:
		return min(of(0), all)
	case v.Op == ir.SExt:
		if x := of(0); x <= v.Args[0].Type.Mask()/2 {
			return x
		}
	}
	return all
}
