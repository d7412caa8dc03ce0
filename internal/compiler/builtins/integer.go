package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// integerRules returns the rules for what the specification calls the integer functions.
func integerRules() map[string]rule {
	saturating := func(op ir.Op) formula {
		return func(c *call, x scalars) *ir.Value { return emit.Saturate(c.b, op, c.params[0].signed, x[0], x[1]) }
	}
	plus := func(product formula) formula {
		return func(c *call, x scalars) *ir.Value { return c.b.Op(ir.Add, product(c, x[:2:2]), x[2]) }
	}
	return map[string]rule{
		"abs": lanewiseRaw("i", abs),
		"abs_diff": lanewiseRaw("ii", func(c *call, x scalars) *ir.Value {
			return c.b.Op(ir.Sub, greater(c, x), lesser(c, x))
		}),
		"add_sat":  lanewiseRaw("ii", saturating(ir.Add)),
		"sub_sat":  lanewiseRaw("ii", saturating(ir.Sub)),
		"hadd":     lanewiseRaw("ii", mean(ir.And, ir.Add)),
		"rhadd":    lanewiseRaw("ii", mean(ir.Or, ir.Sub)),
		"clz":      lanewiseRaw("i", operation(ir.Clz)),
		"ctz":      lanewiseRaw("i", operation(ir.Ctz)),
		"popcount": lanewiseRaw("i", operation(ir.Popcount)),
		"rotate":   lanewiseRaw("ii", operation(ir.RotL)),
		"mul_hi":   lanewiseRaw("ii", mulHigh),
		"mad_hi":   lanewiseRaw("iii", plus(mulHigh)),
		"mad_sat":  lanewiseRaw("iii", madSaturated),
		"upsample": lanewiseRaw("ii", func(c *call, x scalars) *ir.Value { return join(c.b, x[0], x[1]) }),
		"mul24":    lanewiseRaw("ii", multiply24),
		"mad24":    lanewiseRaw("iii", plus(multiply24)),
	}
}

func abs(c *call, x scalars) *ir.Value {
	if c.params[0].signed {
		return emit.Abs(c.b, x[0])
	}
	return x[0]
}

// mean returns the formula for hadd or rhadd, which halve x + y without overflow. The sum equals 2(x & y) + (x ^ y)
// and also 2(x | y) - (x ^ y). Halving the first form rounds down, and halving the second rounds up.
func mean(common, combine ir.Op) formula {
	return func(c *call, x scalars) *ir.Value {
		half := c.b.OpConst(c.bySign(ir.AShr, ir.LShr), c.b.Op(ir.Xor, x[0], x[1]), 1)
		return c.b.Op(combine, c.b.Op(common, x[0], x[1]), half)
	}
}

func mulHigh(c *call, x scalars) *ir.Value { return emit.MulHigh(c.b, c.params[0].signed, x[0], x[1]) }

// madSaturated computes x[0]*x[1] + x[2] exactly, as a high and a low word. It returns the low word if that holds
// the whole result, and otherwise the limit of the type.
func madSaturated(c *call, x scalars) *ir.Value {
	b, e := c.b, c.params[0].element
	low := b.Op(ir.Add, b.Op(ir.Mul, x[0], x[1]), x[2])
	high := b.Op(ir.Add, mulHigh(c, x), b.Emit(ir.ZExt, e.typ, b.Op(ir.ULt, low, x[2])))
	if !e.signed {
		return b.Select(b.OpConst(ir.Eq, high, 0), low, b.Const(e.typ, e.greatest()))
	}
	signs := func(v *ir.Value) *ir.Value { return b.OpConst(ir.AShr, v, uint64(e.typ.Bits()-1)) }
	high = b.Op(ir.Add, high, signs(x[2]))
	return b.Select(b.Op(ir.Eq, high, signs(low)), low, b.OpConst(ir.Xor, signs(high), e.greatest()))
}

func join(b *ir.Builder, high, low *ir.Value) *ir.Value {
	wide := ir.IntType(2 * high.Type.Bits())
	return b.Op(ir.Or, b.OpConst(ir.Shl, b.Emit(ir.ZExt, wide, high), uint64(high.Type.Bits())), b.Emit(ir.ZExt, wide, low))
}
