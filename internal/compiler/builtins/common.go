package builtins

import (
	"math"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// commonRules returns the rules for what the specification calls the common functions.
func commonRules() map[string]rule {
	times := func(factor float64) formula {
		return func(c *call, x scalars) *ir.Value { return c.b.Op(ir.FMul, x[0], c.constant(x[0], factor)) }
	}
	return map[string]rule{
		"min": lanewise("nn", lesser),
		"max": lanewise("nn", greater),
		"clamp": lanewise("nnn", func(c *call, x scalars) *ir.Value {
			c.demand(orderedBounds, c.isLess(x[2], x[1]), c.shown(x[1]), c.shown(x[2]))
			return clamp(c, x)
		}),
		"degrees": lanewise("r", times(180/math.Pi)),
		"radians": lanewise("r", times(math.Pi/180)),
		"mix": lanewise("rrr", func(c *call, x scalars) *ir.Value {
			return c.b.Op(ir.FMA, c.b.Op(ir.FSub, x[1], x[0]), x[2], x[0])
		}),
		"step": lanewise("rr", func(c *call, x scalars) *ir.Value {
			return c.b.Select(c.b.Op(ir.FLt, x[1], x[0]), c.constant(x[1], 0), c.constant(x[1], 1))
		}),
		"smoothstep": lanewise("rrr", smoothStep),
		"sign":       lanewise("r", sign),
	}
}

func lesser(c *call, x scalars) *ir.Value {
	if c.params[0].isReal {
		return c.b.Op(ir.FMin, x[0], x[1])
	}
	return c.b.Op(c.bySign(ir.SMin, ir.UMin), x[0], x[1])
}

func greater(c *call, x scalars) *ir.Value {
	if c.params[0].isReal {
		return c.b.Op(ir.FMax, x[0], x[1])
	}
	return c.b.Op(c.bySign(ir.SMax, ir.UMax), x[0], x[1])
}

func clamp(c *call, x scalars) *ir.Value { return lesser(c, scalars{greater(c, x), x[2]}) }

func smoothStep(c *call, x scalars) *ir.Value {
	b := c.b
	c.demand(risingEdges, b.Op(ir.FLe, x[1], x[0]), x[0], x[1])
	t := b.Op(ir.FDiv, b.Op(ir.FSub, x[2], x[0]), b.Op(ir.FSub, x[1], x[0]))
	t = clamp(c, scalars{t, c.constant(t, 0), c.constant(t, 1)})
	return b.Op(ir.FMul, b.Op(ir.FMul, t, t), b.Op(ir.FMA, t, c.constant(t, -2), c.constant(t, 3)))
}

func sign(c *call, x scalars) *ir.Value {
	b, zero := c.b, c.constant(x[0], 0)
	unit := b.Select(b.Op(ir.FEq, x[0], zero), x[0], emit.CopySign(b, c.constant(x[0], 1), x[0]))
	return b.Select(b.Op(ir.FUnordered, x[0], x[0]), zero, unit)
}
