package builtins

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A query emits the value of a work-item function, such as get_local_id, in one dimension.
type query func(c *call, dimension uint64) *ir.Value

// gridQuery returns the query that is one operation of the IR.
func gridQuery(op ir.Op) query {
	return func(c *call, dimension uint64) *ir.Value { return c.b.EmitInt(op, ir.I64, dimension) }
}

// hasPartialGroup tests whether the global size in a dimension is no multiple of the local size.
//
// The engines run only groups of the full size, so the last group then extends past the range. Its work-items
// outside the range return at once, and the others are told of a smaller group. The sizes are known when a launch
// starts, so these tests cost nothing in a launch with uniform groups.
func (c *call) hasPartialGroup(dimension uint64) *ir.Value {
	global, local := gridQuery(ir.GlobalSize)(c, dimension), gridQuery(ir.LocalSize)(c, dimension)
	return c.b.OpConst(ir.Ne, c.b.Op(ir.URem, global, local), 0)
}

// SkipOutOfRange makes a kernel return at once in the work-items that lie beyond the range.
func SkipOutOfRange(entry *ir.Function) {
	body := entry.Blocks[0]
	c := &call{b: &ir.Builder{Func: entry, Block: entry.NewBlock()}}
	b := c.b
	outside := entry.Bool(false)
	entry.Blocks = slices.Insert(entry.Blocks[:len(entry.Blocks)-1], 0, b.Block)
	for d := range uint64(3) {
		partial := c.hasPartialGroup(d)
		beyond := b.Op(ir.ULe, gridQuery(ir.GlobalSize)(c, d), rangeID(c, d))
		outside = b.Op(ir.Or, outside, b.Op(ir.And, partial, beyond))
	}
	exit := entry.NewBlock()
	b.Branch(outside, exit, body)
	b.Block.Terminator().Int = ir.BeyondRange
	b.Block = exit
	b.Emit(ir.Return, ir.Void)
}

func localSize(c *call, d uint64) *ir.Value {
	b := c.b
	full := gridQuery(ir.LocalSize)(c, d)
	if !c.nonUniform {
		return full
	}
	rest := b.Op(ir.Sub, gridQuery(ir.GlobalSize)(c, d), b.Op(ir.Mul, gridQuery(ir.GroupID)(c, d), full))
	return b.Select(c.hasPartialGroup(d), b.Op(ir.UMin, full, rest), full)
}

func groupCount(c *call, d uint64) *ir.Value {
	full := c.b.Op(ir.UDiv, gridQuery(ir.GlobalSize)(c, d), gridQuery(ir.LocalSize)(c, d))
	if !c.nonUniform {
		return full
	}
	return c.b.Op(ir.Add, full, c.b.Emit(ir.ZExt, ir.I64, c.hasPartialGroup(d)))
}

// rangeID is the global id without the offset.
func rangeID(c *call, d uint64) *ir.Value {
	return c.b.Op(ir.Sub, gridQuery(ir.GlobalID)(c, d), gridQuery(ir.GlobalOffset)(c, d))
}

// byDimension returns the rule for a function whose argument is a dimension. For a dimension past the third, the
// result is beyond.
func byDimension(q query, beyond uint64) rule {
	return rule{"i", func(c *call) scalars {
		dimension := c.args[0][0]
		result := c.b.Const(ir.I64, beyond)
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

func localLinearID(c *call) *ir.Value { return c.linear(gridQuery(ir.LocalID), localSize) }

// nullary returns the rule for a function that has no parameters and an integer result.
func nullary(compute func(*call) *ir.Value) rule {
	return rule{"", func(c *call) scalars { return scalars{c.b.Resize(compute(c), c.results[0], ir.ZExt)} }}
}

func workItemRules() map[string]rule {
	return map[string]rule{
		"get_global_id":           byDimension(gridQuery(ir.GlobalID), 0),
		"get_local_id":            byDimension(gridQuery(ir.LocalID), 0),
		"get_group_id":            byDimension(gridQuery(ir.GroupID), 0),
		"get_global_offset":       byDimension(gridQuery(ir.GlobalOffset), 0),
		"get_global_size":         byDimension(gridQuery(ir.GlobalSize), 1),
		"get_local_size":          byDimension(localSize, 1),
		"get_enqueued_local_size": byDimension(gridQuery(ir.LocalSize), 1),
		"get_num_groups":          byDimension(groupCount, 1),
		"get_work_dim":            nullary(func(c *call) *ir.Value { return c.b.Emit(ir.WorkDim, ir.I32) }),
		"get_local_linear_id":     nullary(localLinearID),
		"get_global_linear_id": nullary(func(c *call) *ir.Value {
			return c.linear(rangeID, gridQuery(ir.GlobalSize))
		}),
	}
}
