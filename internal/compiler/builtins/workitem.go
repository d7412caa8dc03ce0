package builtins

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A query gives one dimension of a work-item function.
type query func(c *call, dimension uint64) *ir.Value

func ask(op ir.Op) query {
	return func(c *call, dimension uint64) *ir.Value { return c.b.EmitInt(op, ir.I64, dimension) }
}

// Engines run only full groups, so the last one may stick out of the range. Then the work-items
// outside return at once, and the others see a smaller group. A launch knows whether
// its groups are ragged like that, so the tests cost a uniform one nothing.
func (c *call) isRagged(dimension uint64) *ir.Value {
	return c.b.OpConst(ir.Ne, c.b.Op(ir.URem, ask(ir.GlobalSize)(c, dimension), ask(ir.LocalSize)(c, dimension)), 0)
}

// skipOutsiders makes a kernel return at once in the work-items beyond the range.
func skipOutsiders(entry *ir.Function) {
	body := entry.Blocks[0]
	c := &call{b: &ir.Builder{Func: entry, Block: entry.NewBlock()}}
	b, outside := c.b, entry.Bool(false)
	entry.Blocks = slices.Insert(entry.Blocks[:len(entry.Blocks)-1], 0, b.Block)
	for d := range uint64(3) {
		outside = b.Op(ir.Or, outside, b.Op(ir.And, c.isRagged(d), b.Op(ir.ULe, ask(ir.GlobalSize)(c, d), rangeID(c, d))))
	}
	exit := entry.NewBlock()
	b.Branch(outside, exit, body)
	b.Block = exit
	b.Emit(ir.Return, ir.Void)
}

func localSize(c *call, d uint64) *ir.Value {
	b, full := c.b, ask(ir.LocalSize)(c, d)
	if !c.nonUniform {
		return full
	}
	rest := b.Op(ir.Sub, ask(ir.GlobalSize)(c, d), b.Op(ir.Mul, ask(ir.GroupID)(c, d), full))
	return b.Select(c.isRagged(d), b.Op(ir.UMin, full, rest), full)
}

func groupCount(c *call, d uint64) *ir.Value {
	full := c.b.Op(ir.UDiv, ask(ir.GlobalSize)(c, d), ask(ir.LocalSize)(c, d))
	if !c.nonUniform {
		return full
	}
	return c.b.Op(ir.Add, full, c.b.Emit(ir.ZExt, ir.I64, c.isRagged(d)))
}

// rangeID is the global id without the offset.
func rangeID(c *call, d uint64) *ir.Value {
	return c.b.Op(ir.Sub, ask(ir.GlobalID)(c, d), ask(ir.GlobalOffset)(c, d))
}

// byDimension is the rule of a function that gives beyond for a dimension past the third.
func byDimension(q query, beyond uint64) rule {
	return rule{"i", func(c *call) scalars {
		dimension, result := c.args[0][0], c.b.Const(ir.I64, beyond)
		for d := range uint64(3) {
			if dimension.Op != ir.Const {
				result = c.b.Select(c.b.OpConst(ir.Eq, dimension, d), q(c, d), result)
			} else if dimension.Int == d {
				result = q(c, d)
			}
		}
		return scalars{result}
	}}
}

// linear numbers the work-items of a range, with dimension 0 changing fastest.
func (c *call) linear(id, size query) *ir.Value {
	index := id(c, 2)
	for _, d := range []uint64{1, 0} {
		index = c.b.Op(ir.Add, c.b.Op(ir.Mul, index, size(c, d)), id(c, d))
	}
	return index
}

func (c *call) volume(size query) *ir.Value {
	return c.b.Op(ir.Mul, c.b.Op(ir.Mul, size(c, 0), size(c, 1)), size(c, 2))
}

func localLinearID(c *call) *ir.Value { return c.linear(ask(ir.LocalID), localSize) }

// nullary is the rule of a function without parameters, whose result is an integer.
func nullary(compute func(*call) *ir.Value) rule {
	return rule{"", func(c *call) scalars { return scalars{c.b.Resize(compute(c), c.results[0], ir.ZExt)} }}
}

func workItemRules() map[string]rule {
	return map[string]rule{
		"get_global_id":           byDimension(ask(ir.GlobalID), 0),
		"get_local_id":            byDimension(ask(ir.LocalID), 0),
		"get_group_id":            byDimension(ask(ir.GroupID), 0),
		"get_global_offset":       byDimension(ask(ir.GlobalOffset), 0),
		"get_global_size":         byDimension(ask(ir.GlobalSize), 1),
		"get_local_size":          byDimension(localSize, 1),
		"get_enqueued_local_size": byDimension(ask(ir.LocalSize), 1),
		"get_num_groups":          byDimension(groupCount, 1),
		"get_work_dim":            nullary(func(c *call) *ir.Value { return c.b.Emit(ir.WorkDim, ir.I32) }),
		"get_local_linear_id":     nullary(localLinearID),
		"get_global_linear_id":    nullary(func(c *call) *ir.Value { return c.linear(rangeID, ask(ir.GlobalSize)) }),
	}
}
