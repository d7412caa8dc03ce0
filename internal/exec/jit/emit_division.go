package jit

import (
	"math"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

func isSignedDivision(op ir.Op) bool { return op == ir.SDiv || op == ir.SRem }
func isRemainder(op ir.Op) bool      { return op == ir.SRem || op == ir.URem }

// divide emits a division or remainder of scalars or vectors. The IR defines a result for every divisor, and
// inactive lanes may hold anything, but processors trap on 0 and may do so on -1. So the code divides by 1 in place
// of those two special divisors, and selects their results afterwards.
func (e *emitter) divide(v *ir.Value, x, y llvm.Value) llvm.Value {
	zero := llvm.ConstZero(x.Type())
	byZero := e.Compare(llvm.TestEQ, y, zero)
	special := byZero
	specialResult := zero
	if isSignedDivision(v.Op) {
		special = e.or(byZero, e.Compare(llvm.TestEQ, y, e.Not(zero)))
		if !isRemainder(v.Op) {
			specialResult = e.Select(byZero, zero, e.sub(zero, x))
		}
	}
	y = e.Select(special, e.constantLike(y, v.Type, 1), y)
	var result llvm.Value
	switch {
	case v.Args[1].Op == ir.Const || isScalar(x):
		result = e.Binary(partial[v.Op], x, y)
	case v.Type == ir.I64:
		result = e.divideLong(v, x, y)
	default:
		result = e.divideAsDoubles(v, isSignedDivision(v.Op), x, y)
	}
	return e.Select(special, specialResult, result)
}

// divideLong divides vectors of 64 bits. Such numbers are mostly sizes and indices, which fit in 31 bits and can be
// divided as doubles. If an active lane has a larger one, the lanes are divided one by one.
func (e *emitter) divideLong(v *ir.Value, x, y llvm.Value) llvm.Value {
	isLarge := func(x llvm.Value) llvm.Value {
		return e.Compare(llvm.TestUGT, x, e.constantLike(x, ir.I64, math.MaxInt32))
	}
	narrow := func(x llvm.Value) llvm.Value {
		return e.Resize(e.Select(isLarge(x), e.constantLike(x, ir.I64, 1), x), e.vectorType(ir.I32))
	}
	allSmall := e.Not(e.any(e.and(e.mask, isLarge(e.or(x, y)))))
	return e.eitherValue(allSmall, func() llvm.Value {
		return e.Resize(e.divideAsDoubles(v, true, narrow(x), narrow(y)), x.Type())
	}, func() llvm.Value {
		long := e.scalarType(ir.I64)
		results, divisors := e.spill(x), e.spill(y)
		e.forEachLane(e.mask, func(lane llvm.Value) {
			at := e.Index(long, results, lane)
			e.Store(at, e.Binary(partial[v.Op], e.Load(long, at), e.loadLane(long, divisors, lane)))
		})
		return e.Load(x.Type(), results)
	})
}

// divideAsDoubles divides vectors of up to 32 bits. No processor divides vectors of integers,
// but a double holds their quotient so exactly that truncating it gives the right integer.
func (e *emitter) divideAsDoubles(v *ir.Value, signed bool, x, y llvm.Value) llvm.Value {
	toReal, toInteger := llvm.OpUIToFP, llvm.OpFPToUI
	if signed {
		toReal, toInteger = llvm.OpSIToFP, llvm.OpFPToSI
	}
	doubles := e.vectorType(ir.F64)
	quotient := e.Cast(toReal, x, doubles)
	if e.shape(v.Args[1]).Uniform() {
		// One division is enough, for the reciprocal. Enlarging that by a factor of 1 + 2⁻⁴⁰ makes up for the
		// rounding errors, but cannot carry a quotient up to the next whole number.
		divisor := e.Cast(toReal, e.Extract(y, e.i64(0)), e.scalarType(ir.F64))
		reciprocal := e.Binary(llvm.OpFDiv, e.constant(ir.F64, math.Float64bits(1+0x1p-40)), divisor)
		quotient = e.Binary(llvm.OpFMul, quotient, e.Splat(reciprocal, e.lanes))
	} else {
		quotient = e.Binary(llvm.OpFDiv, quotient, e.Cast(toReal, y, doubles))
	}
	result := e.Cast(toInteger, quotient, x.Type())
	if isRemainder(v.Op) {
		return e.sub(x, e.mul(result, y))
	}
	return result
}
