package elementary

import (
	"math"
	"slices"

	"clinic/internal/compiler/ir"
)

// What float64 loses of some constants.
const (
	ln2Remainder      = 2.3190468138462996e-17
	log10Of2          = math.Ln2 / math.Ln10
	log10Of2Remainder = -2.8037281277851704e-18
)

// An exponential is (1 + fraction) * 2^exponent.
type exponential struct {
	*precision
	fraction, exponent number
}

// expOfReduced returns e^r * 2^exponent, for |r| ≤ ln(2)/2.
func (p *precision) expOfReduced(r, exponent number) exponential {
	return exponential{p, r.times(r).mulAdd(r.polynomial(p.exp), r), exponent}
}

// reduce returns r and n such that x = r + n*step, where the step is the logarithm of 2 to some base.
func reduce(x number, step, remainder float64) (r, exponent number) {
	n, exponent := x.nearest(1 / step)
	high, low := x.split(-step, -remainder)
	return n.mulAdd(low, n.mulAdd(high, x)), exponent
}

func (p *precision) naturalExp(x number) exponential {
	return p.expOfReduced(reduce(x, math.Ln2, ln2Remainder))
}

// twoTo returns a power of two that is a normal number.
func (p *precision) twoTo(exponent number) number {
	return exponent.withBits(ir.Add, p.bias).withBits(ir.Shl, p.fractionBits).as(p.typ)
}

// value scales in two steps, to reach denormal numbers and infinity.
func (e exponential) value() number {
	half := e.exponent.withBits(ir.AShr, 1)
	scale := e.twoTo(half)
	return e.fraction.mulAdd(scale, scale).times(e.twoTo(e.exponent.op(ir.Sub, half)))
}

func (e exponential) halved() exponential {
	e.exponent = e.exponent.withBits(ir.Sub, 1)
	return e
}

// minusOne subtracts 1 without cancellation. The exponent is that of a normal number.
func (e exponential) minusOne() number {
	scale := e.twoTo(e.exponent)
	return e.fraction.mulAdd(scale, scale.minus(scale.of(1)))
}

// confined clamps x where x/step is beyond the exponents of the type, and the result is zero or infinite.
func confined(x number, step float64) number {
	p := x.precision()
	limit := float64(p.bias+p.fractionBits+2) * step
	return x.atLeast(-limit).atMost(limit)
}

func exp(x number) number { return x.precision().naturalExp(confined(x, math.Ln2)).value() }

func exp2(x number) number {
	x = confined(x, 1)
	n, exponent := x.nearest(1)
	return x.precision().expOfReduced(x.minus(n).times(x.of(math.Ln2)), exponent).value()
}

func exp10(x number) number {
	r, exponent := reduce(confined(x, log10Of2), log10Of2, log10Of2Remainder)
	return x.precision().expOfReduced(r.times(x.of(math.Ln10)), exponent).value()
}

// ldexp scales in three steps. The greatest comes last, so that only it can round.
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

// dwarfsOne is where e^x has no bit left for a 1, nor 1 for e^-x.
const dwarfsOne = 40

func expm1(x number) number {
	e := x.precision().naturalExp(confined(x, math.Ln2).atLeast(-dwarfsOne))
	return choose(x.below(x.of(dwarfsOne)), e.minusOne(), e.value()).withSign(x)
}

func sinh(x number) number {
	e := x.precision().naturalExp(confined(x.abs(), math.Ln2))
	t := e.minusOne()
	moderate := t.plus(t.over(t.plus(x.of(1)))).times(x.of(0.5))
	return choose(x.abs().below(x.of(dwarfsOne)), moderate, e.halved().value()).withSign(x)
}

func cosh(x number) number {
	half := x.precision().naturalExp(confined(x.abs(), math.Ln2)).halved().value()
	return half.plus(x.of(0.25).over(half))
}

func tanh(x number) number {
	t := x.precision().naturalExp(x.abs().times(x.of(2)).atMost(dwarfsOne)).minusOne()
	return t.over(t.plus(x.of(2))).withSign(x)
}

// scaledErfc is erfc(a) e^(a²) / t by t - 1/2, where t = 2/(2 + a), for 0 ≤ a ≤ erfcLimit.
var scaledErfc = []float64{
	0.510791361, 0.687160969, 0.558945239, 0.145741895, -0.172105819,
	-0.102888003, 0.0984107703, 0.0452372134, -0.0718601868, 0.0182356406,
}

// erfcLimit is past the last float whose erfc is not zero.
const erfcLimit = 10.2

func erfcOfMagnitude(x number) number {
	a := x.abs().atMost(erfcLimit)
	t := x.of(2).over(a.plus(x.of(2)))
	square := a.times(a)
	lost := a.mulAdd(a, square.negated()) // which the exponential would magnify
	r, exponent := reduce(square.negated(), math.Ln2, ln2Remainder)
	return single.expOfReduced(r.minus(lost), exponent).value().times(t.minus(x.of(0.5)).polynomial(scaledErfc).times(t))
}

func erfc(x number) number {
	tail := erfcOfMagnitude(x)
	return choose(x.equals(x.of(0)), x.of(1), choose(x.hasSignBit(), x.of(2).minus(tail), tail))
}

// erfNearZero is erf(x) / x by x², for |x| ≤ 1.
var erfNearZero = []float64{1.12837911, -0.37612626, 0.112835944, -0.0268542115, 0.00518908724, -0.00080168643, 7.87587487e-05}

func erf(x number) number {
	near := x.times(x).polynomial(erfNearZero).times(x)
	return choose(x.abs().below(x.of(1)), near, x.of(1).minus(erfcOfMagnitude(x)).withSign(x))
}
