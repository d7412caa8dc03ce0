package builtins

import (
	"maps"
	"strings"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// This file has the sub-group functions. A sub-group is one of the kernel's wavefronts, and a work-item's place in
// it is its lane. Ids and sizes are I32 here, and a set of lanes is an I64 with a bit for each.

func (c *call) asInt(x *ir.Value) *ir.Value { return c.b.Resize(x, ir.I32, ir.ZExt) }

// itemNumber returns the work-item's linear id as the engines count it, in a group of the full enqueued size.
func (c *call) itemNumber() *ir.Value {
	return c.asInt(c.linear(gridQuery(ir.LocalID), gridQuery(ir.LocalSize)))
}

func laneNumber(c *call) *ir.Value { return c.b.OpConst(ir.URem, c.itemNumber(), c.wavefrontSize) }

func subGroupSize(c *call) *ir.Value {
	first := c.b.Op(ir.Sub, c.itemNumber(), laneNumber(c))
	return c.b.OpConst(ir.UMin, c.b.Op(ir.Sub, c.asInt(c.volume(localSize)), first), c.wavefrontSize)
}

func maxSubGroupSize(c *call) *ir.Value {
	return c.b.OpConst(ir.UMin, c.asInt(c.volume(gridQuery(ir.LocalSize))), c.wavefrontSize)
}

func subGroupCount(size query) rule {
	return nullary(func(c *call) *ir.Value {
		return c.b.OpConst(ir.UDiv, c.b.OpConst(ir.Add, c.volume(size), c.wavefrontSize-1), c.wavefrontSize)
	})
}

func subGroupRules() map[string]rule {
	table := map[string]rule{
		"get_sub_group_local_id": nullary(laneNumber),
		"get_sub_group_size":     nullary(subGroupSize),
		"get_sub_group_id": nullary(func(c *call) *ir.Value {
			return c.b.OpConst(ir.UDiv, c.itemNumber(), c.wavefrontSize)
		}),
		"get_max_sub_group_size":      nullary(maxSubGroupSize),
		"get_num_sub_groups":          subGroupCount(localSize),
		"get_enqueued_num_sub_groups": subGroupCount(gridQuery(ir.LocalSize)),
	}
	for _, family := range []map[string]rule{shuffleRules(), voteRules(), ballotRules(), nonUniformRules()} {
		maps.Copy(table, family)
	}
	for name, r := range collectiveRules("sub_group", scanSubGroup) {
		table[name] = convergent(r)
	}
	return table
}

// sameInSubGroup adds a notice for when the condition holds, and an argument differs from that of some lane.
func (c *call) sameInSubGroup(which GroupArgument, x, lane, condition *ir.Value) {
	if b := c.b; x.Op != ir.Const {
		first := b.Op(ir.Shuffle, x, lane)
		differs := b.All(condition, b.Op(ir.Ne, x, first))
		SubGroupArgumentTopic.WithText(c.name).Emit(b, differs, b.Const(ir.I64, uint64(which)), x, first)
	}
}

// commonArguments has, by function and position, the arguments that must be the same in a whole sub-group.
var commonArguments = map[string]map[int]GroupArgument{
	"sub_group_barrier":   {0: FlagsArgument, 1: ScopeArgument},
	"sub_group_broadcast": {1: SourceArgument},
}

// convergent wraps the rule of a function that every work-item of the sub-group must call together. It adds
// notices for when some do not, and for when they differ in one of the commonArguments.
func convergent(r rule) rule {
	return rule{r.shape, func(c *call) scalars {
		b, size := c.b, subGroupSize(c)
		arrived := c.ballot(b.Func.Bool(true))
		incomplete := b.Op(ir.Ne, arrived, c.lowBits(size))
		SubGroupTopic.WithText(c.name).Emit(b, incomplete, arrived, size)
		for i, arg := range c.args {
			if which, common := commonArguments[c.name][i]; common {
				c.sameInSubGroup(which, arg[0], b.Const(ir.I32, 0), b.Not(incomplete))
			}
		}
		return r.lower(c)
	}}
}

// scanSubGroup is the scanner for sub-groups, after Hillis and Steele (1986). In each round, every lane combines
// its value with that of the lane some distance before it, and the distance doubles. At the end each lane holds the
// total of all lanes up to itself.
func scanSubGroup(c *call, op ir.Op, x *ir.Value, count prefix) *ir.Value {
	b, lane := c.b, laneNumber(c)
	for distance := uint64(1); distance < c.wavefrontSize; distance *= 2 {
		earlier := b.Op(ir.Shuffle, x, b.OpConst(ir.Sub, lane, distance))
		x = b.Select(b.OpConst(ir.ULt, lane, distance), x, b.Op(op, earlier, x))
	}
	n := count(b, lane, subGroupSize(c))
	return b.Select(b.OpConst(ir.Eq, n, 0), identity(b, op, x.Type), b.Op(ir.Shuffle, x, b.OpConst(ir.Sub, n, 1)))
}

func (c *call) ballot(condition *ir.Value) *ir.Value { return c.b.Emit(ir.Ballot, ir.I64, condition) }

func (c *call) firstActive() *ir.Value { return c.asInt(c.b.Op(ir.Ctz, c.ballot(c.b.Func.Bool(true)))) }

// voteRules returns the rules for the non-uniform votes, which ask only the work-items that execute them.
func voteRules() map[string]rule {
	none := func(c *call, condition *ir.Value) *ir.Value {
		return c.asInt(c.b.OpConst(ir.Eq, c.ballot(condition), 0))
	}
	return map[string]rule{
		"sub_group_elect": nullary(func(c *call) *ir.Value {
			return c.b.Op(ir.Eq, laneNumber(c), c.firstActive())
		}),
		"sub_group_non_uniform_all": lanewise("i", func(c *call, x scalars) *ir.Value {
			return none(c, c.b.OpConst(ir.Eq, x[0], 0))
		}),
		"sub_group_non_uniform_any": lanewise("i", func(c *call, x scalars) *ir.Value {
			return c.b.OpConst(ir.Xor, none(c, c.b.OpConst(ir.Ne, x[0], 0)), 1)
		}),
		"sub_group_non_uniform_all_equal": lanewise("n", func(c *call, x scalars) *ir.Value {
			equal := ir.Eq
			if c.params[0].isReal {
				equal = ir.FEq
			}
			return none(c, c.b.Not(c.b.Op(equal, x[0], c.b.Op(ir.Shuffle, x[0], c.firstActive()))))
		}),
	}
}

// lowBits returns an I64 whose lowest count bits are set. count may be 64.
func (c *call) lowBits(count *ir.Value) *ir.Value {
	b := c.b
	higher := b.Op(ir.Shl, b.Const(ir.I64, ir.I64.Mask()), b.Emit(ir.ZExt, ir.I64, count))
	return b.Not(b.Select(b.OpConst(ir.ULt, count, 64), higher, b.Const(ir.I64, 0)))
}

// spreadMask converts a set of lanes to the uint4 that OpenCL C uses. Two words suffice, as a wavefront has at most
// 64 lanes.
func (c *call) spreadMask(mask *ir.Value) scalars {
	zero := c.b.Const(ir.I32, 0)
	return scalars{c.asInt(mask), c.asInt(c.b.OpConst(ir.LShr, mask, 32)), zero, zero}
}

// firstLanes converts the first argument, a uint4, to a set of lanes, and keeps only as many of the first lanes as
// count gives for a sub-group of full size.
func (c *call) firstLanes(count prefix) *ir.Value {
	b := c.b
	low, high := b.Emit(ir.ZExt, ir.I64, c.args[0][0]), b.Emit(ir.ZExt, ir.I64, c.args[0][1])
	mask := b.Op(ir.Or, low, b.OpConst(ir.Shl, high, 32))
	return b.Op(ir.And, mask, c.lowBits(count(b, laneNumber(c), maxSubGroupSize(c))))
}

func ballotRules() map[string]rule {
	// mask returns the rule for a get_sub_group_*_mask. choose gets the set of the lanes before the work-item's
	// own, and the same set with its own lane added.
	mask := func(choose func(b *ir.Builder, less, lessOrEqual *ir.Value) *ir.Value) rule {
		return rule{"", func(c *call) scalars {
			lane := laneNumber(c)
			chosen := choose(c.b, c.lowBits(lane), c.lowBits(c.b.OpConst(ir.Add, lane, 1)))
			return c.spreadMask(c.b.Op(ir.And, chosen, c.lowBits(subGroupSize(c))))
		}}
	}
	count := func(op ir.Op, lanes prefix) rule {
		return lanewise("i", func(c *call, _ scalars) *ir.Value { return c.asInt(c.b.Op(op, c.firstLanes(lanes))) })
	}
	bit := func(c *call, index *ir.Value) *ir.Value {
		word := emit.Pick(c.b, c.args[0], c.b.OpConst(ir.LShr, index, 5))
		return c.b.OpConst(ir.And, c.b.Op(ir.LShr, word, index), 1)
	}
	return map[string]rule{
		"get_sub_group_eq_mask": mask(func(b *ir.Builder, lt, le *ir.Value) *ir.Value { return b.Op(ir.Xor, lt, le) }),
		"get_sub_group_lt_mask": mask(func(_ *ir.Builder, lt, _ *ir.Value) *ir.Value { return lt }),
		"get_sub_group_le_mask": mask(func(_ *ir.Builder, _, le *ir.Value) *ir.Value { return le }),
		"get_sub_group_ge_mask": mask(func(b *ir.Builder, lt, _ *ir.Value) *ir.Value { return b.Not(lt) }),
		"get_sub_group_gt_mask": mask(func(b *ir.Builder, _, le *ir.Value) *ir.Value { return b.Not(le) }),

		"sub_group_ballot": {"i", func(c *call) scalars {
			return c.spreadMask(c.ballot(c.b.OpConst(ir.Ne, c.args[0][0], 0)))
		}},

		"sub_group_inverse_ballot": lanewise("i", func(c *call, _ scalars) *ir.Value {
			return bit(c, laneNumber(c))
		}),
		"sub_group_ballot_bit_extract":    lanewise("ii", func(c *call, x scalars) *ir.Value { return bit(c, x[1]) }),
		"sub_group_ballot_bit_count":      count(ir.Popcount, everyone),
		"sub_group_ballot_inclusive_scan": count(ir.Popcount, prefixes["scan_inclusive"]),
		"sub_group_ballot_exclusive_scan": count(ir.Popcount, prefixes["scan_exclusive"]),
		"sub_group_ballot_find_lsb":       count(ir.Ctz, everyone),
		"sub_group_ballot_find_msb": lanewise("i", func(c *call, _ scalars) *ir.Value {
			return c.asInt(c.b.OpConst(ir.Xor, c.b.Op(ir.Clz, c.firstLanes(everyone)), 63))
		}),
	}
}

// usesSubGroups reports whether a function that is not lowered yet can reach one of the sub-group functions.
func usesSubGroups(f *ir.Function, seen map[*ir.Function]bool) bool {
	if seen[f] {
		return false
	}
	seen[f] = true
	for v := range f.Values {
		if callee, ok := v.Aux.(*ir.Function); ok && usesSubGroups(callee, seen) {
			return true
		}
	}
	return len(f.Blocks) == 0 && strings.Contains(f.Name, "sub_group")
}
