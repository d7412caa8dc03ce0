package builtins

import (
	"math"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
)

// The arithmetic of the image functions stays in pure calls until the checks are in place.
// In them a pixel is four words, of which it may fill only part of the first; and a colour is the bits of four components.
const (
	decodePixel = "__decode_pixel" // order, type, the bits of 1, pixel: colour
	encodePixel = "__encode_pixel" // order, type, colour: pixel
	locatePixel = "__locate_pixel" // sampler, coordinate, size: nearest, lower and upper index, weight of the upper
)

var imageHelpers = map[string]func(b *ir.Builder, x scalars) scalars{
	decodePixel: decode, encodePixel: encode, locatePixel: locate,
}

func (c *call) callHelper(name string, results []ir.Type, args ...*ir.Value) scalars {
	return c.callPure(c.b, prototype{name: name}, results, args)
}

var fourWords = []ir.Type{ir.I32, ir.I32, ir.I32, ir.I32}

func zeroWords(b *ir.Builder) scalars { return slices.Repeat(scalars{b.Const(ir.I32, 0)}, 4) }

func byType(b *ir.Builder, typ *ir.Value, body func(image.Channel) scalars) scalars {
	return emit.Switch(b, image.Channels, func(c image.Channel) *ir.Value { return b.OpConst(ir.Eq, typ, uint64(c.Type)) }, body)
}

// byOrder selects, for each of some values, the one that pick gives for the image's layout.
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
	order, typ, one, words := x[0], x[1], x[2], x[3:]
	channels := byType(b, typ, func(c image.Channel) (channels scalars) {
		for i := range uint64(4) {
			bits := b.OpConst(ir.LShr, words[i*c.Size/4], i*c.Size%4*8)
			channels = append(channels, emit.Bits(b, decodeChannel(b, c, b.Resize(bits, ir.IntType(uint(8*c.Size)), ir.ZExt))))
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
	order, typ, colour := x[0], x[1], x[2:]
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

// address brings an index into the image, if the sampler does. One that repeats is at most one step outside.
func address(b *ir.Builder, sampler, index, size *ir.Value) *ir.Value {
	is := func(mode image.Sampler) *ir.Value { return samplerHas(b, sampler, image.AddressMask, mode) }
	wrapped := b.Select(emit.IsNegative(b, index), b.OpConst(ir.Sub, size, 1), b.Const(ir.I32, 0))
	wrapped = b.Select(b.Op(ir.ULt, index, size), index, wrapped)
	inside := b.Select(is(image.AddressRepeat), wrapped, clampIndex(b, index, size))
	return b.Select(b.Op(ir.Or, is(image.AddressNone), is(image.AddressClamp)), index, inside)
}

// locate follows the specification's chapter on addressing and filtering, along one axis.
func locate(b *ir.Builder, x scalars) scalars {
	sampler, s, size := x[0], x[1], x[2]
	half := emit.Real(b, ir.F32, 0.5)
	even := b.Op(ir.FMul, emit.Real(b, ir.F32, 2), b.Op(ir.Rint, b.Op(ir.FMul, half, s)))
	folded := b.Select(samplerHas(b, sampler, image.AddressMask, image.AddressMirroredRepeat), b.Op(ir.FAbs, b.Op(ir.FSub, s, even)), s)
	folded = b.Select(samplerHas(b, sampler, image.AddressMask, image.AddressRepeat), b.Op(ir.FSub, s, b.Op(ir.Floor, s)), folded)
	u := b.Select(samplerHas(b, sampler, image.Normalised, 0), s, b.Op(ir.FMul, folded, b.Emit(ir.SToF, ir.F32, size)))

	shifted := b.Op(ir.FSub, u, half)
	whole := b.Op(ir.Floor, shifted)
	lower := b.OpConst(ir.SMin, b.Emit(ir.FToS, ir.I32, whole), math.MaxInt32-1)
	indices := scalars{b.Emit(ir.FToS, ir.I32, b.Op(ir.Floor, u)), lower, b.OpConst(ir.Add, lower, 1)}
	return append(each(indices, func(i *ir.Value) *ir.Value { return address(b, sampler, i, size) }), b.Op(ir.FSub, shifted, whole))
}
