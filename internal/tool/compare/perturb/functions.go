package perturb

import (
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// resultULPs has each function's error bound in units in the last place (ULPs), from the section "Relative Error as
// ULPs" of the OpenCL C specification. That gives none for lgamma, which gets the bound of tgamma here.
var resultULPs = sync.OnceValue(func() map[string]float64 {
	table := map[string]float64{}
	for ulps, names := range map[float64]string{
		2:  "cbrt log1p rsqrt degrees radians read_imagef read_imageh",
		3:  "exp exp2 exp10 expm1 log log2 log10 sqrt",
		4:  "acos acosh asin asinh cos cosh cospi hypot sin sincos sinh sinpi",
		5:  "acospi asinpi atan atanh atanpi tan tanh",
		6:  "atan2 atan2pi tanpi",
		16: "erf erfc pow pown powr rootn tgamma lgamma lgamma_r",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = ulps
		}
	}
	return table
})

// approximateULPs is the bound of the half_ functions. The native_ ones have no bound, and get the same one here.
const approximateULPs = 8192

// A function describes the built-in function that a call calls.
type function struct {
	name        string // without the prefix native_, half_ or fast_
	approximate bool   // whether it had one of those prefixes
	halves      bool   // whether it takes or returns halves
	unsigned    bool   // whether its first parameter is unsigned
}

// function describes the callee of a call. The name is empty if that is one of the program's own functions.
func (p *pass) function(call *ir.Value) (f function) {
	callee := call.Aux.(*ir.Function)
	if len(callee.Blocks) > 0 {
		return f
	}
	name, params, _ := strings.Cut(demangle.Filter(callee.Name), "(")
	f = function{
		name:     name,
		halves:   strings.HasPrefix(params, "half") || name == "read_imageh",
		unsigned: strings.HasPrefix(params, "unsigned"),
	}
	for _, prefix := range []string{"native_", "half_", "fast_"} {
		if rest, found := strings.CutPrefix(name, prefix); found {
			f.name = rest
			f.approximate = true
		}
	}
	return f
}

// isFormula reports whether the function is defined by a formula, which an implementation may evaluate in any way.
// Terms of the formula may cancel, so its error can be large relative to its result.
func (f function) isFormula() bool {
	switch f.name {
	case "mad", "mix", "smoothstep", "dot", "cross", "length", "distance", "normalize":
		return true
	}
	accumulates := strings.HasSuffix(f.name, "_add") || strings.HasSuffix(f.name, "_mul")
	return accumulates && strings.Contains(f.name, "_group_")
}

// call perturbs the arguments of a function whose error is not bounded relative to its result.
func (p *pass) call(v *ir.Value) *ir.Value {
	f := p.function(v)
	s := errorBound{systematic: true}
	switch reads := strings.HasPrefix(f.name, "read_image"); {
	case f.name == "":
		return v
	case reads && p.LinearFilter: // hardware keeps only eight bits of the filter's weights
		s.ulps = 2
		s.absolute = 0x1p-8
	case reads && p.NormalisedCoordinates, f.isFormula(), f.approximate:
		s.ulps = 2
	}
	for i, arg := range v.Args {
		v.Args[i] = p.flush(p.perturbAny(f, arg, s))
	}
	if last := len(v.Args) - 1; f.name == "sincos" && !f.halves {
		// sincos returns its cosines through a pointer, so they are perturbed in memory after the call.
		p.Append(v)
		extent := ir.Extent{Align: 1, Space: ir.Generic}
		cosines := emit.LoadLanes(p.Builder, v.Args[last], extent, v.Args[0].Type, last)
		for i, cosine := range cosines {
			cosines[i] = p.perturb(cosine, p.boundOf(f, cosine.Type))
		}
		emit.StoreLanes(p.Builder, v.Args[last], extent, cosines...)
	}
	return v
}

// result perturbs one lane of a function's result.
func (p *pass) result(v *ir.Value) *ir.Value {
	call := v.Args[0]
	f := p.function(call)
	if f.name == "" {
		return v
	}
	lane := p.EmitInt(ir.Extract, v.Type, v.Int, call)
	lane = p.varyUndefined(f, call, lane)
	lane = p.perturbAny(f, lane, p.boundOf(f, v.Type))
	if lane.Type.IsFloat() {
		return p.varySpecialValues(lane)
	}
	return lane
}

// boundOf returns the bound on the error of a function's result of type t.
func (p *pass) boundOf(f function, t ir.Type) errorBound {
	s := errorBound{ulps: resultULPs()[f.name], systematic: true}
	relaxed := p.Reassociate && t == ir.F32 && s.ulps > 0 && !strings.Contains(f.name, "sqrt")
	switch {
	case f.approximate || relaxed:
		s.ulps = approximateULPs
		if strings.Contains(f.name, "sin") || strings.Contains(f.name, "cos") || strings.Contains(f.name, "tan") {
			s.absolute = 0x1p-11
		} else if strings.HasPrefix(f.name, "log") || f.name == "expm1" {
			s.absolute = 0x1p-21
		}
	case f.name == "sqrt" && t == ir.F64 && !p.Reassociate:
		s.ulps = 0
	case strings.HasPrefix(f.name, "lgamma"): // near its zeros, no relative bound holds
		s.absolute = s.ulps * limits[max(t, ir.F32)].ulp
	case strings.HasPrefix(f.name, "read_image") && s.ulps > 0 && p.LinearFilter:
		s.ulps = 0x1p-8 / limits[ir.F32].ulp
	case f.isFormula():
		s.ulps = 2
	}
	return s
}

// perturbAny is perturb for an operand or a result of a function. That may be a half, or an integer, which is left
// alone.
func (p *pass) perturbAny(f function, x *ir.Value, s errorBound) *ir.Value {
	switch {
	case s.ulps == 0:
		return x
	case x.Type.IsFloat():
		return p.perturb(x, s)
	case x.Type == ir.I16 && f.halves:
		s.ulps = min(s.ulps, 4) * halfULP
		return emit.ConvertReal(p.Builder, p.perturb(emit.Widen(p.Builder, x, ir.F32), s), ir.I16)
	}
	return x
}
