package jit

import (
	"math"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

func isSignedDivision(op ir.Op) bool { return op == ir.SDiv || op == ir.SRem }
func isRemainder(op ir.Op) bool      { return op == ir.SRem || op == ir.URem }

// divide emits v on scalars or vectors. It makes division total: idle lanes hold anything, and must not trap either.
func (e *emitter) divide(v *ir.Value, x, y llvm.Value) llvm.Value {
	zero := llvm.ConstZero(x.Type())
	byZero := e.Compare(llvm.TestEQ, y, zero)
	special, instead := byZero, zero
	if isSignedDivision(v.Op) {
		special = e.Binary(llvm.OpOr, byZero, e.Compare(llvm.TestEQ, y, e.Not(zero)))
		if !isRemainder(v.Op) {
			instead = e.Select(byZero, zero, e.Binary(llvm.OpSub, zero, x))
		}
	}
	y = e.Select(special, e.constantLike(y, v.Type, 1), y)
	switch {
	case v.Args[1].Op == ir.Const || x.Type().Lanes() == 0:
		return e.Select(special, instead, e.Binary(partial[v.Op], x, y))
	case v.Type == ir.I64:
		return e.Select(special, instead, e.divideLong(v, x, y))
	}
	return e.Select(special, instead, e.divideAsDoubles(v, isSignedDivision(v.Op), x, y))
}

// divideLong expects numbers of 64 bits to be sizes and indices, which are far smaller than they could be.
func (e *emitter) divideLong(v *ir.Value, x, y llvm.Value) llvm.Value {
	large := func(x llvm.Value) llvm.Value {
		return e.Compare(llvm.TestUGT, x, e.constantLike(x, ir.I64, math.MaxInt32))
	}
	return e.either(e.Not(e.any(e.and(e.mask, large(e.Binary(llvm.OpOr, x, y))))), func() []llvm.Value {
		short := func(x llvm.Value) llvm.Value {
			return e.Resize(e.Select(large(x), e.constantLike(x, ir.I64, 1), x), e.vectorType(ir.I32))
		}
		return []llvm.Value{e.Resize(e.divideAsDoubles(v, true, short(x), short(y)), x.Type())}
	}, func() []llvm.Value {
		long, results, divisors := e.scalarType(ir.I64), e.spill(x), e.spill(y)
		e.forEachLane(e.mask, func(lane llvm.Value) {
			at := e.Index(long, results, lane)
			e.Store(at, e.Binary(partial[v.Op], e.Load(long, at), e.Load(long, e.Index(long, divisors, lane))))
		})
		return []llvm.Value{e.Load(x.Type(), results)}
	})[0]
}

// divideAsDoubles is for up to 32 bits. No processor divides vectors of integers, but a double holds their quotient exactly enough.
func (e *emitter) divideAsDoubles(v *ir.Value, signed bool, x, y llvm.Value) llvm.Value {
	toReal, toInteger, double := llvm.OpUIToFP, llvm.OpFPToUI, e.vectorType(ir.F64)
	if signed {
		toReal, toInteger = llvm.OpSIToFP, llvm.OpFPToSI
	}
	quotient := e.Cast(toReal, x, double)
	if e.shape(v.Args[1]).Uniform() {
		// A reciprocal enlarged by 2⁻⁴⁰ makes up for the rounding errors, but cannot carry a quotient to the next whole number.
		divisor := e.Cast(toReal, e.Extract(y, e.i64(0)), e.scalarType(ir.F64))
		reciprocal := e.Binary(llvm.OpFDiv, e.constant(ir.F64, math.Float64bits(1+0x1p-40)), divisor)
		quotient = e.Binary(llvm.OpFMul, quotient, e.Splat(reciprocal, e.lanes))
	} else {
		quotient = e.Binary(llvm.OpFDiv, quotient, e.Cast(toReal, y, double))
	}
	result := e.Cast(toInteger, quotient, x.Type())
	if isRemainder(v.Op) {
		return e.Binary(llvm.OpSub, x, e.mul(result, y))
	}
	return result
}
