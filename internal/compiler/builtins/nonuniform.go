package builtins

import "clinic/internal/compiler/ir"

// This file has the reductions and scans that only some work-items of a sub-group need call. Those that do, or those of
// them that are in one cluster, are the members.

func nonUniformRules() map[string]rule {
	table := map[string]rule{}
	for name, r := range reductions {
		for kind, count := range prefixes {
			table["sub_group_non_uniform_"+kind+"_"+name] = r.rule("", func(c *call, op ir.Op, x *ir.Value) *ir.Value {
				return c.scanMembers(op, x, c.ballot(c.b.Func.Bool(true)), count)
			})
		}
		table["sub_group_clustered_reduce_"+name] = r.rule("i", func(c *call, op ir.Op, x *ir.Value) *ir.Value {
			return c.scanMembers(op, x, c.b.Op(ir.And, c.ballot(c.b.Func.Bool(true)), c.cluster(c.args[1][0])), everyone)
		})
	}
	return table
}

// clusterSize tests the size of a cluster, and returns it. In place of an invalid one it returns 1.
func (c *call) clusterSize(size *ir.Value) *ir.Value {
	b := c.b
	size = c.asInt(size)
	isValid := b.All(b.OpConst(ir.Eq, b.Op(ir.Popcount, size), 1), b.OpConst(ir.ULe, size, c.wavefrontSize))
	c.demand(validClusterSize, b.Not(isValid), b.Emit(ir.ZExt, ir.I64, size))
	return b.Select(isValid, size, b.Const(ir.I32, 1))
}

// cluster returns the set of the lanes in the work-item's cluster of some size.
func (c *call) cluster(size *ir.Value) *ir.Value {
	b := c.b
	size = c.clusterSize(size)
	first := b.Op(ir.And, laneNumber(c), b.Op(ir.Sub, b.Const(ir.I32, 0), size))
	return b.Op(ir.Shl, c.lowBits(size), b.Emit(ir.ZExt, ir.I64, first))
}

// scanMembers is like scanSubGroup, for a set of lanes that includes the work-item's own. As it has gaps, each member
// follows a link to the one before it. Every round doubles the reach of the links, which is known as pointer jumping.
func (c *call) scanMembers(op ir.Op, x, members *ir.Value, count prefix) *ir.Value {
	b, lane := c.b, laneNumber(c)
	// lastBefore returns the last member before some lane, or -1.
	lastBefore := func(end *ir.Value) *ir.Value {
		return b.Op(ir.Sub, b.Const(ir.I32, 63), c.asInt(b.Op(ir.Clz, b.Op(ir.And, members, c.lowBits(end)))))
	}
	// read returns a value of the linked member. Without one, it is the work-item's own.
	read := func(value, link *ir.Value) *ir.Value {
		return b.Op(ir.Shuffle, value, b.Select(b.OpConst(ir.SLt, link, 0), lane, link))
	}
	link := lastBefore(lane)
	for reach := uint64(1); reach < c.wavefrontSize; reach *= 2 {
		x = b.Select(b.OpConst(ir.SLt, link, 0), x, b.Op(op, read(x, link), x))
		link = read(link, link)
	}
	last := lastBefore(count(b, lane, b.Const(ir.I32, c.wavefrontSize)))
	return b.Select(b.OpConst(ir.SLt, last, 0), identity(b, op, x.Type), read(x, last))
}
