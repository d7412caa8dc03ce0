package builtins

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// relationalRules returns the rules for what the specification calls the relational functions, and for shuffle.
func relationalRules() map[string]rule {
	swapped := func(op ir.Op) formula {
		return func(c *call, x scalars) *ir.Value { return c.b.Op(op, x[1], x[0]) }
	}
	not := func(op ir.Op) formula {
		return func(c *call, x scalars) *ir.Value { return c.b.Not(c.b.Op(op, x...)) }
	}
	return map[string]rule{
		"isequal": predicate("rr", operation(ir.FEq)), "isnotequal": predicate("rr", not(ir.FEq)),
		"isless": predicate("rr", operation(ir.FLt)), "islessequal": predicate("rr", operation(ir.FLe)),
		"isgreater": predicate("rr", swapped(ir.FLt)), "isgreaterequal": predicate("rr", swapped(ir.FLe)),
		"isunordered": predicate("rr", operation(ir.FUnordered)), "isordered": predicate("rr", not(ir.FUnordered)),
		"islessgreater": predicate("rr", func(c *call, x scalars) *ir.Value {
			return c.b.Op(ir.Or, c.b.Op(ir.FLt, x[0], x[1]), c.b.Op(ir.FLt, x[1], x[0]))
		}),
		"isfinite": classification(emit.IsFinite),
		"isinf":    classification(emit.IsInfinite),
		"isnan":    classification(isNaN),
		"isnormal": predicate("r", isNormal),
		"signbit":  predicate("r", func(c *call, x scalars) *ir.Value { return emit.IsNegative(c.b, x[0]) }),

		"any": ofSignBits(ir.Or), "all": ofSignBits(ir.And),
		"bitselect": lanewiseRaw("nnn", selectBits),
		"select":    lanewiseRaw("nni", selectLane),
		"shuffle":   {"ni", shuffle}, "shuffle2": {"nni", shuffle},
	}
}

// predicate returns the rule for a function that tests its arguments. True is 1 for a scalar, and -1 in each lane
// of a vector.
func predicate(shape string, holds formula) rule {
	return lanewise(shape, func(c *call, x scalars) *ir.Value {
		return c.b.Emit(emit.Extension(len(c.results) > 1), c.results[0], holds(c, x))
	})
}

// classification is predicate for a function that looks for NaNs or infinities.
func classification(holds func(*ir.Builder, *ir.Value) *ir.Value) rule {
	return predicate("r", func(c *call, x scalars) *ir.Value {
		NotFiniteTopic.WithText(c.name).Emit(c.b, c.b.Not(emit.IsFinite(c.b, x[0])), x[0])
		return holds(c.b, x[0])
	})
}

func isNaN(b *ir.Builder, x *ir.Value) *ir.Value { return b.Op(ir.FUnordered, x, x) }

var leastNormal = map[ir.Type]float64{ir.I16: 0x1p-14, ir.F32: 0x1p-126, ir.F64: 0x1p-1022}

func isNormal(c *call, x scalars) *ir.Value {
	least := c.constant(x[0], leastNormal[c.params[0].typ])
	return c.b.Op(ir.And, emit.IsFinite(c.b, x[0]), c.b.Op(ir.FLe, least, c.b.Op(ir.FAbs, x[0])))
}

func ofSignBits(combine ir.Op) rule {
	return rule{"i", func(c *call) scalars {
		result := emit.IsNegative(c.b, c.args[0][0])
		for _, lane := range c.args[0][1:] {
			result = c.b.Op(combine, result, emit.IsNegative(c.b, lane))
		}
		return scalars{c.b.Emit(ir.ZExt, ir.I32, result)}
	}}
}

func selectBits(c *call, x scalars) *ir.Value {
	b, mask := c.b, emit.Bits(c.b, x[2])
	bits := b.Op(ir.Or, b.Op(ir.And, emit.Bits(b, x[0]), b.Not(mask)), b.Op(ir.And, emit.Bits(b, x[1]), mask))
	return b.Reinterpret(bits, x[0].Type)
}

func selectLane(c *call, x scalars) *ir.Value {
	if len(c.results) > 1 {
		return c.b.Select(emit.IsNegative(c.b, x[2]), x[1], x[0])
	}
	return c.b.Select(c.b.OpConst(ir.Ne, x[2], 0), x[1], x[0])
}

func shuffle(c *call) scalars {
	last := len(c.args) - 1
	lanes := slices.Concat(c.args[:last]...)
	return each(c.args[last], func(index *ir.Value) *ir.Value {
		return emit.Pick(c.b, lanes, c.b.OpConst(ir.And, index, uint64(len(lanes)-1)))
	})
}
