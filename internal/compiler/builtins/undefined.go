package builtins

import (
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// This file has the tests for operands to which a built-in function gives no defined result.

// A Precondition is what a built-in function demands of its operands. It is the Detail of an [UndefinedTopic].
type Precondition struct {
	// Broken says what is wrong, to follow the function's name.
	Broken string
	// Hint says how to mend it.
	Hint string
	// Harmless says that most devices give what the programmer expects, or that the result may well be discarded.
	Harmless bool
}

var (
	factorsOf24Bits = &Precondition{
		Broken: "has a factor of more than 24 bits", Harmless: true,
		Hint: "use the operator *; a GPU may ignore the upper 8 bits of each factor",
	}
	orderedBounds = &Precondition{
		Broken: "has a lower bound above its upper one", Harmless: true,
		Hint: "devices differ in which bound wins; handle the empty range first",
	}
	risingEdges = &Precondition{
		Broken: "has a first edge that is not below its second", Harmless: true,
		Hint: "for a falling step write 1 - smoothstep(low, high, x), and for a sharp one use step",
	}
	positiveStride = &Precondition{
		Broken: "has a stride of 0",
		Hint:   "the stride counts elements, and is 1 for neighbours",
	}
	validClusterSize = &Precondition{
		Broken: "has a cluster size that is no power of two, or is larger than a sub-group",
		Hint:   "use a power of two up to get_max_sub_group_size()",
	}
	fieldWithinType = &Precondition{
		Broken: "has a field that reaches beyond the bits of its type",
		Hint:   "the offset plus the count must not exceed the width of the type",
	}
	plainSamplerForIntegers = &Precondition{
		Broken: "has integer coordinates, and a sampler for normalised ones",
		Hint:   "use CLK_NORMALIZED_COORDS_FALSE, or give floating-point coordinates from 0 to 1",
	}
	nearestForIntegers = &Precondition{
		Broken: "has integer coordinates, and a sampler with CLK_FILTER_LINEAR", Harmless: true,
		Hint: "use CLK_FILTER_NEAREST; a GPU may mix the pixel with its neighbours",
	}
	nearestForIntegerPixels = &Precondition{
		Broken: "has a sampler with CLK_FILTER_LINEAR",
		Hint:   "integer channels cannot be filtered; use CLK_FILTER_NEAREST, or a normalised format and read_imagef",
	}
	normalisedForRepeating = &Precondition{
		Broken: "has a sampler that repeats, but whose coordinates are not normalised",
		Hint:   "use CLK_NORMALIZED_COORDS_TRUE and coordinates from 0 to 1, or wrap the coordinates yourself",
	}
)

// demand emits the notice that a precondition is broken.
func (c *call) demand(p *Precondition, isBroken *ir.Value, operands ...*ir.Value) {
	ir.Notice{Topic: UndefinedTopic.Topic, Text: c.name, Detail: p}.Emit(c.b, isBroken, operands...)
}

// multiply24 is the formula for mul24. The specification lets a device choose the result for longer factors.
func multiply24(c *call, x scalars) *ir.Value {
	b := c.b
	isTooLong := func(factor *ir.Value) *ir.Value {
		if c.params[0].signed {
			factor = b.OpConst(ir.Add, factor, 1<<23)
		}
		return b.Op(ir.ULe, b.Const(factor.Type, 1<<24), factor)
	}
	c.demand(factorsOf24Bits, b.Op(ir.Or, isTooLong(x[0]), isTooLong(x[1])), c.shown(x[0]), c.shown(x[1]))
	return b.Op(ir.Mul, x...)
}

// shown returns an operand as a finding is to show it, since that takes all integers to be signed.
func (c *call) shown(x *ir.Value) *ir.Value {
	if c.params[0].isReal || c.params[0].signed {
		return x
	}
	return c.b.Resize(x, ir.I64, ir.ZExt)
}

func (c *call) isLess(x, y *ir.Value) *ir.Value {
	if c.params[0].isReal {
		return c.b.Op(ir.FLt, x, y)
	}
	return c.b.Op(c.bySign(ir.SLt, ir.ULt), x, y)
}

// checkSampler tests that a sampler suits the function and its coordinates. At most one of the tests fails.
func (p *imageCall) checkSampler(sampler *ir.Value, hasIntegerCoordinates bool) {
	b := p.b
	isNormalised := samplerHas(b, sampler, image.Normalised, image.Normalised)
	isLinear := samplerHas(b, sampler, image.FilterLinear, image.FilterLinear)
	repeats := b.Op(ir.Or,
		samplerHas(b, sampler, image.AddressMask, image.AddressRepeat),
		samplerHas(b, sampler, image.AddressMask, image.AddressMirroredRepeat))

	isFine := b.Func.Bool(true)
	demand := func(precondition *Precondition, isBroken *ir.Value) {
		p.demand(precondition, b.All(isFine, isBroken))
		isFine = b.All(isFine, b.Not(isBroken))
	}
	if hasIntegerCoordinates {
		demand(plainSamplerForIntegers, isNormalised)
	}
	demand(normalisedForRepeating, b.All(repeats, b.Not(isNormalised)))
	switch {
	case p.results[0] == ir.I32:
		demand(nearestForIntegerPixels, isLinear)
	case hasIntegerCoordinates:
		demand(nearestForIntegers, isLinear)
	}
}
