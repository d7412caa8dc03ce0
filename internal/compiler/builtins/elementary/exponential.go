package elementary

import (
	"math"
	"slices"

	"clinic/internal/compiler/ir"
)

// Each remainder is the exact constant minus its nearest float64.
const (
	ln2Remainder      = 2.3190468138462996e-17
	log10Of2          = math.Ln2 / math.Ln10
	log10Of2Remainder = -2.8037281277851704e-18
)

// An exponential is the number (1 + fraction) * 2^exponent, where the exponent is an integer. The parts are kept
// apart so that 1 can be subtracted, or the number halved, without losing accuracy or overflowing.
type exponential struct {
	*precision
	fraction, exponent number
}

// expOfReduced returns e^r * 2^exponent, for |r| ≤ ln(2)/2.
func (p *precision) expOfReduced(r, exponent number) exponential {
	return exponential{p, r.times(r).mulAdd(r.polynomial(p.exp), r), exponent}
}

// reduce returns r and an integer exponent such that x = r + exponent*step and |r| ≤ step/2. The step is the
// logarithm of 2 to some base b, so b^x = b^r * 2^exponent. The step is subtracted in two parts, a rounded one and
// its remainder, because its rounding error would otherwise be multiplied by the exponent (Cody and Waite).
func reduce(x number, step, remainder float64) (r, exponent number) {
	n, exponent := x.nearest(1 / step)
	high, low := x.split(-step, -remainder)
	return n.mulAdd(low, n.mulAdd(high, x)), exponent
}

func (p *precision) naturalExp(x number) exponential {
	return p.expOfReduced(reduce(x, math.Ln2, ln2Remainder))
}

// twoTo returns 2^exponent, by writing the exponent's field. The result must be a normal number.
func (p *precision) twoTo(exponent number) number {
	return exponent.withBits(ir.Add, p.bias).withBits(ir.Shl, p.fractionBits).as(p.typ)
}

// value returns the exponential as one number. It multiplies by the power of two in two steps, so that each factor
// is a normal number even where the result is denormal or infinite.
func (e exponential) value() number {
	half := e.exponent.withBits(ir.AShr, 1)
	scale := e.twoTo(half)
	return e.fraction.mulAdd(scale, scale).times(e.twoTo(e.exponent.op(ir.Sub, half)))
}

func (e exponential) halved() exponential {
	e.exponent = e.exponent.withBits(ir.Sub, 1)
	return e
}

// minusOne returns the exponential minus 1, as fraction*2^n + (2^n - 1), which stays accurate when the result is
// tiny. 2^n must be a normal number.
func (e exponential) minusOne() number {
	scale := e.twoTo(e.exponent)
	return e.fraction.mulAdd(scale, scale.minus(scale.of(1)))
}

// clampToExponents limits x to a range just wide enough for 2^(x/step) to reach zero and infinity in x's type. That
// changes no result, and keeps the exponent small.
func clampToExponents(x number, step float64) number {
	p := x.precision()
	limit := float64(p.bias+p.fractionBits+2) * step
	return x.atLeast(-limit).atMost(limit)
}

func exp(x number) number { return x.precision().naturalExp(clampToExponents(x, math.Ln2)).value() }

func exp2(x number) number {
	x = clampToExponents(x, 1)
	n, exponent := x.nearest(1)
	return x.precision().expOfReduced(x.minus(n).times(x.of(math.Ln2)), exponent).value()
}

func exp10(x number) number {
	r, exponent := reduce(clampToExponents(x, log10Of2), log10Of2, log10Of2Remainder)
	return x.precision().expOfReduced(r.times(x.of(math.Ln10)), exponent).value()
}

// ldexp multiplies x by 2^n. That power may not be representable, so it is split into three factors that are normal
// numbers. The most extreme factor comes last, so that only the last multiplication can round.
func ldexp(x, n number) number {
	p := x.precision()
	var steps [3]number
	for i := range steps {
		steps[i] = n.withBits(ir.SMin, p.bias).withBits(ir.SMax, 1-p.bias)
		n = n.op(ir.Sub, steps[i])
	}
	for _, step := range slices.Backward(steps[:]) {
		x = x.times(p.twoTo(number{x.b, x.b.Resize(step.v, ir.IntType(p.typ.Bits()), ir.SExt)}))
	}
	return x
}

// oneIsNegligible is an x beyond which e^x - 1 rounds to e^x, and e^-x - 1 rounds to -1, even in doubles.
const oneIsNegligible = 40

func expm1(x number) number {
	e := x.precision().naturalExp(clampToExponents(x, math.Ln2).atLeast(-oneIsNegligible))
	return choose(x.below(x.of(oneIsNegligible)), e.minusOne(), e.value()).withSign(x)
}

// sinh uses t = e^|x| - 1 and sinh|x| = (t + t/(t + 1))/2, which avoids cancellation near zero. For a large x it is
// e^|x|/2, halved in the exponent so that it does not overflow early.
func sinh(x number) number {
	e := x.precision().naturalExp(clampToExponents(x.abs(), math.Ln2))
	t := e.minusOne()
	moderate := t.plus(t.over(t.plus(x.of(1)))).times(x.of(0.5))
	return choose(x.abs().below(x.of(oneIsNegligible)), moderate, e.halved().value()).withSign(x)
}

// cosh is h + 1/(4h), where h = e^|x|/2.
func cosh(x number) number {
	half := x.precision().naturalExp(clampToExponents(x.abs(), math.Ln2)).halved().value()
	return half.plus(x.of(0.25).over(half))
}

// tanh is t/(t + 2), where t = e^(2|x|) - 1, with the sign of x.
func tanh(x number) number {
	t := x.precision().naturalExp(x.abs().times(x.of(2)).atMost(oneIsNegligible)).minusOne()
	return t.over(t.plus(x.of(2))).withSign(x)
}

// scaledErfc approximates erfc(a) e^(a²) / t as a polynomial in t - 1/2, where t = 2/(2 + a), for 0 ≤ a ≤
// erfcLimit.
var scaledErfc = []float64{
	0.510791361, 0.687160969, 0.558945239, 0.145741895, -0.172105819,
	-0.102888003, 0.0984107703, 0.0452372134, -0.0718601868, 0.0182356406,
}

// erfcLimit is past the last float whose erfc is not zero.
const erfcLimit = 10.2

// erfcOfMagnitude returns erfc(|x|) for a float. The function falls like e^(-x²), so that factor is computed as an
// exponential, and the polynomial covers only the smooth rest.
func erfcOfMagnitude(x number) number {
	a := x.abs().atMost(erfcLimit)
	t := x.of(2).over(a.plus(x.of(2)))
	square := a.times(a)
	lost := a.mulAdd(a, square.negated()) // the square's rounding error, which the exponential would magnify
	r, exponent := reduce(square.negated(), math.Ln2, ln2Remainder)
	gaussian := single.expOfReduced(r.minus(lost), exponent).value()
	return gaussian.times(t.minus(x.of(0.5)).polynomial(scaledErfc).times(t))
}

func erfc(x number) number {
	tail := erfcOfMagnitude(x)
	return choose(x.equals(x.of(0)), x.of(1), choose(x.hasSignBit(), x.of(2).minus(tail), tail))
}

// erfNearZero approximates erf(x) / x as a polynomial in x², for |x| ≤ 1.
var erfNearZero = []float64{
	1.12837911, -0.37612626, 0.112835944, -0.0268542115, 0.00518908724, -0.00080168643, 7.87587487e-05,
}

// erf uses a polynomial below 1, where 1 - erfc(x) would cancel, and that difference elsewhere.
func erf(x number) number {
	near := x.times(x).polynomial(erfNearZero).times(x)
	return choose(x.abs().below(x.of(1)), near, x.of(1).minus(erfcOfMagnitude(x)).withSign(x))
}
