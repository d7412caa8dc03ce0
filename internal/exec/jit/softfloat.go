package jit

import (
	"math"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// expandMissingOperations spells out the floating-point operations for which the target has no instruction, with the
// same results. LLVM would call a function for each lane, and for halves one that the process need not have.
func expandMissingOperations(f *ir.Function, target llvm.Target) {
	lacksFMA, lacksHalves := target.Lacks("fma"), target.Lacks("f16c")
	if !lacksFMA && !lacksHalves {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.FMA && v.Type == ir.F32 && lacksFMA:
			return fusedMultiplyAdd(b, v.Args[0], v.Args[1], v.Args[2])
		case v.Op == ir.HalfToFloat && lacksHalves:
			return halfToFloat(b, v.Args[0])
		case v.Op == ir.FloatToHalf && lacksHalves:
			return floatToHalf(b, v.Args[0])
		}
		return v
	})
}

// fusedMultiplyAdd computes x*y + z for floats in doubles, where the product is exact. Rounding the sum to a double and
// then to a float could be wrong, unless the first rounding is "to odd": an inexact sum gets its last bit set.
// See Boldo and Melquiond, "Emulation of a FMA and correctly rounded sums: proved algorithms using rounding to odd".
func fusedMultiplyAdd(b *ir.Builder, x, y, z *ir.Value) *ir.Value {
	widen := func(v *ir.Value) *ir.Value { return b.Emit(ir.FConv, ir.F64, v) }
	product, addend := b.Op(ir.FMul, widen(x), widen(y)), widen(z)
	sum := b.Op(ir.FAdd, product, addend)

	// Knuth's two-sum gives what the sum has lost. That is a NaN, which counts as exact, if the sum is not finite.
	addendPart := b.Op(ir.FSub, sum, product)
	productPart := b.Op(ir.FSub, sum, addendPart)
	lost := b.Op(ir.FAdd, b.Op(ir.FSub, product, productPart), b.Op(ir.FSub, addend, addendPart))
	inexact := b.Op(ir.FLt, b.Const(ir.F64, 0), b.Op(ir.FAbs, lost))

	bits := b.Reinterpret(sum, ir.I64)
	roundedAway := b.OpConst(ir.LShr, b.Op(ir.Xor, bits, b.Reinterpret(lost, ir.I64)), 63) // 1 if the signs differ
	odd := b.OpConst(ir.Or, b.Op(ir.Sub, bits, roundedAway), 1)
	return b.Emit(ir.FConv, ir.F32, b.Reinterpret(b.Select(inexact, odd, bits), ir.F64))
}

// The layout of a half, and how it differs from a float's.
const (
	halfSign      = 0x8000
	halfInfinity  = 0x7c00
	halfNaN       = 0x7e00
	floatOnlyBits = 23 - 10  // of the fraction
	biasChange    = 127 - 15 // of the exponent
)

func floatBits(x float32) uint64 { return uint64(math.Float32bits(x)) }

// halfToFloat moves the bits to their places in a float. One multiplication then mends the exponent, of subnormals too.
func halfToFloat(b *ir.Builder, half *ir.Value) *ir.Value {
	bits := b.Emit(ir.ZExt, ir.I32, half)
	magnitude := b.OpConst(ir.And, bits, halfSign-1)
	moved := b.OpConst(ir.Shl, magnitude, floatOnlyBits)
	finite := b.Reinterpret(b.OpConst(ir.FMul, b.Reinterpret(moved, ir.F32), floatBits(1<<biasChange)), ir.I32)
	special := b.OpConst(ir.Or, moved, floatBits(float32(math.Inf(1))))
	result := b.Select(b.OpConst(ir.ULt, magnitude, halfInfinity), finite, special)
	sign := b.OpConst(ir.Shl, b.OpConst(ir.And, bits, halfSign), 16)
	return b.Reinterpret(b.Op(ir.Or, result, sign), ir.F32)
}

// floatToHalf rounds to the nearest half, and a tie to the even one.
func floatToHalf(b *ir.Builder, x *ir.Value) *ir.Value {
	const (
		leastNormal   = 1.0 / (1 << 14)
		leastTooLarge = 65520
		// The last bit of this float is worth as much as that of a subnormal half, so adding it does the rounding.
		aligner = 0.5
	)
	absolute := b.Op(ir.FAbs, x)
	bits := b.Reinterpret(absolute, ir.I32)
	aligned := b.Reinterpret(b.OpConst(ir.FAdd, absolute, floatBits(aligner)), ir.I32)
	subnormal := b.OpConst(ir.Sub, aligned, floatBits(aligner))

	lastKept := b.OpConst(ir.And, b.OpConst(ir.LShr, bits, floatOnlyBits), 1)
	rounded := b.Op(ir.Add, b.OpConst(ir.Add, bits, 1<<(floatOnlyBits-1)-1), lastKept)
	normal := b.OpConst(ir.Sub, b.OpConst(ir.LShr, rounded, floatOnlyBits), biasChange<<10)

	result := b.Select(b.OpConst(ir.FLt, absolute, floatBits(leastNormal)), subnormal, normal)
	result = b.Select(b.OpConst(ir.FLt, absolute, floatBits(leastTooLarge)), result, b.Const(ir.I32, halfInfinity))
	result = b.Select(b.Op(ir.FUnordered, x, x), b.Const(ir.I32, halfNaN), result)
	sign := b.OpConst(ir.And, b.OpConst(ir.LShr, b.Reinterpret(x, ir.I32), 16), halfSign)
	return b.Emit(ir.Trunc, ir.I16, b.Op(ir.Or, result, sign))
}
