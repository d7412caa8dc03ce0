package elementary

import (
	"math"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// oddSeries returns x + x³ * tail(x²), given x² as the square.
func oddSeries(x, square number, tail []float64) number {
	return x.times(square).mulAdd(square.polynomial(tail), x)
}

// quarterTurn is π/2 as a sum of three floats. Subtracting multiples of the pieces one after the other is accurate
// enough for angles up to moderateAngle (Cody and Waite).
var quarterTurn = []float64{0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50}

const moderateAngle = 0x1p16

// quartersPerRadian is 2/π in pieces of 29 bits, whose products with a float are exact doubles.
var quartersPerRadian = []float64{
	0x1.45f306dp-1, 0x1.9391054p-30, 0x1.4fe13abp-59, 0x1.d1f534dp-88, 0x1.b81b6c5p-117, 0x1.5993c4p-148, 0x1.c820ff2p-175,
}

// reduceAngle returns a small r and an integer such that a float angle, which must not be negative, is r +
// quarters*π/2 apart from whole turns. Huge angles are rare and costly, so they get the only branch in this
// package.
func reduceAngle(angle number) (r, quarters number) {
	n, quarters := angle.nearest(2 / math.Pi)
	r = angle
	for _, piece := range quarterTurn {
		r = n.mulAdd(angle.of(-piece), r)
	}
	b := angle.b
	results := b.If(angle.of(moderateAngle).below(angle).v, func() []*ir.Value {
		r, quarters := reduceHugeAngle(angle.to(ir.F64))
		return []*ir.Value{r.v, quarters.v}
	}, r.v, quarters.v)
	return number{b, results[0]}, number{b, results[1]}
}

// reduceHugeAngle is reduceAngle for a float of any size, given as a double (Payne and Hanek). It counts the angle
// in quarter turns by multiplying it by 2/π, one piece of that constant at a time. Each product is exact, and its
// multiples of 4 are whole turns and are dropped at once, so the bits that matter are never rounded away.
func reduceHugeAngle(angle number) (r, quarters number) {
	fraction, whole := angle.of(0), angle.of(0)
	for _, piece := range quartersPerRadian {
		product := angle.times(angle.of(piece))
		product = product.times(angle.of(0.25)).op(ir.Rint).mulAdd(angle.of(-4), product)
		n := product.plus(fraction).op(ir.Rint)
		fraction = product.minus(n).plus(fraction)
		whole = whole.plus(n)
	}
	_, quarters = whole.to(ir.F32).nearest(1)
	return fraction.times(angle.of(math.Pi / 2)).to(ir.F32), quarters
}

// flipped changes the sign of y if the highest bit of signs is set.
func flipped(y, signs number) number {
	return y.bits().op(ir.Xor, signs.bits().withBits(ir.And, emit.SignBit(y.v.Type))).as(y.v.Type)
}

// rotation returns the sine and cosine of r + quarters*π/2. It evaluates both polynomials at r. Each quarter turn
// then exchanges the two and negates one, so the low two bits of quarters decide the results.
func rotation(r, quarters number) (sine, cosine number) {
	p := r.precision()
	square := r.times(r)
	s, c := oddSeries(r, square, p.sin), square.mulAdd(square.polynomial(p.cos), r.of(1))
	exchanged := quarters.withBits(ir.And, 1).withBits(ir.Ne, 0)
	toSign := uint64(p.typ.Bits() - 2)
	return flipped(choose(exchanged, c, s), quarters.withBits(ir.Shl, toSign)),
		flipped(choose(exchanged, s, c), quarters.withBits(ir.Add, 1).withBits(ir.Shl, toSign))
}

func sincos(x number) (sine, cosine number) {
	sine, cosine = rotation(reduceAngle(x.abs()))
	return flipped(sine, x), cosine
}

// sincospi returns the sine and cosine of πx. It reduces x before it multiplies by π, so the reduction is exact. It
// adds zero to the results to turn -0 into +0, as the specification wants for a positive x.
func sincospi(x number) (sine, cosine number) {
	halfTurns := x.abs().times(x.of(0.5)).op(ir.Rint).mulAdd(x.of(-2), x.abs())
	n, quarters := halfTurns.nearest(2)
	sine, cosine = rotation(n.mulAdd(x.of(-0.5), halfTurns).times(x.of(math.Pi)), quarters)
	return flipped(sine.plus(x.of(0)), x), cosine.plus(x.of(0))
}

// A circular function gives a sine and a cosine. Where only one is used, the code for the other is removed as dead.
type circular func(x number) (sine, cosine number)

func (f circular) sin(x number) number {
	sine, _ := f(x)
	return sine
}

func (f circular) cos(x number) number {
	_, cosine := f(x)
	return cosine
}

func (f circular) tan(x number) number {
	sine, cosine := f(x)
	return sine.over(cosine)
}

func inHalfTurns(angle number) number { return angle.over(angle.of(math.Pi)) }

// rightAnglesMinus returns n*π/2 - angle, rounded once. n is 1 or 2.
func rightAnglesMinus(n float64, angle number) number {
	factors := angle.precision().rightAngle
	return angle.of(n*factors[0]).mulAdd(angle.of(factors[1]), angle.negated())
}

// arcsineParts returns asin(|x|) if |x| is below 1/2, which small says. The series converges too slowly nearer to
// 1, so there it returns asin(√((1 - |x|)/2)), which is half of acos(|x|).
func arcsineParts(x number) (small, angle number) {
	a := x.abs()
	small = a.below(x.of(0.5))
	square := choose(small, a.times(a), a.mulAdd(x.of(-0.5), x.of(0.5)))
	return small, oddSeries(choose(small, a, square.op(ir.Sqrt)), square, x.precision().asin)
}

func asin(x number) number {
	small, angle := arcsineParts(x)
	return choose(small, angle, rightAnglesMinus(1, angle.plus(angle))).withSign(x)
}

func acos(x number) number {
	small, angle := arcsineParts(x)
	large := choose(x.hasSignBit(), rightAnglesMinus(2, angle.plus(angle)), angle.plus(angle))
	return choose(small, rightAnglesMinus(1, angle.withSign(x)), large)
}

// firstQuadrant returns the angle of the point (x, y), where neither is negative. It takes the arctangent of the
// lesser over the greater, which is at most 1, and subtracts that from π/2 if y is the greater. Equal coordinates
// count as a slope of 1, which covers ∞/∞ and 0/0.
func firstQuadrant(y, x number) number {
	steep := x.below(y)
	slope := choose(x.equals(y), x.of(1), choose(steep, x, y).over(choose(steep, y, x)))
	angle := oddSeries(slope, slope.times(slope), x.precision().atan)
	return choose(steep, rightAnglesMinus(1, angle), angle)
}

func atan(x number) number { return firstQuadrant(x.abs(), x.of(1)).withSign(x) }

// atan2 reflects the angle in the first quadrant by the signs of x and y. For y = 0 that angle is 0, unless x is
// NaN.
func atan2(y, x number) number {
	angle := choose(y.equals(x.of(0)).and(x.equals(x)), x.of(0), firstQuadrant(y.abs(), x.abs()))
	return choose(x.hasSignBit(), rightAnglesMinus(2, angle), angle).withSign(y)
}
