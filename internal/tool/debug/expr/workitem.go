package expr

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// id returns the global, local or group id of the work-item in dimension d.
func (c *evaluator) id(op ir.Op, d uint64) Value {
	if c.compiler != nil {
		return Computed(sizeType, c.compiler.EmitInt(op, ir.I64, d))
	}
	grid, item := c.Grid(), c.Item()
	group := engine.Coordinates(item.Group, grid.Groups())[d]
	local := engine.Coordinates(item.Local, grid.Local)[d]
	switch op {
	case ir.GroupID:
		return number(sizeType, group)
	case ir.LocalID:
		return number(sizeType, local)
	default:
		return number(sizeType, grid.Offset[d]+group*grid.Local[d]+local)
	}
}

// A query computes a work-item function, such as get_global_id, for one dimension.
type query func(c *evaluator, d uint64) Value

func idQuery(op ir.Op) query { return func(c *evaluator, d uint64) Value { return c.id(op, d) } }

func ofGrid(field func(*engine.Grid) [3]uint64) query {
	return func(c *evaluator, d uint64) Value { return number(sizeType, field(c.Grid())[d]) }
}

var (
	globalOffset = ofGrid(func(g *engine.Grid) [3]uint64 { return g.Offset })
	globalSize   = ofGrid(func(g *engine.Grid) [3]uint64 { return g.Global })
	enqueuedSize = ofGrid(func(g *engine.Grid) [3]uint64 { return g.Local })
)

// localSize is get_local_size. It is less than the enqueued size in a partial group at the edge of the grid.
func localSize(c *evaluator, d uint64) Value {
	before := c.lanewise(sizeType, ir.Mul, c.id(ir.GroupID, d), enqueuedSize(c, d))
	return c.lanewise(sizeType, ir.UMin, enqueuedSize(c, d), c.lanewise(sizeType, ir.Sub, globalSize(c, d), before))
}

// idFromOffset is the global id less the global offset.
func idFromOffset(c *evaluator, d uint64) Value {
	return c.infix("-", c.id(ir.GlobalID, d), globalOffset(c, d))
}

// queries are the work-item functions that take a dimension.
var queries = map[string]struct {
	compute query
	beyond  uint64 // the result for a dimension beyond the third
}{
	"get_global_id":           {idQuery(ir.GlobalID), 0},
	"get_local_id":            {idQuery(ir.LocalID), 0},
	"get_group_id":            {idQuery(ir.GroupID), 0},
	"get_global_offset":       {globalOffset, 0},
	"get_global_size":         {globalSize, 1},
	"get_num_groups":          {ofGrid((*engine.Grid).Groups), 1},
	"get_local_size":          {localSize, 1},
	"get_enqueued_local_size": {enqueuedSize, 1},
}

// linear turns three ids into one index, in which dimension 0 varies fastest.
func (c *evaluator) linear(id, size query) Value {
	index := id(c, 2)
	for _, d := range []uint64{1, 0} {
		index = c.lanewise(sizeType, ir.Add, c.lanewise(sizeType, ir.Mul, index, size(c, d)), id(c, d))
	}
	return index
}

// inSubGroup returns a function that applies op to the linear local id and the size of a sub-group. A division gives
// the sub-group's id, and a remainder the id within it.
func inSubGroup(op ir.Op) function {
	return nullary(func(c *evaluator) Value {
		return c.lanewise(uintType, op, c.linear(idQuery(ir.LocalID), enqueuedSize), number(uintType, c.SubGroupSize()))
	})
}
