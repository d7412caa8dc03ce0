package bitcode

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A laneOperation computes one lane of an intrinsic from the same lane of its first arity arguments.
type laneOperation struct {
	arity   int
	compute func(b *ir.Builder, x scalars) *ir.Value
}

func plain(op ir.Op, arity int) laneOperation {
	return laneOperation{arity, func(b *ir.Builder, x scalars) *ir.Value { return b.Op(op, x...) }}
}

func saturating(op ir.Op, signed bool) laneOperation {
	return laneOperation{2, func(b *ir.Builder, x scalars) *ir.Value {
		return emit.Saturate(b, op, signed, x[0], x[1])
	}}
}

func reversing(bits uint) laneOperation {
	return laneOperation{1, func(b *ir.Builder, x scalars) *ir.Value { return emit.ReverseUnits(b, x[0], bits) }}
}

var integerIntrinsics = map[string]laneOperation{
	"smin": plain(ir.SMin, 2), "smax": plain(ir.SMax, 2), "umin": plain(ir.UMin, 2), "umax": plain(ir.UMax, 2),
	"ctlz": plain(ir.Clz, 1), "cttz": plain(ir.Ctz, 1), "ctpop": plain(ir.Popcount, 1),
	"sadd.sat": saturating(ir.Add, true), "uadd.sat": saturating(ir.Add, false),
	"ssub.sat": saturating(ir.Sub, true), "usub.sat": saturating(ir.Sub, false),
	"abs":    {1, func(b *ir.Builder, x scalars) *ir.Value { return emit.Abs(b, x[0]) }},
	"expect": {1, func(_ *ir.Builder, x scalars) *ir.Value { return x[0] }},
	"bswap":  reversing(8), "bitreverse": reversing(1),
	"fshl": {3, func(b *ir.Builder, x scalars) *ir.Value { return funnelShift(b, x[0], x[1], x[2], x[0]) }},
	"fshr": {3, func(b *ir.Builder, x scalars) *ir.Value {
		return funnelShift(b, x[0], x[1], b.Op(ir.Sub, b.Const(x[2].Type, 0), x[2]), x[1])
	}},
}

var realIntrinsics = map[string]laneOperation{
	"fma": plain(ir.FMA, 3), "fmuladd": plain(ir.FMA, 3), "fabs": plain(ir.FAbs, 1), "sqrt": plain(ir.Sqrt, 1),
	"floor": plain(ir.Floor, 1), "ceil": plain(ir.Ceil, 1), "trunc": plain(ir.FTrunc, 1),
	"rint": plain(ir.Rint, 1), "nearbyint": plain(ir.Rint, 1), "roundeven": plain(ir.Rint, 1),
	"minnum": plain(ir.FMin, 2), "maxnum": plain(ir.FMax, 2),
	"round":    {1, func(b *ir.Builder, x scalars) *ir.Value { return emit.Round(b, x[0]) }},
	"copysign": {2, func(b *ir.Builder, x scalars) *ir.Value { return emit.CopySign(b, x[0], x[1]) }},
}

// intrinsic translates a call of an LLVM intrinsic, whose name is as intrinsicName gives it.
func (t *translator) intrinsic(v llvm.Value, name string) scalars {
	if operation, ok := integerIntrinsics[name]; ok {
		return t.lanewise(v, operation.arity, func(x scalars) *ir.Value { return operation.compute(t.b, x) })
	}
	if operation, ok := realIntrinsics[name]; ok {
		compute := func(x scalars) *ir.Value { return operation.compute(t.b, x) }
		return t.lanewise(v, operation.arity, t.onReals(compute))
	}
	switch name {
	case "dbg.declare", "dbg.value", "dbg.label", "assume", "prefetch", "var.annotation":
	case "lifetime.end":
		t.endLife(v.Operand(1))
	case "ptr.annotation":
		return t.operand(v.Operand(0))
	case "lifetime.start":
		if o := t.objects[v.Operand(1)]; o != nil {
			t.b.EmitAux(ir.Begin, ir.Void, o)
		}
	case "memcpy", "memmove", "memset":
		t.transfer(v, name)
	case "is.fpclass":
		return t.lanewise(v, 1, func(x scalars) *ir.Value { return isInClass(t.b, x[0], v.Operand(1).Bits()) })
	default:
		return t.withOverflow(v, name)
	}
	return nil
}

var overflowIntrinsics = map[string]ir.Op{
	"sadd.with.overflow": ir.Add, "ssub.with.overflow": ir.Sub, "smul.with.overflow": ir.Mul,
	"uadd.with.overflow": ir.Add, "usub.with.overflow": ir.Sub, "umul.with.overflow": ir.Mul,
}

// withOverflow translates an intrinsic that returns the result of an operation and whether it overflowed. Any other
// intrinsic is refused here.
func (t *translator) withOverflow(v llvm.Value, name string) scalars {
	op, ok := overflowIntrinsics[name]
	if !ok || len(t.shape(v.Type())) != 2 {
		t.refuse("the intrinsic function '%s' is not supported", v.Callee().Name())
	}
	b := t.b
	x, y := t.scalar(v.Operand(0)), t.scalar(v.Operand(1))
	result := b.Op(op, x, y)
	signed := name[0] == 's'
	switch {
	case !v.Attached(t.unchecked).IsNil():
		// Clang's sanitizer has made this call out of ordinary signed arithmetic in the source.
		if !t.library {
			result.Int = ir.SignedArithmetic
		}
		return scalars{result, b.Func.Bool(false)}
	case op == ir.Mul && signed:
		high := emit.MulHigh(b, true, x, y)
		signExtension := b.OpConst(ir.AShr, result, uint64(x.Type.Bits()-1))
		return scalars{result, b.Op(ir.Ne, high, signExtension)}
	case op == ir.Mul:
		return scalars{result, b.OpConst(ir.Ne, emit.MulHigh(b, false, x, y), 0)}
	case signed:
		return scalars{result, emit.Overflows(b, op, x, y, result)}
	case op == ir.Add:
		return scalars{result, b.Op(ir.ULt, result, x)}
	default:
		return scalars{result, b.Op(ir.ULt, x, y)}
	}
}

// funnelShift joins high and low into one word, shifts that left, and returns its upper half. If the amount is a
// multiple of the width, it returns the value unshifted instead, which is where fshl and fshr differ.
func funnelShift(b *ir.Builder, high, low, amount, unshifted *ir.Value) *ir.Value {
	if high == low {
		return b.Op(ir.RotL, high, amount)
	}
	rest := b.Op(ir.Sub, b.Const(amount.Type, 0), amount)
	shifted := b.Op(ir.Or, b.Op(ir.Shl, high, amount), b.Op(ir.LShr, low, rest))
	return b.Select(b.OpConst(ir.Eq, b.OpConst(ir.And, amount, uint64(high.Type.Bits()-1)), 0), unshifted, shifted)
}

var fractionBits = map[ir.Type]uint{ir.I16: 10, ir.F32: 23, ir.F64: 52}

// isInClass translates llvm.is.fpclass. Each bit of classes selects a class of numbers, from signalling NaNs to
// positive infinity. Read as integers, the numbers of one class form a range.
func isInClass(b *ir.Builder, x *ir.Value, classes uint64) *ir.Value {
	sign, normal := emit.SignBit(x.Type), uint64(1)<<fractionBits[x.Type]
	infinity := sign - normal
	bits := emit.Bits(b, x)
	magnitude := b.OpConst(ir.And, bits, sign-1)
	ranges := []struct {
		of          *ir.Value
		first, size uint64
	}{
		{magnitude, infinity + 1, normal/2 - 1},      // signalling NaN
		{magnitude, infinity + normal/2, normal / 2}, // quiet NaN
		{bits, sign | infinity, 1},                   // negative infinity
		{bits, sign | normal, infinity - normal},     // negative normal
		{bits, sign | 1, normal - 1},                 // negative subnormal
		{bits, sign, 1},                              // negative zero
		{bits, 0, 1},                                 // positive zero
		{bits, 1, normal - 1},                        // positive subnormal
		{bits, normal, infinity - normal},            // positive normal
		{bits, infinity, 1},                          // positive infinity
	}
	result := b.Func.Bool(false)
	for i, r := range ranges {
		if classes&(1<<i) != 0 {
			result = b.Op(ir.Or, result, b.OpConst(ir.ULt, b.OpConst(ir.Sub, r.of, r.first), r.size))
		}
	}
	return result
}
