package builtins

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// imageRules returns the rules for the functions that query, read and write images.
func imageRules() map[string]rule {
	query := func(answer func(p *imageCall) scalars) rule {
		return rule{"m", func(c *call) scalars { return answer(c.openImage()) }}
	}
	field := func(offset uint64) rule {
		return query(func(p *imageCall) scalars { return scalars{p.field(offset, ir.I32)} })
	}
	table := map[string]rule{
		"get_image_width":             field(image.SizeOffset),
		"get_image_height":            field(image.SizeOffset + 4),
		"get_image_depth":             field(image.SizeOffset + 8),
		"get_image_channel_order":     field(image.OrderOffset),
		"get_image_channel_data_type": field(image.TypeOffset),
		"get_image_dim": query(func(p *imageCall) scalars {
			return slices.Concat(p.sizes[:p.kind.Dimensions()], zeroWords(p.b))[:len(p.results)]
		}),
		"get_image_array_size": query(func(p *imageCall) scalars {
			return scalars{p.b.Resize(p.sizes[len(p.sizes)-1], p.results[0], ir.ZExt)}
		}),
		"__translate_sampler_initializer": {"i", func(c *call) scalars {
			return scalars{c.b.Reinterpret(c.b.Emit(ir.ZExt, ir.I64, c.args[0][0]), c.results[0])}
		}},
	}
	reals := []image.Class{image.SignedNormalised, image.UnsignedNormalised, image.Real}
	classesBySuffix := map[string][]image.Class{
		"f": reals, "h": reals, "i": {image.SignedInteger}, "ui": {image.UnsignedInteger},
	}
	for suffix, classes := range classesBySuffix {
		table["read_image"+suffix] = rule{"mi min", func(c *call) scalars { return c.openImageAs(classes).read() }}
		table["write_image"+suffix] = rule{"min", func(c *call) scalars { return c.openImageAs(classes).write() }}
	}
	return table
}

// An imageCall is a call whose first argument is an image.
type imageCall struct {
	*call
	kind                image.Kind
	pixels, description *ir.Value // pointers to the image's data, and to its sizes and format
	sizes               scalars   // the limit of each coordinate, including the layer of an array
}

func (c *call) openImage() *imageCall {
	p := &imageCall{call: c, kind: c.params[0].image}
	p.pixels, p.description = emit.OpenImage(c.b, c.args[0][0])
	for i := 0; i < p.kind.Dimensions() || i == p.kind.Dimensions() && p.kind.IsArray(); i++ {
		p.sizes = append(p.sizes, p.field(image.SizeOffset+4*uint64(i), ir.I32))
	}
	return p
}

// openImageAs is openImage for a function that works only on channels of certain classes, such as read_imagei. It
// emits a notice for an image with other channels.
func (c *call) openImageAs(classes []image.Class) *imageCall {
	b, p := c.b, c.openImage()
	typ := p.field(image.TypeOffset, ir.I32)
	wrong := b.Func.Bool(true)
	for _, channel := range image.Channels {
		if slices.Contains(classes, channel.Class) {
			wrong = b.Op(ir.And, wrong, b.OpConst(ir.Ne, typ, uint64(channel.Type)))
		}
	}
	ImageFormatTopic.WithText(c.name).Emit(b, wrong, emit.Bits(b, p.pixels))
	return p
}

// field loads a field of the image's description.
func (p *imageCall) field(offset uint64, t ir.Type) *ir.Value {
	extent := ir.Extent{Align: t.Size(), Space: ir.Constant}
	return emit.LoadLanes(p.b, p.b.Offset(p.description, offset), extent, t, 1)[0]
}

func (p *imageCall) contains(at scalars) *ir.Value {
	inside := p.b.Op(ir.ULt, at[0], p.sizes[0])
	for i := 1; i < len(at); i++ {
		inside = p.b.Op(ir.And, inside, p.b.Op(ir.ULt, at[i], p.sizes[i]))
	}
	return inside
}

func (p *imageCall) reportOutside(condition *ir.Value, mode ir.Mode, at scalars) {
	notice := ImageTopic.WithExtent(ir.Extent{Mode: mode, Space: ir.Global})
	notice.Emit(p.b, condition, slices.Concat(scalars{emit.Bits(p.b, p.pixels)}, at, p.sizes)...)
}

var pixelExtent = ir.Extent{Align: 1, Space: ir.Global}

// withPixel emits a switch on the size of the image's pixels. For each size, body gets a pointer to the pixel at
// some coordinates, and the type and the number of the integers that cover it.
func (p *imageCall) withPixel(at scalars, body func(pixel *ir.Value, lane ir.Type, lanes int) scalars) scalars {
	b := p.b
	row := p.pixels
	size := p.field(image.PixelSizeOffset, ir.I32)
	for i, index := range at[1:] {
		pitch := p.field(image.PitchOffset+8*uint64(i), ir.I64)
		row = b.Emit(ir.PtrAdd, ir.Ptr, row, b.Op(ir.Mul, b.Emit(ir.SExt, ir.I64, index), pitch))
	}
	column := b.Emit(ir.SExt, ir.I64, at[0])
	hasSize := func(n uint64) *ir.Value { return b.OpConst(ir.Eq, size, n) }
	return emit.Switch(b, []uint64{4, 16, 1, 2, 8}, hasSize, func(n uint64) scalars {
		lane := ir.IntType(8 * uint(min(n, 4)))
		return body(emit.Element(b, row, column, n), lane, int(n/lane.Size()))
	})
}

// fetch returns the bits of the four components of a pixel's colour. Where wanted is false it reads no memory and
// returns the border colour, which is the colour of a pixel whose bytes are all zero.
func (p *imageCall) fetch(wanted *ir.Value, at scalars) scalars {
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

// An axis says where a coordinate lies along one dimension. It has the index of the nearest pixel and, for a
// floating-point coordinate, those of the two pixels that linear filtering mixes and the weight of the upper one.
type axis struct{ nearest, lower, upper, weight *ir.Value }

func (p *imageCall) locate(sampler, coordinate *ir.Value, i int) axis {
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

// read emits read_imagef and its relatives. A call without a sampler reads the nearest pixel and does no
// addressing.
func (p *imageCall) read() scalars {
	b := p.b
	sampler := p.b.Const(ir.I64, uint64(image.AddressNone|image.FilterNearest))
	if len(p.args) == 3 {
		sampler = emit.Bits(b, p.args[1][0])
		p.checkSampler(sampler, !p.params[2].isReal)
	}
	axes, at := make([]axis, len(p.sizes)), make(scalars, len(p.sizes))
	for i := range axes {
		axes[i] = p.locate(sampler, p.args[len(p.args)-1][i], i)
		at[i] = axes[i].nearest
	}
	inside := p.contains(at)
	unaddressed := samplerHas(b, sampler, image.AddressMask, image.AddressNone)
	p.reportOutside(b.Op(ir.And, unaddressed, b.Not(inside)), ir.Reads, at)

	linear := b.Func.Bool(false)
	if axes[0].weight != nil && p.results[0] != ir.I32 {
		linear = samplerHas(b, sampler, image.FilterLinear, image.FilterLinear)
	}
	colour := emit.Either(b, linear,
		func() scalars { return p.interpolate(axes) },
		func() scalars { return p.fetch(inside, at) })
	if p.results[0] == ir.I32 {
		return colour
	}
	return each(colour[:len(p.results)], func(bits *ir.Value) *ir.Value {
		return p.narrow(b.Reinterpret(bits, ir.F32), p.results[0])
	})
}

// interpolate does linear filtering: it returns the weighted sum of the 2, 4 or 8 pixels around a point. It does
// not read a pixel whose weight is zero, because a correct program may have left that pixel unwritten.
func (p *imageCall) interpolate(axes []axis) scalars {
	b := p.b
	sums, totals := make(scalars, 4), make(scalars, 4) // before and after one corner is added
	zero, one := emit.Real(b, ir.F32, 0), emit.Real(b, ir.F32, 1)
	b.Repeat(1<<p.kind.Dimensions(), func(corner *ir.Value) {
		for i := range sums {
			sums[i] = b.Phi(ir.F32, zero)
		}
		weight := one
		at := make(scalars, len(axes))
		for i, a := range axes {
			at[i] = a.nearest
			if a.weight != nil {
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

// write emits write_imagef and its relatives. A write outside the image is reported and dropped.
func (p *imageCall) write() scalars {
	b := p.b
	at := p.args[1][:len(p.sizes)]
	order := p.field(image.OrderOffset, ir.I32)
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
		format := scalars{order, p.field(image.TypeOffset, ir.I32)}
		words := p.callHelper(encodePixel, fourWords, slices.Concat(format, colour)...)
		return p.withPixel(at, func(pixel *ir.Value, lane ir.Type, lanes int) scalars {
			stored := each(words[:lanes], func(w *ir.Value) *ir.Value { return b.Resize(w, lane, ir.ZExt) })
			emit.StoreLanes(b, pixel, pixelExtent, stored...)
			return nil
		})
	})
}
