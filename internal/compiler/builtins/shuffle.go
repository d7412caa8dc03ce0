package builtins

import "clinic/internal/compiler/ir"

// This file has the sub-group functions that give a work-item the value of another.

// A laneChoice emits the lane that a shuffle reads. It takes the call's second argument.
type laneChoice func(c *call, operand *ir.Value) *ir.Value

func shuffleRules() map[string]rule {
	direct := func(_ *call, operand *ir.Value) *ir.Value { return operand }
	relative := func(op ir.Op) laneChoice {
		return func(c *call, operand *ir.Value) *ir.Value { return c.b.Op(op, laneNumber(c), operand) }
	}
	return map[string]rule{
		"sub_group_broadcast":             convergent(shuffleFrom(direct, exists)),
		"sub_group_non_uniform_broadcast": withCommonArgument(SourceArgument, shuffleFrom(direct, isActive)),
		"sub_group_broadcast_first": lanewiseRaw("n", func(c *call, x scalars) *ir.Value {
			return c.b.Op(ir.Shuffle, x[0], c.firstActive())
		}),

		"sub_group_shuffle":      shuffleFrom(direct, isActive),
		"sub_group_shuffle_xor":  shuffleFrom(relative(ir.Xor), isActive),
		"sub_group_shuffle_up":   shuffleFrom(relative(ir.Sub), isActive),
		"sub_group_shuffle_down": shuffleFrom(relative(ir.Add), isActive),

		"sub_group_rotate":           withCommonArgument(DistanceArgument, rule{"ni", rotateLanes}),
		"sub_group_clustered_rotate": withCommonArgument(DistanceArgument, rule{"nii", rotateLanes}),

		// Intel's compiler for SYCL uses these, whatever the device claims.
		"intel_sub_group_shuffle":      shuffleFrom(direct, isActive),
		"intel_sub_group_shuffle_xor":  shuffleFrom(relative(ir.Xor), isActive),
		"intel_sub_group_shuffle_down": shuffleFromPair(relative(ir.Add)),
		"intel_sub_group_shuffle_up": shuffleFromPair(func(c *call, distance *ir.Value) *ir.Value {
			return c.b.Op(ir.Sub, c.b.Op(ir.Add, laneNumber(c), maxSubGroupSize(c)), distance)
		}),
	}
}

func (c *call) shuffle(x scalars, lane *ir.Value) scalars {
	return each(x, func(component *ir.Value) *ir.Value { return c.b.Op(ir.Shuffle, component, lane) })
}

// shuffleFrom returns the rule for a function that reads its first argument in some lane.
func shuffleFrom(source laneChoice, isPresent presence) rule {
	return rule{"ni", func(c *call) scalars {
		operand := c.asInt(c.args[1][0])
		lane := source(c, operand)
		results := c.shuffle(c.args[0], lane)
		isSmall := c.b.OpConst(ir.ULt, c.b.Op(ir.Or, operand, lane), c.wavefrontSize)
		return c.undefinedUnless(c.b.All(isSmall, isPresent(c, lane)), results)
	}}
}

// shuffleFromPair returns the rule for a function that reads from a row of twice the sub-group's size: its first
// argument in all lanes, and then its second. source chooses the place in that row from the third argument.
func shuffleFromPair(source laneChoice) rule {
	return rule{"nni", func(c *call) scalars {
		b, size := c.b, maxSubGroupSize(c)
		place := source(c, c.asInt(c.args[2][0]))
		isInFirst := b.Op(ir.ULt, place, size)
		lane := b.Select(isInFirst, place, b.Op(ir.Sub, place, size))
		results := c.shuffle(c.args[0], lane)
		for i, second := range c.shuffle(c.args[1], lane) {
			results[i] = b.Select(isInFirst, results[i], second)
		}
		return c.undefinedUnless(b.All(b.Op(ir.ULt, lane, size), isActive(c, lane)), results)
	}}
}

// rotateLanes reads from the lane at some distance, counted round the work-item's cluster or its whole sub-group.
func rotateLanes(c *call) scalars {
	b, size := c.b, maxSubGroupSize(c)
	if len(c.args) > 2 {
		size = c.clusterSize(c.args[2][0])
	}
	first := b.Op(ir.Sub, laneNumber(c), b.Op(ir.URem, laneNumber(c), size))
	distance := b.Op(ir.Add, b.Op(ir.SRem, c.asInt(c.args[1][0]), size), size) // which is not negative
	lane := b.Op(ir.Add, first, b.Op(ir.URem, b.Op(ir.Add, laneNumber(c), distance), size))
	return c.undefinedUnless(isActive(c, lane), c.shuffle(c.args[0], lane))
}

// A presence emits the test of whether a lane of the wavefront has a value to give.
type presence func(c *call, lane *ir.Value) *ir.Value

func exists(c *call, lane *ir.Value) *ir.Value { return c.b.Op(ir.ULt, lane, subGroupSize(c)) }

func isActive(c *call, lane *ir.Value) *ir.Value {
	b := c.b
	return b.NonZero(b.OpConst(ir.And, b.Op(ir.LShr, c.ballot(b.Func.Bool(true)), b.Emit(ir.ZExt, ir.I64, lane)), 1))
}

// AbsentSource is the title of the variable that the result of a shuffle or a broadcast comes from, if the work-item
// that it reads does not exist or does not make the call. The variable has the name and the position of the call.
const AbsentSource = "an absent work-item"

// undefinedUnless returns the results of a shuffle or a broadcast with the same bits. But unless the condition holds,
// the checks take them for uninitialised.
func (c *call) undefinedUnless(condition *ir.Value, results scalars) scalars {
	b := c.b
	source := &ir.Object{Name: c.name, Title: AbsentSource, Space: ir.Private, Pos: b.Pos}
	t := results[0].Type.AsInt()
	zero := b.Select(condition, b.Const(t, 0), b.EmitAux(ir.Undef, t, source))
	for i, result := range results {
		results[i] = b.Reinterpret(b.Op(ir.Xor, zero, b.Reinterpret(result, t)), result.Type)
	}
	return results
}

// withCommonArgument wraps the rule of a function that only some work-items need call, but all those with the same
// second argument.
func withCommonArgument(which GroupArgument, r rule) rule {
	return rule{r.shape, func(c *call) scalars {
		c.sameInSubGroup(which, c.args[1][0], c.firstActive(), c.b.Func.Bool(true))
		return r.lower(c)
	}}
}
