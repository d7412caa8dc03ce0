package jit

import (
	"math"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// The operations that LLVM has with the same meaning.
var (
	instructions = map[ir.Op]llvm.Operation{
		ir.Add: llvm.OpAdd, ir.Sub: llvm.OpSub, ir.Mul: llvm.OpMul,
		ir.And: llvm.OpAnd, ir.Or: llvm.OpOr, ir.Xor: llvm.OpXor,
		ir.FAdd: llvm.OpFAdd, ir.FSub: llvm.OpFSub, ir.FMul: llvm.OpFMul, ir.FDiv: llvm.OpFDiv,
	}
	intrinsics = map[ir.Op]string{
		ir.SMin: "llvm.smin", ir.SMax: "llvm.smax", ir.UMin: "llvm.umin", ir.UMax: "llvm.umax",
		ir.Popcount: "llvm.ctpop", ir.FMA: "llvm.fma", ir.FAbs: "llvm.fabs", ir.Sqrt: "llvm.sqrt",
		ir.Floor: "llvm.floor", ir.Ceil: "llvm.ceil", ir.FTrunc: "llvm.trunc", ir.Rint: "llvm.roundeven",
	}
	overflowTests = map[ir.Op]string{
		ir.AddOverflows: "llvm.sadd.with.overflow",
		ir.SubOverflows: "llvm.ssub.with.overflow",
		ir.MulOverflows: "llvm.smul.with.overflow",
	}
	casts = map[ir.Op]llvm.Operation{
		ir.Trunc: llvm.OpTrunc, ir.ZExt: llvm.OpZExt, ir.SExt: llvm.OpSExt,
		ir.SToF: llvm.OpSIToFP, ir.UToF: llvm.OpUIToFP, ir.Bitcast: llvm.OpBitCast,
	}
	integerTests = map[ir.Op]llvm.IntegerTest{
		ir.Eq: llvm.TestEQ, ir.Ne: llvm.TestNE,
		ir.SLt: llvm.TestSLT, ir.SLe: llvm.TestSLE, ir.ULt: llvm.TestULT, ir.ULe: llvm.TestULE,
	}
	realTests = map[ir.Op]llvm.RealTest{
		ir.FEq: llvm.WhenEqual, ir.FLt: llvm.WhenLess, ir.FLe: llvm.WhenLess | llvm.WhenEqual,
		ir.FUnordered: llvm.WhenUnordered,
	}
)

// partial has the operations that LLVM leaves undefined for some operands, while the IR defines them for all.
var partial = map[ir.Op]llvm.Operation{
	ir.Shl: llvm.OpShl, ir.LShr: llvm.OpLShr, ir.AShr: llvm.OpAShr,
	ir.SDiv: llvm.OpSDiv, ir.UDiv: llvm.OpUDiv, ir.SRem: llvm.OpSRem, ir.URem: llvm.OpURem,
	ir.FToS: llvm.OpFPToSI, ir.FToU: llvm.OpFPToUI,
}

// apply emits v's operation on the scalars or the vectors that operand gives for its arguments.
func (e *emitter) apply(v *ir.Value, operand func(*ir.Value) llvm.Value) llvm.Value {
	args := make([]llvm.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = operand(arg)
	}
	if v.Op.IsDivision() {
		return e.divide(v, args[0], args[1])
	}
	return e.operate(v.Op, v.Type, v.Args[0].Type, args...)
}

// operate emits an operation whose result has type t, and whose first argument has type from.
func (e *emitter) operate(op ir.Op, t, from ir.Type, args ...llvm.Value) llvm.Value {
	x, y := args[0], args[len(args)-1]
	result := typeLike(y, e.scalarType(t))
	if instruction, ok := instructions[op]; ok {
		return e.Binary(instruction, x, y)
	} else if name, ok := intrinsics[op]; ok {
		return e.Intrinsic(name, []llvm.Type{result}, args...)
	} else if cast, ok := casts[op]; ok {
		return e.Cast(cast, x, result)
	} else if test, ok := integerTests[op]; ok {
		return e.Compare(test, x, y)
	} else if test, ok := realTests[op]; ok {
		return e.CompareReal(test, x, y)
	}
	half := typeLike(x, e.context.Half())
	switch op {
	case ir.Select:
		return e.Select(x, args[1], y)
	case ir.Shl, ir.LShr, ir.AShr:
		return e.Binary(partial[op], x, e.Binary(llvm.OpAnd, y, e.constantLike(y, t, uint64(t.Bits()-1))))
	case ir.AddOverflows, ir.SubOverflows, ir.MulOverflows:
		return e.Member(e.Intrinsic(overflowTests[op], []llvm.Type{x.Type()}, x, y), 1)
	case ir.RotL:
		return e.Intrinsic("llvm.fshl", []llvm.Type{result}, x, x, y)
	case ir.Clz:
		return e.Intrinsic("llvm.ctlz", []llvm.Type{result}, x, e.constant(ir.I1, 0))
	case ir.Ctz:
		return e.Intrinsic("llvm.cttz", []llvm.Type{result}, x, e.constant(ir.I1, 0))
	case ir.FNeg:
		return e.FNeg(x)
	case ir.FMin:
		return e.Select(e.isNaN(x), y, e.Select(e.CompareReal(llvm.WhenLess, y, x), y, x))
	case ir.FMax:
		return e.Select(e.isNaN(x), y, e.Select(e.CompareReal(llvm.WhenGreater, y, x), y, x))
	case ir.FToS, ir.FToU:
		return e.saturate(op, t, from, x)
	case ir.FConv:
		if t == ir.F64 {
			return e.Cast(llvm.OpFPExt, x, result)
		}
		return e.Cast(llvm.OpFPTrunc, x, result)
	case ir.HalfToFloat:
		return e.Cast(llvm.OpFPExt, e.Cast(llvm.OpBitCast, x, half), result)
	case ir.FloatToHalf:
		return e.Cast(llvm.OpBitCast, e.Cast(llvm.OpFPTrunc, x, half), result)
	}
	panic("no code for " + op.String())
}

func (e *emitter) isNaN(x llvm.Value) llvm.Value { return e.CompareReal(llvm.WhenUnordered, x, x) }

// saturate converts a float to an integer, and clamps it to the integer's range.
// LLVM has llvm.fptosi.sat for that, but would do it one lane at a time.
func (e *emitter) saturate(op ir.Op, t, from ir.Type, x llvm.Value) llvm.Value {
	number := func(n float64) llvm.Value { return e.constantLike(x, from, from.FromFloat(n)) }
	low, high := 0.0, math.Ldexp(1, int(t.Bits()))
	greatest := t.Mask()
	if op == ir.FToS {
		low, high = -high/2, high/2
		greatest >>= 1
	}
	least := ^greatest
	result := e.Cast(partial[op], x, typeLike(x, e.scalarType(t)))
	result = e.Select(e.CompareReal(llvm.WhenGreater, x, number(low)), result, e.constantLike(x, t, least))
	tooLarge := e.CompareReal(llvm.WhenGreater|llvm.WhenEqual, x, number(high))
	result = e.Select(tooLarge, e.constantLike(x, t, greatest), result)
	if op == ir.FToS { // for FToU, a NaN has already become the least value, which is zero
		result = e.Select(e.isNaN(x), llvm.ConstZero(result.Type()), result)
	}
	return result
}
