package builtins

import (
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

// A conversion is what the name of a convert_ function says.
type conversion struct {
	scalarName string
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
	return conversion{"convert_" + parts[1] + parts[2] + parts[3], to, parts[2] != "", rounding(parts[3])}, to.code != ""
}

func (v conversion) rule() rule {
	return onBits("n", func(c *call, x scalars) *ir.Value {
		from := c.params[0].element
		if from == halfElement {
			from, x[0] = floatElement, emit.Widen(c.b, x[0], ir.F32)
		}
		// These convert numbers that are out of range on purpose, which the checks should not see.
		if from.isReal && v.saturate || !from.isReal && v.to.isReal && v.rounding.isDirected() {
			p := prototype{v.scalarName, []parameter{{element: from, lanes: 1}}}
			return c.callPure(c.b, p, []ir.Type{v.to.typ}, x)[0]
		}
		return v.apply(c.b, x[0], from)
	})
}

var roundings = map[rounding]ir.Op{toNearest: ir.Rint, toPositive: ir.Ceil, toNegative: ir.Floor}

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

// roundReal converts between floating-point types, of which I16 is half.
func roundReal(b *ir.Builder, x *ir.Value, to ir.Type, mode rounding) *ir.Value {
	nearest := emit.ConvertReal(b, x, to)
	if !mode.isDirected() || to >= x.Type {
		return nearest
	}
	back := emit.Widen(b, nearest, x.Type)
	return redirect(b, nearest, b.Op(ir.FLt, x, back), b.Op(ir.FLt, back, x), mode)
}

func roundInteger(b *ir.Builder, x *ir.Value, from element, to ir.Type, mode rounding) *ir.Value {
	convert, less := ir.UToF, ir.ULt
	if from.signed {
		convert, less = ir.SToF, ir.SLt
	}
	nearest := b.Emit(convert, max(to, ir.F32), x)
	if mode.isDirected() {
		back, limit := truncate(b, nearest, from), emit.Real(b, nearest.Type, float64(from.greatest())+1)
		saturated := b.Op(ir.FLe, limit, nearest)
		nearest = redirect(b, nearest, b.Op(ir.Or, b.Op(less, x, back), saturated), b.Op(less, back, x), mode)
	}
	return roundReal(b, nearest, to, mode)
}

// redirect steps from a number that was rounded to nearest to its neighbour, if that went the wrong way.
func redirect(b *ir.Builder, nearest, tooHigh, tooLow *ir.Value, mode rounding) *ir.Value {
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
