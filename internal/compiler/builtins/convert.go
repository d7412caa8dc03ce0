package builtins

import (
	"math"
	"regexp"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// A rounding is the suffix that names a rounding mode, or empty for the default.
type rounding string

const (
	toNearest  rounding = "_rte"
	toPositive rounding = "_rtp"
	toNegative rounding = "_rtn"
)

func (r rounding) isDirected() bool { return r != "" && r != toNearest }

// A conversion holds the parts of a name such as convert_int4_sat_rte.
type conversion struct {
	scalarName string // the name without the number of lanes
	to         element
	saturate   bool
	rounding   rounding
}

var conversionName = regexp.MustCompile(`^convert_([a-z]+)(?:2|3|4|8|16)?(_sat)?(_rt[eznp])?$`)

func parseConversion(name string) (conversion, bool) {
	parts := conversionName.FindStringSubmatch(name)
	if parts == nil {
		return conversion{}, false
	}
	to := elements[parts[1]]
	scalarName := "convert_" + parts[1] + parts[2] + parts[3]
	return conversion{scalarName, to, parts[2] != "", rounding(parts[3])}, to.code != ""
}

func (v conversion) rule() rule {
	return lanewiseRaw("n", func(c *call, x scalars) *ir.Value {
		from := c.params[0].element
		if from == halfElement {
			from = floatElement
			x[0] = emit.Widen(c.b, x[0], ir.F32)
		}
		// Saturation and directed rounding are implemented with conversions that may be out of range. They stay
		// calls until the checks are in place, so that the checks do not report those.
		if from.isReal && v.saturate || !from.isReal && v.to.isReal && v.rounding.isDirected() {
			p := prototype{v.scalarName, []parameter{{element: from, lanes: 1}}}
			return c.callPure(c.b, p, []ir.Type{v.to.typ}, x)[0]
		}
		return v.apply(c.b, x[0], from)
	})
}

var roundings = map[rounding]ir.Op{toNearest: ir.Rint, toPositive: ir.Ceil, toNegative: ir.Floor}

// apply emits the conversion of one scalar.
func (v conversion) apply(b *ir.Builder, x *ir.Value, from element) *ir.Value {
	switch {
	case from.isReal && v.to.isReal:
		return roundReal(b, x, v.to.typ, v.rounding)
	case from.isReal:
		if op, ok := roundings[v.rounding]; ok {
			x = b.Op(op, x)
		}
		return truncate(b, x, v.to)
	case v.to.isReal:
		return roundInteger(b, x, from, v.to.typ, v.rounding)
	case v.saturate:
		x = clampToRange(b, x, from, v.to)
	}
	return b.Resize(x, v.to.typ, emit.Extension(from.signed))
}

func truncate(b *ir.Builder, x *ir.Value, to element) *ir.Value {
	if to.signed {
		return b.Emit(ir.FToS, to.typ, x)
	}
	return b.Emit(ir.FToU, to.typ, x)
}

// greatest returns the greatest value of an integer type.
func (e element) greatest() uint64 {
	if e.signed {
		return e.typ.Mask() >> 1
	}
	return e.typ.Mask()
}

// clampToRange limits an integer to the values that both integer types can hold. It keeps the type from.
func clampToRange(b *ir.Builder, x *ir.Value, from, to element) *ir.Value {
	switch {
	case from.signed && !to.signed:
		x = b.OpConst(ir.SMax, x, 0)
	case from.signed && to.typ < from.typ:
		return b.OpConst(ir.SMin, b.OpConst(ir.SMax, x, ^to.greatest()), to.greatest())
	}
	if to.greatest() < from.greatest() {
		return b.OpConst(ir.UMin, x, to.greatest())
	}
	return x
}

// roundReal converts between floating-point types with a rounding mode. The type I16 stands for half. For a
// directed mode it rounds to nearest, converts back, and compares with x to see which way the rounding went.
func roundReal(b *ir.Builder, x *ir.Value, to ir.Type, mode rounding) *ir.Value {
	if !mode.isDirected() || to >= x.Type {
		return emit.ConvertReal(b, x, to)
	}
	// A finite number must not overflow on the way, or the check for infinities would report one that the result lacks.
	greatest := emit.Real(b, x.Type, map[ir.Type]float64{ir.I16: 65504, ir.F32: math.MaxFloat32}[to])
	magnitude := b.Op(ir.FAbs, x)
	overflows := b.All(b.Op(ir.FLt, greatest, magnitude), b.Op(ir.FLt, magnitude, emit.Real(b, x.Type, math.Inf(1))))
	nearest := emit.ConvertReal(b, b.Select(overflows, emit.CopySign(b, greatest, x), x), to)
	back := emit.Widen(b, nearest, x.Type)
	return correctRounding(b, nearest, b.Op(ir.FLt, x, back), b.Op(ir.FLt, back, x), mode)
}

// roundInteger converts an integer to a floating-point type, in the same way as roundReal.
func roundInteger(b *ir.Builder, x *ir.Value, from element, to ir.Type, mode rounding) *ir.Value {
	convert, less := ir.UToF, ir.ULt
	if from.signed {
		convert, less = ir.SToF, ir.SLt
	}
	nearest := b.Emit(convert, max(to, ir.F32), x)
	if mode.isDirected() {
		back := truncate(b, nearest, from)
		limit := emit.Real(b, nearest.Type, float64(from.greatest())+1)
		saturated := b.Op(ir.FLe, limit, nearest)
		nearest = correctRounding(b, nearest, b.Op(ir.Or, b.Op(less, x, back), saturated), b.Op(less, back, x), mode)
	}
	return roundReal(b, nearest, to, mode)
}

// correctRounding turns a number that was rounded to nearest into the one that a directed mode wants. tooHigh and
// tooLow say how it compares with the exact value. Adding 1 to a number's bits gives its neighbour away from zero.
func correctRounding(b *ir.Builder, nearest, tooHigh, tooLow *ir.Value, mode rounding) *ir.Value {
	bits, negative := emit.Bits(b, nearest), emit.IsNegative(b, nearest)
	outwards, inwards := b.OpConst(ir.Add, bits, 1), b.OpConst(ir.Sub, bits, 1)
	switch mode {
	case toPositive:
		bits = b.Select(tooLow, b.Select(negative, inwards, outwards), bits)
	case toNegative:
		bits = b.Select(tooHigh, b.Select(negative, outwards, inwards), bits)
	default:
		bits = b.Select(b.Select(negative, tooLow, tooHigh), inwards, bits)
	}
	return b.Reinterpret(bits, nearest.Type)
}
