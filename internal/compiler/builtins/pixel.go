package builtins

import (
	"math"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// The arithmetic of the image functions is in three pure helper functions, so that it stays out of sight of the
// checks. They pass a pixel as four 32-bit words, of which a small pixel fills only the first bytes. They pass a
// colour as the bits of its four components.
const (
	// decodePixel takes the channel order, the channel type, the bits of the number 1 and a pixel. It returns a colour.
	decodePixel = "__decode_pixel"
	// encodePixel takes the channel order, the channel type and a colour. It returns a pixel.
	encodePixel = "__encode_pixel"
	// locatePixel takes a sampler, a coordinate and the image's size along it. It returns the fields of an axis.
	locatePixel = "__locate_pixel"
)

var imageHelpers = map[string]func(b *ir.Builder, x scalars) scalars{
	decodePixel: decode, encodePixel: encode, locatePixel: locate,
}

func (c *call) callHelper(name string, results []ir.Type, args ...*ir.Value) scalars {
	return c.callPure(c.b, prototype{name: name}, results, args)
}

var fourWords = []ir.Type{ir.I32, ir.I32, ir.I32, ir.I32}

func zeroWords(b *ir.Builder) scalars { return slices.Repeat(scalars{b.Const(ir.I32, 0)}, 4) }

// byType emits a switch on the image's channel type, with body for each type.
func byType(b *ir.Builder, typ *ir.Value, body func(image.Channel) scalars) scalars {
	hasType := func(c image.Channel) *ir.Value { return b.OpConst(ir.Eq, typ, uint64(c.Type)) }
	return emit.Switch(b, image.Channels, hasType, body)
}

// byOrder returns count values that depend on the image's channel order. pick gives value i for one layout, and the
// emitted code selects among them at run time.
func byOrder(b *ir.Builder, order *ir.Value, count int, pick func(l image.Layout, i int) *ir.Value) scalars {
	results := make(scalars, count)
	for i := range results {
		usual := pick(image.Layouts[0], i)
		results[i] = usual
		for _, layout := range image.Layouts[1:] {
			if picked := pick(layout, i); picked != usual {
				results[i] = b.Select(b.OpConst(ir.Eq, order, uint64(layout.Order)), picked, results[i])
			}
		}
	}
	return results
}

func decode(b *ir.Builder, x scalars) scalars {
	order := x[0]
	typ := x[1]
	one := x[2]
	words := x[3:]
	channels := byType(b, typ, func(c image.Channel) (channels scalars) {
		for i := range uint64(4) {
			bits := b.OpConst(ir.LShr, words[i*c.Size/4], i*c.Size%4*8)
			bits = b.Resize(bits, ir.IntType(uint(8*c.Size)), ir.ZExt)
			channels = append(channels, emit.Bits(b, decodeChannel(b, c, bits)))
		}
		return channels
	})
	return byOrder(b, order, 4, func(l image.Layout, component int) *ir.Value {
		switch source := l.Sources[component]; source {
		case image.Zero:
			return b.Const(ir.I32, 0)
		case image.One:
			return one
		default:
			return channels[source]
		}
	})
}

func decodeChannel(b *ir.Builder, c image.Channel, bits *ir.Value) *ir.Value {
	if c.Type == image.Half {
		return emit.Widen(b, bits, ir.F32)
	}
	x := b.Resize(bits, ir.I32, emit.Extension(c.Class == image.SignedInteger || c.Class == image.SignedNormalised))
	switch c.Class {
	case image.SignedNormalised:
		x = b.OpConst(ir.SMax, x, -c.Greatest())
	case image.UnsignedNormalised:
	default:
		return x
	}
	return b.Op(ir.FDiv, b.Emit(ir.SToF, ir.F32, x), emit.Real(b, ir.F32, float64(c.Greatest())))
}

func encode(b *ir.Builder, x scalars) scalars {
	order := x[0]
	typ := x[1]
	colour := x[2:]
	channels := byOrder(b, order, 4, func(l image.Layout, channel int) *ir.Value {
		if component := l.Component(channel); component >= 0 {
			return colour[component]
		}
		return colour[channel] // never stored
	})
	return byType(b, typ, func(c image.Channel) scalars {
		words := zeroWords(b)
		for i := range uint64(4) {
			bits := b.OpConst(ir.And, encodeChannel(b, c, channels[i]), 1<<(8*c.Size)-1)
			words[i*c.Size/4] = b.Op(ir.Or, words[i*c.Size/4], b.OpConst(ir.Shl, bits, i*c.Size%4*8))
		}
		return words
	})
}

func encodeChannel(b *ir.Builder, c image.Channel, x *ir.Value) *ir.Value {
	least := ^c.Greatest()
	switch c.Class {
	case image.Real:
		if c.Type == image.Half {
			return b.Emit(ir.ZExt, ir.I32, emit.ConvertReal(b, b.Reinterpret(x, ir.F32), ir.I16))
		}
		return x
	case image.UnsignedInteger:
		return b.OpConst(ir.UMin, x, c.Greatest())
	case image.UnsignedNormalised:
		least = 0
		fallthrough
	case image.SignedNormalised:
		scaled := b.Op(ir.FMul, b.Reinterpret(x, ir.F32), emit.Real(b, ir.F32, float64(c.Greatest())))
		x = b.Emit(ir.FToS, ir.I32, b.Op(ir.Rint, scaled))
	}
	return b.OpConst(ir.SMin, b.OpConst(ir.SMax, x, least), c.Greatest())
}

// samplerHas tests the part of a sampler that a mask selects.
func samplerHas(b *ir.Builder, sampler *ir.Value, mask, value image.Sampler) *ir.Value {
	return b.OpConst(ir.Eq, b.OpConst(ir.And, sampler, uint64(mask)), uint64(value))
}

func clampIndex(b *ir.Builder, index, size *ir.Value) *ir.Value {
	return b.Op(ir.SMin, b.OpConst(ir.SMax, index, 0), b.OpConst(ir.Sub, size, 1))
}

// address applies the sampler's addressing mode to an index. The modes NONE and CLAMP leave an index outside the
// image as it is. For REPEAT, locate has already wrapped the coordinate, so the index is at most one pixel outside.
func address(b *ir.Builder, sampler, index, size *ir.Value) *ir.Value {
	is := func(mode image.Sampler) *ir.Value { return samplerHas(b, sampler, image.AddressMask, mode) }
	wrapped := b.Select(emit.IsNegative(b, index), b.OpConst(ir.Sub, size, 1), b.Const(ir.I32, 0))
	wrapped = b.Select(b.Op(ir.ULt, index, size), index, wrapped)
	inside := b.Select(is(image.AddressRepeat), wrapped, clampIndex(b, index, size))
	return b.Select(b.Op(ir.Or, is(image.AddressNone), is(image.AddressClamp)), index, inside)
}

// locate is the body of locatePixel. It follows the specification's section on addressing and filtering, for one
// dimension.
func locate(b *ir.Builder, x scalars) scalars {
	sampler := x[0]
	s := x[1]
	size := x[2]
	half := emit.Real(b, ir.F32, 0.5)
	even := b.Op(ir.FMul, emit.Real(b, ir.F32, 2), b.Op(ir.Rint, b.Op(ir.FMul, half, s)))
	is := func(mode image.Sampler) *ir.Value { return samplerHas(b, sampler, image.AddressMask, mode) }
	folded := b.Select(is(image.AddressMirroredRepeat), b.Op(ir.FAbs, b.Op(ir.FSub, s, even)), s)
	folded = b.Select(is(image.AddressRepeat), b.Op(ir.FSub, s, b.Op(ir.Floor, s)), folded)
	u := b.Select(samplerHas(b, sampler, image.Normalised, 0), s, b.Op(ir.FMul, folded, b.Emit(ir.SToF, ir.F32, size)))

	shifted := b.Op(ir.FSub, u, half)
	whole := b.Op(ir.Floor, shifted)
	lower := b.OpConst(ir.SMin, b.Emit(ir.FToS, ir.I32, whole), math.MaxInt32-1)
	indices := scalars{b.Emit(ir.FToS, ir.I32, b.Op(ir.Floor, u)), lower, b.OpConst(ir.Add, lower, 1)}
	indices = each(indices, func(i *ir.Value) *ir.Value { return address(b, sampler, i, size) })
	return append(indices, b.Op(ir.FSub, shifted, whole))
}
