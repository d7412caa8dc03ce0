package elementary

import (
	"math"

	"clinic/internal/compiler/ir"
)

// A logarithm holds ln((1 + fraction) * 2^exponent) as the sum fraction + correction + exponent*ln(2). The fraction
// is exact and the correction is small, so adding the parts from the smallest up loses little.
type logarithm struct{ fraction, correction, exponent number }

// logOfNormal takes the logarithm of a positive normal number. It splits the bits of x into an exponent and a
// factor 1 + f between √2/2 and √2. With s = f/(2 + f), ln(1 + f) is 2 atanh(s), whose series converges quickly
// because s is small.
func (p *precision) logOfNormal(x number) logarithm {
	lowest := x.of(math.Sqrt2 / 2).v.Int
	shifted := x.bits().withBits(ir.Sub, lowest)
	f := shifted.withBits(ir.And, 1<<p.fractionBits-1).withBits(ir.Add, lowest).as(p.typ).minus(x.of(1))
	s := f.over(f.plus(x.of(2)))
	square := s.times(s)
	// Only the upper half has the exponent, and most processors convert only 32 bits at a time in vectors.
	width := uint64(p.typ.Bits())
	upper := number{x.b, x.b.Resize(shifted.withBits(ir.LShr, width-32).v, ir.I32, ir.ZExt)}
	exponent := upper.withBits(ir.AShr, p.fractionBits-(width-32)).to(p.typ)
	return logarithm{f, square.mulAdd(square.polynomial(p.log), f.negated()).times(s), exponent}
}

// logOfPositive is logOfNormal for a number that may be denormal. It scales such a number by 2^64 first.
func logOfPositive(x number) logarithm {
	p := x.precision()
	denormal := x.below(x.of(math.Ldexp(1, 1-int(p.bias))))
	l := p.logOfNormal(choose(denormal, x.times(x.of(0x1p64)), x))
	l.exponent = l.exponent.minus(choose(denormal, x.of(64), x.of(0)))
	return l
}

func (l logarithm) natural() number {
	high, low := l.fraction.split(math.Ln2, ln2Remainder)
	return l.exponent.mulAdd(high, l.exponent.mulAdd(low, l.correction).plus(l.fraction))
}

// toBase returns the logarithm to another base, given the logarithms of e and of 2 to that base. remainder is what
// float64 loses of the latter.
func (l logarithm) toBase(ofE, ofTwo, remainder float64) number {
	scale := l.fraction.of(ofE)
	high, low := l.fraction.split(ofTwo, remainder)
	return l.exponent.mulAdd(high, l.fraction.mulAdd(scale, l.exponent.mulAdd(low, l.correction.times(scale))))
}

// withLogLimits adds the special cases of a logarithm: zero, negative numbers, infinity and NaN. ordinary is the
// result for a positive, finite x.
func withLogLimits(x, ordinary number) number {
	result := choose(x.below(x.of(infinity)), ordinary, x)
	return choose(x.equals(x.of(0)), x.of(-infinity), choose(x.below(x.of(0)), x.of(math.NaN()), result))
}

func log(x number) number  { return withLogLimits(x, logOfPositive(x).natural()) }
func log2(x number) number { return withLogLimits(x, logOfPositive(x).toBase(math.Log2E, 1, 0)) }

func log10(x number) number {
	return withLogLimits(x, logOfPositive(x).toBase(math.Log10E, log10Of2, log10Of2Remainder))
}

// log1p takes the logarithm of the rounded sum 1 + x, and corrects it by the sum's rounding error divided by the
// sum.
func log1p(x number) number {
	sum := x.plus(x.of(1))
	l := x.precision().logOfNormal(sum)
	l.correction = l.correction.plus(x.minus(sum.minus(x.of(1))).over(sum)) // what the sum lost
	return withLogLimits(sum, l.natural().withSign(x))
}

// The powers and roots of floats are computed as e^(y ln x) in doubles. The exponential magnifies the error of the
// logarithm, and doubles have enough further bits to absorb that.

// extendedLog returns the logarithm of a float as a double. Even a denormal float is normal as a double.
func extendedLog(x number) number {
	wide := x.to(ir.F64)
	return withLogLimits(wide, extended.logOfNormal(wide).natural())
}

// extendedExp returns the exponential of a double as a float.
func extendedExp(x number) number {
	const beyondFloats = 110
	e := extended.naturalExp(x.atLeast(-beyondFloats).atMost(beyondFloats))
	scale := e.twoTo(e.exponent)
	return e.fraction.mulAdd(scale, scale).to(ir.F32)
}

func isInteger(x number) number { return x.op(ir.Rint).equals(x) }

func isOdd(x number) number { return isInteger(x).and(isInteger(x.times(x.of(0.5))).not()) }

// pow returns x^y, where y is a float or, for pown, an integer. It computes |x|^y, which takes the sign of x if y
// is odd. A finite negative x with a y that is no integer gives NaN.
func pow(x, y number) number {
	wide := y.to(ir.F64)
	if y.v.Type.IsInt() {
		y = wide
	}
	isOne := y.equals(y.of(0)).or(x.abs().equals(x.of(1)))
	magnitude := choose(isOne, x.of(1), extendedExp(wide.times(extendedLog(x.abs()))))
	undefined := x.below(x.of(0)).and(x.of(-infinity).below(x)).and(isInteger(y).not())
	return choose(undefined, x.of(math.NaN()), choose(isOdd(y), magnitude.withSign(x), magnitude))
}

func powr(x, y number) number { return extendedExp(y.to(ir.F64).times(extendedLog(x))) }

func rootn(x, n number) number {
	degree := n.to(ir.F64)
	magnitude, odd := extendedExp(extendedLog(x.abs()).over(degree)), isOdd(degree)
	undefined := degree.equals(degree.of(0)).or(x.below(x.of(0)).and(odd.not()))
	return choose(undefined, x.of(math.NaN()), choose(odd, magnitude.withSign(x), magnitude))
}

func cbrt(x number) number {
	l := extendedLog(x.abs())
	return extendedExp(l.times(l.of(1.0 / 3))).withSign(x)
}

// hypot sums the squares of two floats as doubles, which can neither overflow nor underflow.
func hypot(x, y number) number {
	a, b := x.to(ir.F64), y.to(ir.F64)
	infinite := x.abs().equals(x.of(infinity)).or(y.abs().equals(x.of(infinity)))
	return choose(infinite, x.of(infinity), a.mulAdd(a, b.times(b)).op(ir.Sqrt).to(ir.F32))
}
