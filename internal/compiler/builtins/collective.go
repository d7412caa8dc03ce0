package builtins

import (
	"math"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// A reduction has the operations with which a collective function combines signed, unsigned and floating-point
// numbers. One without the last takes only integers.
type reduction struct {
	signed, unsigned, real ir.Op
	// isLogical says that every number but 0 stands for true.
	isLogical bool
}

func bitwise(op ir.Op) reduction { return reduction{signed: op, unsigned: op} }

func logical(op ir.Op) reduction { return reduction{signed: op, unsigned: op, isLogical: true} }

// reductions has them by the end of a function's name. The translator of SPIR-V writes bitwise_or for OpenCL C's or.
var reductions = map[string]reduction{
	"add": {signed: ir.Add, unsigned: ir.Add, real: ir.FAdd}, "mul": {signed: ir.Mul, unsigned: ir.Mul, real: ir.FMul},
	"min": {signed: ir.SMin, unsigned: ir.UMin, real: ir.FMin}, "max": {signed: ir.SMax, unsigned: ir.UMax, real: ir.FMax},
	"and": bitwise(ir.And), "bitwise_and": bitwise(ir.And), "logical_and": logical(ir.And),
	"or": bitwise(ir.Or), "bitwise_or": bitwise(ir.Or), "logical_or": logical(ir.Or),
	"xor": bitwise(ir.Xor), "bitwise_xor": bitwise(ir.Xor), "logical_xor": logical(ir.Xor),
}

// rule returns the rule for a function that has combine apply the reduction to its first argument. rest is the shape of
// the other parameters.
func (r reduction) rule(rest string, combine func(c *call, op ir.Op, x *ir.Value) *ir.Value) rule {
	shape := "n"
	if r.real == ir.Invalid {
		shape = "i"
	}
	return lanewise(shape+rest, func(c *call, x scalars) *ir.Value {
		op := r.on(c.params[0].element)
		if !r.isLogical {
			return combine(c, op, x[0])
		}
		truth := c.asInt(c.b.OpConst(ir.Ne, x[0], 0))
		return c.b.Resize(c.b.OpConst(ir.And, combine(c, op, truth), 1), c.results[0], ir.ZExt)
	})
}

func (r reduction) on(e element) ir.Op {
	switch {
	case e.isReal:
		return r.real
	case e.signed:
		return r.signed
	default:
		return r.unsigned
	}
}

// identity returns the neutral element of op, such as 0 for Add. It is the result of an empty scan.
func identity(b *ir.Builder, op ir.Op, t ir.Type) *ir.Value {
	switch op {
	case ir.FMin:
		return emit.Real(b, t, math.Inf(1))
	case ir.FMax:
		return emit.Real(b, t, math.Inf(-1))
	case ir.SMin:
		return b.Const(t, emit.SignBit(t)-1)
	case ir.SMax:
		return b.Const(t, emit.SignBit(t))
	case ir.UMin, ir.And:
		return b.Const(t, t.Mask())
	case ir.Mul:
		return b.Const(t, 1)
	case ir.FMul:
		return emit.Real(b, t, 1)
	default:
		return b.Const(t, 0)
	}
}

// A prefix returns how many values, counted from the first work-item, go into one work-item's result. It takes that
// work-item's id and the size of its work-group or sub-group.
type prefix func(b *ir.Builder, id, size *ir.Value) *ir.Value

func everyone(_ *ir.Builder, _, size *ir.Value) *ir.Value { return size }

var prefixes = map[string]prefix{
	"reduce":         everyone,
	"scan_inclusive": func(b *ir.Builder, id, _ *ir.Value) *ir.Value { return b.OpConst(ir.Add, id, 1) },
	"scan_exclusive": func(_ *ir.Builder, id, _ *ir.Value) *ir.Value { return id },
}

// A scanner emits code that combines with op the values x of the first work-items of a work-group or a sub-group.
// count says how many of them.
type scanner func(c *call, op ir.Op, x *ir.Value, count prefix) *ir.Value

// collectiveRules returns the rules for the votes, reductions and scans, which work-groups and sub-groups both
// have. The names start with team, which is "work_group" or "sub_group".
func collectiveRules(team string, scan scanner) map[string]rule {
	vote := func(op ir.Op) rule {
		return lanewise("i", func(c *call, x scalars) *ir.Value {
			return scan(c, op, c.b.Emit(ir.ZExt, ir.I32, c.b.OpConst(ir.Ne, x[0], 0)), everyone)
		})
	}
	table := map[string]rule{team + "_all": vote(ir.UMin), team + "_any": vote(ir.UMax)}
	for kind, count := range prefixes {
		for name, r := range reductions {
			table[team+"_"+kind+"_"+name] = r.rule("", func(c *call, op ir.Op, x *ir.Value) *ir.Value {
				return scan(c, op, x, count)
			})
		}
	}
	return table
}

func workGroupRules() map[string]rule {
	table := collectiveRules("work_group", scanGroup)
	table["work_group_broadcast"] = lanewiseRaw("ni nii niii", broadcastInGroup)
	return table
}

// sameInGroup says that all work-items must have the same value for an argument when they meet at the next barrier.
func (c *call) sameInGroup(which GroupArgument, x *ir.Value) {
	if x.Op != ir.Const {
		GroupArgumentTopic.Emit(c.b, c.b.Func.Bool(false), c.b.Const(ir.I64, uint64(which)), x)
	}
}

// withCommonScope wraps the rule of a barrier, whose scope must be the same in the whole group.
func withCommonScope(r rule) rule {
	return rule{r.shape, func(c *call) scalars {
		if len(c.args) > 1 {
			c.sameInGroup(ScopeArgument, c.args[1][0])
		}
		return r.lower(c)
	}}
}

// The work-group functions exchange values through a hidden array in local memory, which has a slot of slotSize
// bytes for each work-item.
const slotSize = 8

var slotExtent = ir.Extent{Align: slotSize, Space: ir.Local}

func (c *call) slot(index *ir.Value) *ir.Value {
	if c.slots == nil {
		c.slots = &ir.Object{Space: ir.Local, Size: c.maxGroupSize * slotSize, Align: slotSize, Internal: true}
	}
	return emit.Element(c.b, c.b.EmitAux(ir.Addr, ir.Ptr, c.slots), index, slotSize)
}

func (c *call) readSlot(index *ir.Value, t ir.Type) *ir.Value {
	return emit.LoadLanes(c.b, c.slot(index), slotExtent, t, 1)[0]
}

func (c *call) writeSlot(index, x *ir.Value) { emit.StoreLanes(c.b, c.slot(index), slotExtent, x) }

// slotBarrier separates the writes of the slots from their reads. It has no fence flags, because the work-group
// functions do not order the program's own accesses.
func (c *call) slotBarrier() { c.b.Emit(ir.Barrier, ir.Void, c.b.Const(ir.I32, 0)) }

// scanGroup is the scanner for work-groups. Each work-item writes its value to its slot, the first work-item
// replaces the slots with their running totals, and then each reads the total that it needs.
func scanGroup(c *call, op ir.Op, x *ir.Value, count prefix) *ir.Value {
	b := c.b
	id, size := localLinearID(c), c.volume(localSize)
	c.writeSlot(id, x)
	c.slotBarrier()
	b.If(b.OpConst(ir.Eq, id, 0), func() scalars {
		emit.Loop(b, b.Const(ir.I64, 1), size, b.Const(ir.I64, 1), func(i *ir.Value) {
			c.writeSlot(i, b.Op(op, c.readSlot(b.OpConst(ir.Sub, i, 1), x.Type), c.readSlot(i, x.Type)))
		})
		return nil
	})
	c.slotBarrier()
	n := count(b, id, size)
	result := c.readSlot(b.OpConst(ir.Sub, b.OpConst(ir.UMax, n, 1), 1), x.Type)
	c.slotBarrier()
	return b.Select(b.OpConst(ir.Eq, n, 0), identity(b, op, x.Type), result)
}

// broadcastInGroup passes x[0] from one work-item to all, through the first slot. The rest of x has that
// work-item's local id. A single id is taken as a linear one.
func broadcastInGroup(c *call, x scalars) *ir.Value {
	b, first := c.b, c.b.Const(ir.I64, 0)
	for _, id := range x[1:] {
		c.sameInGroup(SourceArgument, id)
	}
	isSource, exists := b.Func.Bool(true), b.Func.Bool(true)
	for d := range uint64(3) {
		id := first
		if int(d) < len(x)-1 {
			id = b.Resize(x[d+1], ir.I64, ir.ZExt)
		}
		isSource = b.Op(ir.And, isSource, b.Op(ir.Eq, gridQuery(ir.LocalID)(c, d), id))
		exists = b.Op(ir.And, exists, b.Op(ir.ULt, id, localSize(c, d)))
	}
	if len(x) == 2 {
		id := b.Resize(x[1], ir.I64, ir.ZExt)
		isSource = b.Op(ir.Eq, localLinearID(c), id)
		exists = b.Op(ir.ULt, id, c.volume(localSize))
	}
	b.If(isSource, func() scalars {
		c.writeSlot(first, x[0])
		return nil
	})
	c.slotBarrier()
	result := c.readSlot(first, x[0].Type)
	c.slotBarrier()
	return c.undefinedUnless(exists, scalars{result})[0]
}
