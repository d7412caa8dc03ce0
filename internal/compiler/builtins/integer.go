package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

func integerRules() map[string]rule {
	saturating := func(op ir.Op) formula {
		return func(c *call, x scalars) *ir.Value { return emit.Saturate(c.b, op, c.params[0].signed, x[0], x[1]) }
	}
	plus := func(product formula) formula {
		return func(c *call, x scalars) *ir.Value { return c.b.Op(ir.Add, product(c, x[:2:2]), x[2]) }
	}
	return map[string]rule{
		"abs":      onBits("i", abs),
		"abs_diff": onBits("ii", func(c *call, x scalars) *ir.Value { return c.b.Op(ir.Sub, greater(c, x), lesser(c, x)) }),
		"add_sat":  onBits("ii", saturating(ir.Add)),
		"sub_sat":  onBits("ii", saturating(ir.Sub)),
		"hadd":     onBits("ii", mean(ir.And, ir.Add)),
		"rhadd":    onBits("ii", mean(ir.Or, ir.Sub)),
		"clz":      onBits("i", operation(ir.Clz)),
		"ctz":      onBits("i", operation(ir.Ctz)),
		"popcount": onBits("i", operation(ir.Popcount)),
		"rotate":   onBits("ii", operation(ir.RotL)),
		"mul_hi":   onBits("ii", mulHigh),
		"mad_hi":   onBits("iii", plus(mulHigh)),
		"mad_sat":  onBits("iii", madSaturated),
		"upsample": onBits("ii", func(c *call, x scalars) *ir.Value { return join(c.b, x[0], x[1]) }),
		// What factors beyond 24 bits give is the implementation's choice.
		"mul24": onBits("ii", operation(ir.Mul)),
		"mad24": onBits("iii", plus(operation(ir.Mul))),
	}
}

func abs(c *call, x scalars) *ir.Value {
	if c.params[0].signed {
		return emit.Abs(c.b, x[0])
	}
	return x[0]
}

// mean halves a sum that cannot overflow: x + y is 2(x & y) + (x ^ y), and 2(x | y) - (x ^ y).
func mean(common, combine ir.Op) formula {
	return func(c *call, x scalars) *ir.Value {
		half := c.b.OpConst(c.bySign(ir.AShr, ir.LShr), c.b.Op(ir.Xor, x[0], x[1]), 1)
		return c.b.Op(combine, c.b.Op(common, x[0], x[1]), half)
	}
}

func mulHigh(c *call, x scalars) *ir.Value { return emit.MulHigh(c.b, c.params[0].signed, x[0], x[1]) }

// madSaturated computes the exact result in two words, and sees whether the lower holds it.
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
