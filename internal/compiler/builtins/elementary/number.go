package elementary

import (
	"math"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// A number is a value with the builder that computes from it, so that formulas read as formulas.
type number struct {
	b *ir.Builder
	v *ir.Value
}

var infinity = math.Inf(1)

// of returns a floating-point constant of x's type.
func (x number) of(c float64) number { return number{x.b, emit.Real(x.b, x.v.Type, c)} }

// split returns the constant c as the sum of two numbers of x's type, which together are about twice as precise as
// one. remainder is the exact constant minus c, and is needed only for doubles.
func (x number) split(c, remainder float64) (high, low number) {
	if x.v.Type == ir.F32 {
		return x.of(c), x.of(c - float64(float32(c)))
	}
	return x.of(c), x.of(remainder)
}

func (x number) op(op ir.Op, others ...number) number {
	args := []*ir.Value{x.v}
	for _, other := range others {
		args = append(args, other.v)
	}
	return number{x.b, x.b.Op(op, args...)}
}

// withBits applies an integer operation to x and a constant.
func (x number) withBits(op ir.Op, bits uint64) number {
	return number{x.b, x.b.OpConst(op, x.v, bits)}
}

func (x number) plus(y number) number      { return x.op(ir.FAdd, y) }
func (x number) minus(y number) number     { return x.op(ir.FSub, y) }
func (x number) times(y number) number     { return x.op(ir.FMul, y) }
func (x number) over(y number) number      { return x.op(ir.FDiv, y) }
func (x number) mulAdd(y, z number) number { return x.op(ir.FMA, y, z) }
func (x number) negated() number           { return x.op(ir.FNeg) }
func (x number) abs() number               { return x.op(ir.FAbs) }
func (x number) below(y number) number     { return x.op(ir.FLt, y) }
func (x number) equals(y number) number    { return x.op(ir.FEq, y) }
func (x number) and(y number) number       { return x.op(ir.And, y) }
func (x number) or(y number) number        { return x.op(ir.Or, y) }
func (x number) not() number               { return number{x.b, x.b.Not(x.v)} }
func (x number) bits() number              { return number{x.b, emit.Bits(x.b, x.v)} }
func (x number) hasSignBit() number        { return number{x.b, emit.IsNegative(x.b, x.v)} }
func (x number) withSign(y number) number  { return number{x.b, emit.CopySign(x.b, x.v, y.v)} }

// as gives x's bits the type t.
func (x number) as(t ir.Type) number { return number{x.b, x.b.Reinterpret(x.v, t)} }

// to converts a floating-point number or a signed integer to the floating-point type t.
func (x number) to(t ir.Type) number {
	if x.v.Type.IsInt() {
		return number{x.b, x.b.Emit(ir.SToF, t, x.v)}
	}
	return number{x.b, emit.Widen(x.b, x.v, t)}
}

func choose(condition, yes, no number) number {
	return number{yes.b, yes.b.Select(condition.v, yes.v, no.v)}
}

// atMost and atLeast clamp x, and leave a NaN as it is.
func (x number) atMost(limit float64) number  { return choose(x.of(limit).below(x), x.of(limit), x) }
func (x number) atLeast(limit float64) number { return choose(x.below(x.of(limit)), x.of(limit), x) }

// polynomial evaluates the coefficients, the constant one first, by Horner's rule.
func (x number) polynomial(coefficients []float64) number {
	last := len(coefficients) - 1
	if last == 0 {
		return x.of(coefficients[0])
	}
	return x.polynomial(coefficients[1:]).mulAdd(x, x.of(coefficients[0]))
}

// nearest rounds x*factor to the nearest integer, and returns that both as a floating-point number and as an
// integer. The product must be small. It is added to a constant so large that the last place of the sum is 1, so
// the addition itself rounds, and leaves the integer in the low bits of the sum.
func (x number) nearest(factor float64) (rounded, integer number) {
	shifter := x.of(math.Ldexp(1.5, int(x.precision().fractionBits)))
	shifted := x.mulAdd(x.of(factor), shifter)
	return shifted.minus(shifter), shifted.bits().withBits(ir.Sub, shifter.v.Int)
}
