// Package emit builds, out of the IR's few operations, the larger ones that the front ends and the built-in functions
// all need: saturating arithmetic, rounding, accesses of several lanes, if-else and loops. Each function appends its
// code to the builder's current block, and returns the values that hold the result.
package emit

import (
	"math"

	"clinic/internal/compiler/ir"
)

// Bits returns x as an integer of the same width.
func Bits(b *ir.Builder, x *ir.Value) *ir.Value { return b.Reinterpret(x, ir.IntType(x.Type.Bits())) }

// SignBit returns a word with only the highest bit of the type set.
func SignBit(t ir.Type) uint64 { return 1 << (t.Bits() - 1) }

// IsNegative tests the highest bit of x.
func IsNegative(b *ir.Builder, x *ir.Value) *ir.Value { return b.OpConst(ir.SLt, Bits(b, x), 0) }

// Real returns the constant of the floating-point type t that is nearest to x.
func Real(b *ir.Builder, t ir.Type, x float64) *ir.Value {
	return b.Const(t, t.FromFloat(x))
}

// IsFinite tests whether a floating-point number is neither an infinity nor a NaN.
func IsFinite(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Op(ir.FLt, b.Op(ir.FAbs, x), Real(b, x.Type, math.Inf(1)))
}

// IsInfinite tests whether a floating-point number is an infinity of either sign.
func IsInfinite(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Op(ir.FEq, b.Op(ir.FAbs, x), Real(b, x.Type, math.Inf(1)))
}

// CopySign returns the magnitude of x with the sign of y.
func CopySign(b *ir.Builder, x, y *ir.Value) *ir.Value {
	sign := SignBit(x.Type)
	return b.Reinterpret(b.Op(ir.Or, b.OpConst(ir.And, Bits(b, x), ^sign), b.OpConst(ir.And, Bits(b, y), sign)), x.Type)
}

// Round rounds to the nearest integer, and ties away from zero.
func Round(b *ir.Builder, x *ir.Value) *ir.Value {
	whole := b.Op(ir.FTrunc, x)
	away := b.Op(ir.FLe, Real(b, x.Type, 0.5), b.Op(ir.FAbs, b.Op(ir.FSub, x, whole)))
	return b.Select(away, b.Op(ir.FAdd, whole, CopySign(b, Real(b, x.Type, 1), x)), whole)
}

// Abs returns the magnitude of a signed integer.
func Abs(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Op(ir.SMax, x, b.Op(ir.Sub, b.Const(x.Type, 0), x))
}

// Overflows reports whether result, which is x op y for Add or Sub, has wrapped as a signed number.
func Overflows(b *ir.Builder, op ir.Op, x, y, result *ir.Value) *ir.Value {
	if op == ir.Add {
		return IsNegative(b, b.Op(ir.And, b.Op(ir.Xor, x, result), b.Op(ir.Xor, y, result)))
	}
	return IsNegative(b, b.Op(ir.And, b.Op(ir.Xor, x, result), b.Op(ir.Xor, x, y)))
}

// Saturate returns x op y for Add or Sub, clamped to the range of the type.
func Saturate(b *ir.Builder, op ir.Op, signed bool, x, y *ir.Value) *ir.Value {
	switch {
	case signed:
		result := b.Op(op, x, y)
		least := SignBit(x.Type)
		limit := b.Select(IsNegative(b, x), b.Const(x.Type, least), b.Const(x.Type, least-1))
		return b.Select(Overflows(b, op, x, y, result), limit, result)
	case op == ir.Add:
		return b.Op(ir.Add, x, b.Op(ir.UMin, y, b.Not(x)))
	default:
		return b.Op(ir.Sub, x, b.Op(ir.UMin, x, y))
	}
}

// MulHigh returns the upper half of the full product of two integers.
func MulHigh(b *ir.Builder, signed bool, x, y *ir.Value) *ir.Value {
	t := x.Type
	if t != ir.I64 {
		wide := ir.IntType(2 * t.Bits())
		extend := Extension(signed)
		product := b.Op(ir.Mul, b.Resize(x, wide, extend), b.Resize(y, wide, extend))
		return b.Emit(ir.Trunc, t, b.OpConst(ir.LShr, product, uint64(t.Bits())))
	}
	// The IR has nothing wider than 64 bits, so this is long multiplication with digits of 32 bits.
	low := func(v *ir.Value) *ir.Value { return b.OpConst(ir.And, v, math.MaxUint32) }
	high := func(v *ir.Value) *ir.Value { return b.OpConst(ir.LShr, v, 32) }
	first := b.Op(ir.Add, b.Op(ir.Mul, high(x), low(y)), high(b.Op(ir.Mul, low(x), low(y))))
	second := b.Op(ir.Add, b.Op(ir.Mul, low(x), high(y)), low(first))
	result := b.Op(ir.Add, b.Op(ir.Add, b.Op(ir.Mul, high(x), high(y)), high(first)), high(second))
	if signed { // a negative factor, read as unsigned, is too great by 2^64
		result = b.Op(ir.Sub, result, b.Op(ir.And, b.OpConst(ir.AShr, x, 63), y))
		result = b.Op(ir.Sub, result, b.Op(ir.And, b.OpConst(ir.AShr, y, 63), x))
	}
	return result
}

// Extension returns the operation that widens a signed or an unsigned integer.
func Extension(signed bool) ir.Op {
	if signed {
		return ir.SExt
	}
	return ir.ZExt
}

// Widen returns x as the floating-point type t. An I16 is taken as a half.
func Widen(b *ir.Builder, x *ir.Value, t ir.Type) *ir.Value {
	if x.Type == ir.I16 {
		x = b.Emit(ir.HalfToFloat, ir.F32, x)
	}
	if x.Type == t {
		return x
	}
	return b.Emit(ir.FConv, t, x)
}

// ConvertReal rounds x to the nearest value of the floating-point type t. An I16 is a half, both as x and as t.
func ConvertReal(b *ir.Builder, x *ir.Value, t ir.Type) *ir.Value {
	if t != ir.I16 {
		return Widen(b, x, t)
	}
	float := Widen(b, x, ir.F32)
	if x.Type == ir.F64 {
		// A double gets to a half by way of a float, and rounding twice can give the wrong result. It does not if the
		// first rounding is to odd: truncate, and set the last bit if anything was lost (Boldo and Melquiond, 2008).
		back := b.Op(ir.FAbs, Widen(b, float, ir.F64))
		magnitude := b.Op(ir.FAbs, x)
		grew, shrank := b.Op(ir.FLt, magnitude, back), b.Op(ir.FLt, back, magnitude)
		truncated := b.Op(ir.Sub, Bits(b, float), b.Emit(ir.ZExt, ir.I32, grew))
		float = b.Reinterpret(b.Op(ir.Or, truncated, b.Emit(ir.ZExt, ir.I32, b.Op(ir.Or, grew, shrank))), ir.F32)
	}
	return b.Emit(ir.FloatToHalf, ir.I16, float)
}

// Pick returns the lane at an index, or the first if there is no such lane.
func Pick(b *ir.Builder, lanes []*ir.Value, index *ir.Value) *ir.Value {
	picked := lanes[0]
	for i, lane := range lanes[1:] {
		picked = b.Select(b.OpConst(ir.Eq, index, uint64(i+1)), lane, picked)
	}
	return picked
}

// ReverseUnits reverses the order of an integer's units, which have so many bits. It swaps neighbouring units, then
// neighbouring pairs of them, and so on.
func ReverseUnits(b *ir.Builder, x *ir.Value, bits uint) *ir.Value {
	for ; bits < x.Type.Bits(); bits *= 2 {
		lower := x.Type.Mask() / (1<<bits + 1) // the lower unit of each pair, such as 0x0f0f for 4 bits
		moved := b.OpConst(ir.Shl, b.OpConst(ir.And, x, lower), uint64(bits))
		x = b.Op(ir.Or, moved, b.OpConst(ir.And, b.OpConst(ir.LShr, x, uint64(bits)), lower))
	}
	return x
}
