// Package elementary emits the common mathematical functions as straight-line code.
//
// The engines run many work-items at once in vectors, so a function is fast if it has neither branches nor tables.
// Each function here works in three steps. It reduces its argument to a small interval by some identity, such as
// e^x = 2^n * e^(x - n ln 2). It evaluates a polynomial that approximates the function on that interval. And it
// selects the results for special arguments, such as zeros, infinities and NaNs.
//
// The polynomials interpolate at Chebyshev nodes, which comes close to the best possible fit. The comment on each
// gives the function and the interval. The code is written with the IR's builder and not in OpenCL C, so that a
// first build waits for neither Clang nor libclc.
package elementary

import "clinic/internal/compiler/ir"

// A Body emits a function of the given arguments, and returns its results.
type Body func(b *ir.Builder, args []*ir.Value) []*ir.Value

// ofBothTypes has the functions that this package provides for floats and doubles.
var ofBothTypes = map[string]Body{
	"exp": unary(exp), "exp2": unary(exp2), "exp10": unary(exp10), "expm1": unary(expm1),
	"sinh": unary(sinh), "cosh": unary(cosh), "tanh": unary(tanh),
	"log": unary(log), "log2": unary(log2), "log10": unary(log10), "log1p": unary(log1p), "ldexp": binary(ldexp),
	"sinpi": unary(circular(sincospi).sin),
	"cospi": unary(circular(sincospi).cos),
	"tanpi": unary(circular(sincospi).tan),
	"asin":  unary(asin), "acos": unary(acos), "atan": unary(atan), "atan2": binary(atan2),
	"atanpi": unary(func(x number) number { return inHalfTurns(atan(x)) }),
	"rsqrt":  unary(func(x number) number { return x.of(1).over(x.op(ir.Sqrt)) }),
}

// ofFloats has the functions that this package provides only for floats.
var ofFloats = map[string]Body{
	"pow": binary(pow), "pown": binary(pow), "powr": binary(powr), "rootn": binary(rootn),
	"cbrt": unary(cbrt), "hypot": binary(hypot),
	"erf": unary(erf), "erfc": unary(erfc),
	"sin": unary(circular(sincos).sin), "cos": unary(circular(sincos).cos), "tan": unary(circular(sincos).tan),
	"sincos": func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		sine, cosine := sincos(number{b, args[0]})
		return []*ir.Value{sine.v, cosine.v}
	},
}

// Find returns the scalar overload of a function whose first argument has the type t, or nil.
func Find(name string, t ir.Type) Body {
	if body, ok := ofFloats[name]; ok && t == ir.F32 {
		return body
	}
	return ofBothTypes[name]
}

func unary(f func(x number) number) Body {
	return func(b *ir.Builder, args []*ir.Value) []*ir.Value { return []*ir.Value{f(number{b, args[0]}).v} }
}

func binary(f func(x, y number) number) Body {
	return func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{f(number{b, args[0]}, number{b, args[1]}).v}
	}
}
