package builtins

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

func imageRules() map[string]rule {
	query := func(ask func(p *picture) scalars) rule {
		return rule{"m", func(c *call) scalars { return ask(c.open()) }}
	}
	field := func(offset uint64) rule {
		return query(func(p *picture) scalars { return scalars{p.field(offset, ir.I32)} })
	}
	table := map[string]rule{
		"get_image_width":             field(image.SizeOffset),
		"get_image_height":            field(image.SizeOffset + 4),
		"get_image_depth":             field(image.SizeOffset + 8),
		"get_image_channel_order":     field(image.OrderOffset),
		"get_image_channel_data_type": field(image.TypeOffset),
		"get_image_dim": query(func(p *picture) scalars {
			return slices.Concat(p.sizes[:p.kind.Dimensions()], zeroWords(p.b))[:len(p.results)]
		}),
		"get_image_array_size": query(func(p *picture) scalars {
			return scalars{p.b.Resize(p.sizes[len(p.sizes)-1], p.results[0], ir.ZExt)}
		}),
		"__translate_sampler_initializer": {"i", func(c *call) scalars {
			return scalars{c.b.Reinterpret(c.b.Emit(ir.ZExt, ir.I64, c.args[0][0]), c.results[0])}
		}},
	}
	reals := []image.Class{image.SignedNormalised, image.UnsignedNormalised, image.Real}
	for suffix, classes := range map[string][]image.Class{"f": reals, "h": reals, "i": {image.SignedInteger}, "ui": {image.UnsignedInteger}} {
		table["read_image"+suffix] = rule{"mi min", func(c *call) scalars { return c.openAs(classes).read() }}
		table["write_image"+suffix] = rule{"min", func(c *call) scalars { return c.openAs(classes).write() }}
	}
	return table
}

// A picture is the image that a call has as its first argument.
type picture struct {
	*call
	kind                image.Kind
	pixels, description *ir.Value
	sizes               scalars // for each coordinate, the layer's too
}

func (c *call) open() *picture {
	p := &picture{call: c, kind: c.params[0].image}
	p.pixels, p.description = emit.OpenImage(c.b, c.args[0][0])
	for i := 0; i < p.kind.Dimensions() || i == p.kind.Dimensions() && p.kind.IsArray(); i++ {
		p.sizes = append(p.sizes, p.field(image.SizeOffset+4*uint64(i), ir.I32))
	}
	return p
}

// openAs is open for a function that is only for channels of some classes.
func (c *call) openAs(classes []image.Class) *picture {
	b, p := c.b, c.open()
	typ, wrong := p.field(image.TypeOffset, ir.I32), b.Func.Bool(true)
	for _, channel := range image.Channels {
		if slices.Contains(classes, channel.Class) {
			wrong = b.Op(ir.And, wrong, b.OpConst(ir.Ne, typ, uint64(channel.Type)))
		}
	}
	ImageFormatTopic.WithText(c.name).Emit(b, wrong, emit.Bits(b, p.pixels))
	return p
}

func (p *picture) field(offset uint64, t ir.Type) *ir.Value {
	return emit.LoadLanes(p.b, p.b.Offset(p.description, offset), ir.Extent{Align: t.Size(), Space: ir.Constant}, t, 1)[0]
}

func (p *picture) contains(at scalars) *ir.Value {
	inside := p.b.Op(ir.ULt, at[0], p.sizes[0])
	for i := 1; i < len(at); i++ {
		inside = p.b.Op(ir.And, inside, p.b.Op(ir.ULt, at[i], p.sizes[i]))
	}
	return inside
}

func (p *picture) reportOutside(condition *ir.Value, mode ir.Mode, at scalars) {
	notice := ImageTopic.WithExtent(ir.Extent{Mode: mode, Space: ir.Global})
	notice.Emit(p.b, condition, slices.Concat(scalars{emit.Bits(p.b, p.pixels)}, at, p.sizes)...)
}

var pixelExtent = ir.Extent{Align: 1, Space: ir.Global}

// withPixel emits body for each size that a pixel may have, which it gives as a number of lanes of a type.
func (p *picture) withPixel(at scalars, body func(pixel *ir.Value, lane ir.Type, lanes int) scalars) scalars {
	b, row, size := p.b, p.pixels, p.field(image.PixelSizeOffset, ir.I32)
	for i, index := range at[1:] {
		pitch := p.field(image.PitchOffset+8*uint64(i), ir.I64)
		row = b.Emit(ir.PtrAdd, ir.Ptr, row, b.Op(ir.Mul, b.Emit(ir.SExt, ir.I64, index), pitch))
	}
	column := b.Emit(ir.SExt, ir.I64, at[0])
	return emit.Switch(b, []uint64{4, 16, 1, 2, 8}, func(n uint64) *ir.Value { return b.OpConst(ir.Eq, size, n) }, func(n uint64) scalars {
		lane := ir.IntType(8 * uint(min(n, 4)))
		return body(emit.Element(b, row, column, n), lane, int(n/lane.Size()))
	})
}

// fetch returns the bits of a pixel's colour. Unless it is wanted, that is the border's, which is what a pixel of zeros has.
func (p *picture) fetch(wanted *ir.Value, at scalars) scalars {
	b := p.b
	words := b.If(wanted, func() scalars {
		return p.withPixel(at, func(pixel *ir.Value, lane ir.Type, lanes int) scalars {
			return slices.Concat(each(emit.LoadLanes(b, pixel, pixelExtent, lane, lanes), p.asInt), zeroWords(b))[:4]
		})
	}, zeroWords(b)...)
	one := b.Const(ir.I32, 1)
	if p.results[0] != ir.I32 {
		one = b.Const(ir.I32, emit.Real(b, ir.F32, 1).Int)
	}
	format := scalars{p.field(image.OrderOffset, ir.I32), p.field(image.TypeOffset, ir.I32), one}
	return p.callHelper(decodePixel, fourWords, slices.Concat(format, words)...)
}

// An axis is where a coordinate lies among the pixels.
type axis struct{ nearest, lower, upper, weight *ir.Value }

func (p *picture) locate(sampler, coordinate *ir.Value, i int) axis {
	b, size := p.b, p.sizes[i]
	switch isLayer := i == p.kind.Dimensions(); {
	case isLayer && coordinate.Type == ir.F32:
		toInt := prototype{"convert_int_sat_rte", []parameter{{element: floatElement, lanes: 1}}}
		coordinate = p.callPure(b, toInt, []ir.Type{ir.I32}, scalars{coordinate})[0]
		fallthrough
	case isLayer:
		return axis{nearest: clampIndex(b, coordinate, size)}
	case coordinate.Type == ir.F32:
		found := p.callHelper(locatePixel, []ir.Type{ir.I32, ir.I32, ir.I32, ir.F32}, sampler, coordinate, size)
		return axis{found[0], found[1], found[2], found[3]}
	default:
		return axis{nearest: address(b, sampler, coordinate, size)}
	}
}

func (p *picture) read() scalars {
	b, sampler := p.b, p.b.Const(ir.I64, uint64(image.AddressNone|image.FilterNearest))
	if len(p.args) == 3 {
		sampler = emit.Bits(b, p.args[1][0])
	}
	axes, at := make([]axis, len(p.sizes)), make(scalars, len(p.sizes))
	for i := range axes {
		axes[i] = p.locate(sampler, p.args[len(p.args)-1][i], i)
		at[i] = axes[i].nearest
	}
	inside := p.contains(at)
	p.reportOutside(b.Op(ir.And, samplerHas(b, sampler, image.AddressMask, image.AddressNone), b.Not(inside)), ir.Reads, at)

	linear := b.Func.Bool(false)
	if axes[0].weight != nil && p.results[0] != ir.I32 {
		linear = samplerHas(b, sampler, image.FilterLinear, image.FilterLinear)
	}
	colour := emit.Either(b, linear, func() scalars { return p.interpolate(axes) }, func() scalars { return p.fetch(inside, at) })
	if p.results[0] == ir.I32 {
		return colour
	}
	return each(colour[:len(p.results)], func(bits *ir.Value) *ir.Value { return p.narrow(b.Reinterpret(bits, ir.F32), p.results[0]) })
}

// interpolate sums the corners around a point. It does not touch one without weight, which may well be unwritten.
func (p *picture) interpolate(axes []axis) scalars {
	b, sums, totals := p.b, make(scalars, 4), make(scalars, 4)
	zero, one := emit.Real(b, ir.F32, 0), emit.Real(b, ir.F32, 1)
	b.Repeat(1<<p.kind.Dimensions(), func(corner *ir.Value) {
		for i := range sums {
			sums[i] = b.Phi(ir.F32, zero)
		}
		weight, at := one, make(scalars, len(axes))
		for i, a := range axes {
			if at[i] = a.nearest; a.weight != nil {
				upper := b.OpConst(ir.Ne, b.OpConst(ir.And, corner, 1<<i), 0)
				at[i] = b.Select(upper, a.upper, a.lower)
				weight = b.Op(ir.FMul, weight, b.Select(upper, a.weight, b.Op(ir.FSub, one, a.weight)))
			}
		}
		for i, bits := range p.fetch(b.Op(ir.And, p.contains(at), b.Op(ir.FLt, zero, weight)), at) {
			totals[i] = b.Op(ir.FMA, b.Reinterpret(bits, ir.F32), weight, sums[i])
			sums[i].Args = append(sums[i].Args, totals[i])
		}
	})
	return each(totals, func(x *ir.Value) *ir.Value { return emit.Bits(b, x) })
}

func (p *picture) write() scalars {
	b, at, order := p.b, p.args[1][:len(p.sizes)], p.field(image.OrderOffset, ir.I32)
	// A component that the image has no channel for need not be initialised.
	kept := byOrder(b, order, len(p.args[2]), func(l image.Layout, component int) *ir.Value {
		return b.Func.Bool(l.Sources[component] >= 0 && l.Component(l.Sources[component]) == component)
	})
	colour := zeroWords(b)
	for i, x := range p.args[2] {
		if p.params[2].isReal {
			x = emit.Widen(b, x, ir.F32)
		}
		colour[i] = b.Select(kept[i], emit.Bits(b, x), colour[i])
	}
	inside := p.contains(at)
	p.reportOutside(b.Not(inside), ir.Writes, at)
	return b.If(inside, func() scalars {
		words := p.callHelper(encodePixel, fourWords, slices.Concat(scalars{order, p.field(image.TypeOffset, ir.I32)}, colour)...)
		return p.withPixel(at, func(pixel *ir.Value, lane ir.Type, lanes int) scalars {
			emit.StoreLanes(b, pixel, pixelExtent, each(words[:lanes], func(w *ir.Value) *ir.Value { return b.Resize(w, lane, ir.ZExt) })...)
			return nil
		})
	})
}
