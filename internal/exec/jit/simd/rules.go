package simd

import (
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
)

// This file says which operations keep a value affine, that is, a scalar base plus a constant offset in each lane.
//
// Some always do: if x has the offsets 0, 1, 2, 3, then 4*x has 0, 4, 8, 12. Others do so most of the time:
// min(x, n) has the offsets of x unless n lies below x's last lane. Such a rule has a Guard, which is the test that
// the generated code must make before it relies on the offsets.

// A Guard is a test, on scalars alone, that an operation has kept its result affine in the current vector.
// It looks at the first and the last lane of one argument, which are those with the least and the greatest offset.
// The zero Guard tests nothing: the result's base is then the operation applied to the bases of the arguments.
type Guard struct {
	Test Test
	// Operand is the index of the argument that has offsets. The other argument, if any, is the same in all lanes.
	Operand int
	// Signed says that the lanes are compared as signed numbers.
	Signed bool
	// NonNegative says that the first lane must also be at least zero.
	NonNegative bool
}

// A Test is what a [Guard] demands of its operand. Each test includes NoWrap.
type Test uint8

const (
	// NoTest demands nothing.
	NoTest Test = iota
	// NoWrap demands that the first lane is not above the last, so that the operand does not wrap between them.
	NoWrap
	// AtMostLimit demands that the last lane is not above the other argument.
	AtMostLimit
	// AtLeastLimit demands that the first lane is not below the other argument.
	AtLeastLimit
	// LowBitsSet demands that the other argument has ones up to the highest bit in which the lanes differ.
	LowBitsSet
	// LowBitsClear demands that the other argument has zeros up to the highest bit in which the lanes differ.
	LowBitsClear
	// NoJump demands that the results for the first and the last lane differ by as much as their offsets do.
	// It is for operations that jump at the multiples of some number, and between those are constant, as a
	// quotient is, or rise with the operand, as a remainder does.
	NoJump
)

var testNames = [...]string{
	NoTest: "no test", NoWrap: "no wrap", AtMostLimit: "at most the limit", AtLeastLimit: "at least the limit",
	LowBitsSet: "low bits set", LowBitsClear: "low bits clear", NoJump: "no jump",
}

func (g Guard) String() string {
	text := testNames[g.Test]
	if g.Signed {
		text += ", signed"
	}
	if g.NonNegative {
		text += ", not negative"
	}
	return text
}

// A rule says when the result of an operation is affine, with which offsets, and under which guard.
type rule struct {
	applies func(operation) bool
	offsets func(operation) Offsets
	guard   Guard
}

// rules has the rules of each integer operation, for arguments that are affine and not all uniform.
// The first one that applies is used. If none does, the result varies.
//
// A rule with a guard applies only where the guard should seldom fail. For example, the lanes of a vector
// seldom lie on both sides of a multiple of a number that is larger than the distance between them.
var rules = map[ir.Op][]rule{
	ir.Add:    {{always, sum, Guard{}}},
	ir.Sub:    {{always, difference, Guard{}}},
	ir.Mul:    {{byConstant, product, Guard{}}},
	ir.Shl:    {{byConstant, shiftedLeft, Guard{}}},
	ir.Select: {{armsAlike, ofArms, Guard{}}},

	ir.Trunc: {{always, truncated, Guard{}}},
	ir.ZExt:  {{always, unchanged, Guard{Test: NoWrap}}},
	ir.SExt: {
		{cannotWrap, unchanged, Guard{}},
		{always, unchanged, Guard{Test: NoWrap, Signed: true}},
	},

	ir.UMin: {{oneIsUniform, sum, Guard{Test: AtMostLimit}}},
	ir.SMin: {{oneIsUniform, sum, Guard{Test: AtMostLimit, Signed: true}}},
	ir.UMax: {{oneIsUniform, sum, Guard{Test: AtLeastLimit}}},
	ir.SMax: {{oneIsUniform, sum, Guard{Test: AtLeastLimit, Signed: true}}},

	ir.And: {
		{keepsOnlyCommonBits, none, Guard{}},
		{clearsOnlyCommonBits, unchanged, Guard{}},
		{mayHaveLowBitsSet, sum, Guard{Test: LowBitsSet}},
	},
	ir.Or:  {{mayHaveLowBitsClear, sum, Guard{Test: LowBitsClear}}},
	ir.Xor: {{mayHaveLowBitsClear, sum, Guard{Test: LowBitsClear}}},

	ir.LShr: {
		{largeShift, none, Guard{Test: NoJump}},
		{dropsOnlyCommonBits, shiftedRight, Guard{Test: NoWrap}},
	},
	ir.AShr: {
		{largeShift, none, Guard{Test: NoJump, Signed: true}},
		{dropsOnlyCommonBits, shiftedRight, Guard{Test: NoWrap, Signed: true}},
	},
	ir.UDiv: {{largeDivisor, none, Guard{Test: NoJump}}},
	ir.SDiv: {{largeDivisor, none, Guard{Test: NoJump, Signed: true}}},
	ir.URem: {{largeDivisor, unchanged, Guard{Test: NoJump}}},
	// Around zero, a signed remainder rises for twice as long as elsewhere, which would mislead NoJump.
	ir.SRem: {{largeDivisor, unchanged, Guard{Test: NoJump, Signed: true, NonNegative: true}}},
}

// applyRules returns the shape of v, given that its arguments are affine and not all uniform.
func applyRules(r *Region, v *ir.Value) Shape {
	if !v.Type.IsInt() || v.Type == ir.I1 {
		return varying
	}
	o := operation{Value: v}
	for i, arg := range v.Args {
		o.offsets[i] = r.Shape(arg).Offsets
	}
	for _, rule := range rules[v.Op] {
		if !rule.applies(o) {
			continue
		}
		shape := Shape{Kind: Affine, Offsets: rule.offsets(o), Guard: rule.guard}
		if rule.guard.Test != NoTest {
			shape.Kind = Likely
			shape.Guard.Operand = slices.IndexFunc(o.offsets[:], func(offsets Offsets) bool { return offsets != nil })
		}
		return shape
	}
	return varying
}

// An operation is a value together with the offsets of its arguments.
type operation struct {
	*ir.Value
	offsets [3]Offsets
}

// constant returns the second argument, which must be a constant.
func (o operation) constant() uint64 { return o.Args[1].Int }

// shiftFactor returns the power of two by which a shift by a constant multiplies or divides.
func (o operation) shiftFactor() uint64 { return 1 << (o.constant() % uint64(o.Type.Bits())) }

// The conditions of the rules.

func always(operation) bool { return true }

func byConstant(o operation) bool { return o.Args[1].Op == ir.Const }

func oneIsUniform(o operation) bool { return o.offsets[0] == nil || o.offsets[1] == nil }

func armsAlike(o operation) bool { return slices.Equal(o.offsets[1], o.offsets[2]) }

// cannotWrap holds if the prover has found the operand to be far from the ends of its range in the active lanes,
// and the offsets are small. The base and the other lanes are then inside that range too.
func cannotWrap(o operation) bool {
	least, greatest := o.offsets[0].Extremes()
	near := int64(1) << (o.Args[0].Type.Bits() - 3)
	return o.Int == ir.SmallOperand && -near < least && greatest < near
}

// keepsOnlyCommonBits holds for x & 3 if all offsets of x are multiples of 4.
func keepsOnlyCommonBits(o operation) bool {
	return byConstant(o) && bits.Len64(o.constant()) <= o.offsets[0].trailingZeros()
}

// clearsOnlyCommonBits holds for x & ^3 if all offsets of x are multiples of 4.
func clearsOnlyCommonBits(o operation) bool {
	return byConstant(o) && bits.Len64(^o.constant()&o.Type.Mask()) <= o.offsets[0].trailingZeros()
}

// dropsOnlyCommonBits holds for x >> 2 if all offsets of x are multiples of 4.
func dropsOnlyCommonBits(o operation) bool {
	return byConstant(o) && bits.TrailingZeros64(o.shiftFactor()) <= o.offsets[0].trailingZeros()
}

func mayHaveLowBitsSet(o operation) bool {
	if !byConstant(o) {
		return oneIsUniform(o)
	}
	lowestZero := (o.constant() + 1) &^ o.constant()
	return lowestZero > o.offsets[0].Span()
}

func mayHaveLowBitsClear(o operation) bool {
	if !byConstant(o) {
		return oneIsUniform(o)
	}
	lowestOne := o.constant() & -o.constant()
	return lowestOne > o.offsets[0].Span()
}

func largeShift(o operation) bool { return byConstant(o) && o.shiftFactor() > o.offsets[0].Span() }

// largeDivisor takes a uniform divisor that is not constant, such as the width of an image, to be large.
func largeDivisor(o operation) bool {
	if !byConstant(o) {
		return o.offsets[1] == nil
	}
	return o.constant() > o.offsets[0].Span()
}

// The offsets of the results.

func none(operation) Offsets          { return nil }
func unchanged(o operation) Offsets   { return o.offsets[0] }
func ofArms(o operation) Offsets      { return o.offsets[1] }
func truncated(o operation) Offsets   { return o.offsets[0].Times(1, o.Type) }
func sum(o operation) Offsets         { return o.offsets[0].Plus(o.offsets[1], 1, o.Type) }
func difference(o operation) Offsets  { return o.offsets[0].Plus(o.offsets[1], -1, o.Type) }
func product(o operation) Offsets     { return o.offsets[0].Times(int64(o.constant()), o.Type) }
func shiftedLeft(o operation) Offsets { return o.offsets[0].Times(int64(o.shiftFactor()), o.Type) }

func shiftedRight(o operation) Offsets {
	offsets := slices.Clone(o.offsets[0])
	for lane := range offsets {
		offsets[lane] >>= bits.TrailingZeros64(o.shiftFactor())
	}
	return offsets
}
