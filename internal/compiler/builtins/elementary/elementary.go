// Package elementary emits the common mathematical functions as straight-line code.
//
// Engines run many work-items at once, so a function is fast if it has neither branches nor
// tables. Each one here reduces its argument, evaluates a polynomial, and selects the special
// results. The polynomials interpolate at Chebyshev nodes, which is close to the best fit;
// the comment on each gives the function and the interval. They are written with the IR's
// builder, not in OpenCL C, so that a first build waits for neither Clang nor libclc.
package elementary

import "clinic/internal/compiler/ir"

// A Body emits a function of the given arguments, and returns its results.
type Body func(b *ir.Builder, args []*ir.Value) []*ir.Value

var ofBothTypes = map[string]Body{
	"exp": unary(exp), "exp2": unary(exp2), "exp10": unary(exp10), "expm1": unary(expm1),
	"sinh": unary(sinh), "cosh": unary(cosh), "tanh": unary(tanh),
	"log": unary(log), "log2": unary(log2), "log10": unary(log10), "log1p": unary(log1p), "ldexp": binary(ldexp),
	"sinpi": unary(circular(sincospi).sin), "cospi": unary(circular(sincospi).cos), "tanpi": unary(circular(sincospi).tan),
	"asin": unary(asin), "acos": unary(acos), "atan": unary(atan), "atan2": binary(atan2),
	"atanpi": unary(func(x number) number { return inHalfTurns(atan(x)) }),
	"rsqrt":  unary(func(x number) number { return x.of(1).over(x.op(ir.Sqrt)) }),
}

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
