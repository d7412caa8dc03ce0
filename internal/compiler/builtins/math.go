package builtins

import (
	"strings"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// libraryFunctions lists the functions whose bodies Define supplies. The key is their shape, as in a rule.
var libraryFunctions = map[string]string{
	"r": `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 expm1
		ilogb lgamma log log2 log10 log1p logb rsqrt sin sinh sinpi tan tanh tanpi tgamma`,
	"rr":  "atan2 atan2pi fmod hypot pow powr remainder",
	"ri":  "ldexp pown rootn",
	"rp":  "frexp lgamma_r sincos",
	"rrp": "remquo",
}

// approximate is the prefix for calls that a GPU would answer quickly and roughly. The name keeps that fact for the
// tools, but Define gives such a call the exact function.
const approximate = "native_"

// mathRules returns the rules for what the specification calls the math functions.
func mathRules() map[string]rule {
	table := map[string]rule{
		"ceil": lanewise("r", operation(ir.Ceil)), "floor": lanewise("r", operation(ir.Floor)),
		"rint": lanewise("r", operation(ir.Rint)), "trunc": lanewise("r", operation(ir.FTrunc)),
		"fabs": lanewise("r", operation(ir.FAbs)), "sqrt": lanewise("r", operation(ir.Sqrt)),
		"fmin": lanewise("rr", operation(ir.FMin)), "fmax": lanewise("rr", operation(ir.FMax)),
		"fma": lanewise("rrr", operation(ir.FMA)), "mad": lanewise("rrr", operation(ir.FMA)),

		"round":     lanewise("r", func(c *call, x scalars) *ir.Value { return emit.Round(c.b, x[0]) }),
		"copysign":  lanewiseRaw("rr", func(c *call, x scalars) *ir.Value { return emit.CopySign(c.b, x[0], x[1]) }),
		"fdim":      lanewise("rr", positiveDifference),
		"maxmag":    lanewise("rr", byMagnitude(ir.FMax)),
		"minmag":    lanewise("rr", byMagnitude(ir.FMin)),
		"nan":       lanewiseRaw("i", quietNaN),
		"nextafter": lanewiseRaw("rr", nextAfter),
		"fract":     withPointerResult("rp", fract),
		"modf":      withPointerResult("rp", modf),
	}
	for shape, names := range libraryFunctions {
		for name := range strings.FieldsSeq(names) {
			table[name] = lanewise(shape, opaque(name))
			if strings.HasSuffix(shape, "p") {
				table[name] = withPointerResult(shape, func(c *call, x scalars) (result, stored *ir.Value) {
					results := c.callScalar(name, x)
					return results[0], results[1]
				})
			}
		}
	}
	// The half_ and native_ functions may be less accurate than the ordinary ones. Here they give the same results.
	for _, prefix := range []string{"half_", "native_"} {
		for name := range strings.FieldsSeq("cos exp exp2 exp10 log log2 log10 powr rsqrt sin sqrt tan") {
			table[prefix+name] = table[name]
			if name != "sqrt" {
				table[prefix+name] = lanewise(table[name].shape, opaque(approximate+name))
			}
		}
		table[prefix+"divide"] = lanewise("rr", operation(ir.FDiv))
		table[prefix+"recip"] = lanewise("r", reciprocal)
	}
	return table
}

func reciprocal(c *call, x scalars) *ir.Value { return c.b.Op(ir.FDiv, c.constant(x[0], 1), x[0]) }

func positiveDifference(c *call, x scalars) *ir.Value {
	return c.b.Select(c.b.Op(ir.FLe, x[0], x[1]), c.constant(x[0], 0), c.b.Op(ir.FSub, x[0], x[1]))
}

// byMagnitude returns the formula for minmag if pick is FMin, and for maxmag if it is FMax. It chooses the argument
// with the lesser or the greater magnitude, and applies pick to arguments of equal magnitude.
func byMagnitude(pick ir.Op) formula {
	return func(c *call, x scalars) *ir.Value {
		b := c.b
		first, second := b.Op(ir.FAbs, x[0]), b.Op(ir.FAbs, x[1])
		if pick == ir.FMax {
			first, second = second, first
		}
		firstWins, secondWins := b.Op(ir.FLt, first, second), b.Op(ir.FLt, second, first)
		return b.Select(firstWins, x[0], b.Select(secondWins, x[1], b.Op(pick, x[0], x[1])))
	}
}

var quietNaNs = map[ir.Type]uint64{ir.I16: 0x7e00, ir.I32: 0x7fc0_0000, ir.I64: 0x7ff8 << 48}

func quietNaN(c *call, x scalars) *ir.Value {
	return c.b.Reinterpret(c.b.OpConst(ir.Or, x[0], quietNaNs[x[0].Type]), c.results[0])
}

// nextAfter steps from x[0] towards x[1] by adding 1 to its bits or subtracting 1. Zero, equal arguments and NaNs
// are special cases.
func nextAfter(c *call, x scalars) *ir.Value {
	b, t := c.b, x[0].Type
	from, to := emit.Widen(b, x[0], max(t, ir.F32)), emit.Widen(b, x[1], max(t, ir.F32))
	bits, target := emit.Bits(b, x[0]), emit.Bits(b, x[1])
	outwards := b.Op(ir.Xor, b.Op(ir.FLt, from, to), emit.IsNegative(b, bits))
	next := b.Select(outwards, b.OpConst(ir.Add, bits, 1), b.OpConst(ir.Sub, bits, 1))
	next = b.Select(b.Op(ir.FEq, from, c.constant(from, 0)), emit.CopySign(b, b.Const(bits.Type, 1), target), next)
	next = b.Select(b.Op(ir.FEq, from, to), target, next)
	return b.Reinterpret(b.Select(b.Op(ir.FUnordered, from, to), b.Const(bits.Type, quietNaNs[bits.Type]), next), t)
}

// finite returns x, or a zero of its sign for an infinity.
func (c *call) finite(x *ir.Value) *ir.Value {
	return c.b.Select(emit.IsInfinite(c.b, x), emit.CopySign(c.b, c.constant(x, 0), x), x)
}

var greatestBelowOne = map[ir.Type]float64{ir.I16: 1 - 0x1p-11, ir.F32: 1 - 0x1p-24, ir.F64: 1 - 0x1p-53}

func fract(c *call, x scalars) (fraction, whole *ir.Value) {
	b, finite := c.b, c.finite(x[0])
	fraction = b.Op(ir.FSub, finite, b.Op(ir.Floor, finite))
	limit := c.constant(finite, greatestBelowOne[c.results[0]])
	fraction = b.Select(b.Op(ir.FLt, limit, fraction), limit, fraction)
	return b.Select(b.Op(ir.FEq, finite, c.constant(finite, 0)), finite, fraction), b.Op(ir.Floor, x[0])
}

func modf(c *call, x scalars) (fraction, whole *ir.Value) {
	b, finite := c.b, c.finite(x[0])
	return emit.CopySign(b, b.Op(ir.FSub, finite, b.Op(ir.FTrunc, finite)), x[0]), b.Op(ir.FTrunc, x[0])
}
