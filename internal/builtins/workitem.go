package builtins

import (
	"clinic/internal/ir"
)

// A query gives one dimension of a work-item function.
type query func(b *ir.Builder, dimension uint64) *ir.Value

func ask(op ir.Op) query {
	return func(b *ir.Builder, dimension uint64) *ir.Value { return b.EmitInt(op, ir.I64, dimension) }
}

func groupCount(b *ir.Builder, dimension uint64) *ir.Value {
	return b.Op(ir.UDiv, ask(ir.GlobalSize)(b, dimension), ask(ir.LocalSize)(b, dimension))
}

// byDimension is the rule of a function that gives beyond for a dimension past the third.
func byDimension(q query, beyond uint64) rule {
	return rule{"i", func(c *call) scalars {
		dimension, result := c.args[0][0], c.b.Const(ir.I64, beyond)
		for d := range uint64(3) {
			if dimension.Op != ir.Const {
				result = c.b.Select(c.b.OpConst(ir.Eq, dimension, d), q(c.b, d), result)
			} else if dimension.Int == d {
				result = q(c.b, d)
			}
		}
		return scalars{result}
	}}
}

// linear numbers the work-items of a range, with dimension 0 changing fastest.
func linear(b *ir.Builder, id, size query) *ir.Value {
	index := id(b, 2)
	for _, d := range []uint64{1, 0} {
		index = b.Op(ir.Add, b.Op(ir.Mul, index, size(b, d)), id(b, d))
	}
	return index
}

func localLinearID(b *ir.Builder) *ir.Value { return linear(b, ask(ir.LocalID), ask(ir.LocalSize)) }

func globalLinearID(b *ir.Builder) *ir.Value {
	return linear(b, func(b *ir.Builder, d uint64) *ir.Value {
		return b.Op(ir.Sub, ask(ir.GlobalID)(b, d), ask(ir.GlobalOffset)(b, d))
	}, ask(ir.GlobalSize))
}

func workItemRules() map[string]rule {
	return map[string]rule{
		"get_global_id":           byDimension(ask(ir.GlobalID), 0),
		"get_local_id":            byDimension(ask(ir.LocalID), 0),
		"get_group_id":            byDimension(ask(ir.GroupID), 0),
		"get_global_offset":       byDimension(ask(ir.GlobalOffset), 0),
		"get_global_size":         byDimension(ask(ir.GlobalSize), 1),
		"get_local_size":          byDimension(ask(ir.LocalSize), 1),
		"get_enqueued_local_size": byDimension(ask(ir.LocalSize), 1),
		"get_num_groups":          byDimension(groupCount, 1),
		"get_work_dim":            {"", func(c *call) scalars { return scalars{c.b.Emit(ir.WorkDim, ir.I32)} }},
		"get_local_linear_id":     {"", func(c *call) scalars { return scalars{localLinearID(c.b)} }},
		"get_global_linear_id":    {"", func(c *call) scalars { return scalars{globalLinearID(c.b)} }},
	}
}
