package latitude

import (
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// resultULPs has the bounds of the OpenCL C specification's section "Relative Error as ULPs". It gives none for lgamma.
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

// approximateULPs is the bound of the half_ functions. The native_ ones have none, and are held to the same.
const approximateULPs = 8192

// A function is a built-in one.
type function struct {
	name        string // without native_, half_ or fast_
	approximate bool
	halves      bool // it takes or gives some
	unsigned    bool
}

func (p *pass) function(call *ir.Value) (f function) {
	callee := call.Aux.(*ir.Function)
	if len(callee.Blocks) > 0 {
		return f
	}
	name, params, _ := strings.Cut(demangle.Filter(callee.Name), "(")
	f = function{name: name, halves: strings.HasPrefix(params, "half") || name == "read_imageh", unsigned: strings.HasPrefix(params, "unsigned")}
	for _, prefix := range []string{"native_", "half_", "fast_"} {
		if rest, found := strings.CutPrefix(name, prefix); found {
			f.name, f.approximate = rest, true
		}
	}
	return f
}

// isFormula reports whether an implementation may compute the function from its operands in any way. Terms may cancel in it.
func (f function) isFormula() bool {
	switch f.name {
	case "mad", "mix", "smoothstep", "dot", "cross", "length", "distance", "normalize":
		return true
	}
	return strings.Contains(f.name, "_group_") && (strings.HasSuffix(f.name, "_add") || strings.HasSuffix(f.name, "_mul"))
}

// call gives errors to the arguments of a function whose own error is not relative to its result.
func (p *pass) call(v *ir.Value) *ir.Value {
	f, s := p.function(v), slack{systematic: true}
	switch reads := strings.HasPrefix(f.name, "read_image"); {
	case f.name == "":
		return v
	case reads && p.LinearFilter: // hardware has eight bits for the weights
		s.ulps, s.absolute = 2, 0x1p-8
	case reads && p.NormalisedCoordinates, f.isFormula(), f.approximate:
		s.ulps = 2
	}
	for i, arg := range v.Args {
		v.Args[i] = p.flush(p.loosen(f, arg, s))
	}
	if last := len(v.Args) - 1; f.name == "sincos" && !f.halves {
		p.Append(v)
		extent := ir.Extent{Align: 1, Space: ir.Generic}
		cosines := emit.LoadLanes(p.Builder, v.Args[last], extent, v.Args[0].Type, last)
		for i, cosine := range cosines {
			cosines[i] = p.nudge(cosine, p.slackOf(f, cosine.Type))
		}
		emit.StoreLanes(p.Builder, v.Args[last], extent, cosines...)
	}
	return v
}

// result gives its error to one lane of a function's result.
func (p *pass) result(v *ir.Value) *ir.Value {
	call := v.Args[0]
	f := p.function(call)
	if f.name == "" {
		return v
	}
	lane := p.EmitInt(ir.Extract, v.Type, v.Int, call)
	lane = p.corner(f, call, lane)
	if lane = p.loosen(f, lane, p.slackOf(f, v.Type)); lane.Type.IsFloat() {
		return p.abnormal(lane)
	}
	return lane
}

func (p *pass) slackOf(f function, t ir.Type) slack {
	s := slack{ulps: resultULPs()[f.name], systematic: true}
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
	case strings.HasPrefix(f.name, "lgamma"): // it has zeros
		s.absolute = s.ulps * limits[max(t, ir.F32)].ulp
	case strings.HasPrefix(f.name, "read_image") && s.ulps > 0 && p.LinearFilter:
		s.ulps = 0x1p-8 / limits[ir.F32].ulp
	case f.isFormula():
		s.ulps = 2
	}
	return s
}

// loosen is nudge for an operand or a result of a function, which may be a half or no floating-point number at all.
func (p *pass) loosen(f function, x *ir.Value, s slack) *ir.Value {
	switch {
	case s.ulps == 0:
		return x
	case x.Type.IsFloat():
		return p.nudge(x, s)
	case x.Type == ir.I16 && f.halves:
		s.ulps = min(s.ulps, 4) * halfULP
		return emit.ConvertReal(p.Builder, p.nudge(emit.Widen(p.Builder, x, ir.F32), s), ir.I16)
	}
	return x
}
