// Package image holds what the host's API and the kernels' built-in functions must agree on about images: the kinds and
// formats that are supported, and the bytes that describe an image or a sampler to a kernel.
//
// A kernel is compiled before the formats of its images are known. So each image argument comes with an encoded
// Description, which functions such as read_imagef read when they run.
package image

import (
	"errors"
	"fmt"
	"slices"
)

// An Order is a cl_channel_order.
type Order uint32

// The orders of OpenCL 3.0, with the values of CL/cl.h.
const (
	R Order = 0x10B0 + iota
	A
	RG
	RA
	RGB
	RGBA
	BGRA
	ARGB
	Intensity
	Luminance
	Rx
	RGx
	RGBx
	Depth
	_
	SRGB
	SRGBx
	SRGBA
	SBGRA
	ABGR
)

// A Type is a cl_channel_type.
type Type uint32

// The types of OpenCL 3.0, with the values of CL/cl.h.
const (
	SNorm8 Type = 0x10D0 + iota
	SNorm16
	UNorm8
	UNorm16
	UNorm565
	UNorm555
	UNorm101010
	Signed8
	Signed16
	Signed32
	Unsigned8
	Unsigned16
	Unsigned32
	Half
	Float
	_
	UNorm1010102
)

// A Class says what the bits of a channel mean.
type Class uint8

// The classes.
const (
	SignedNormalised Class = iota
	UnsignedNormalised
	SignedInteger
	UnsignedInteger
	Real
)

// A Channel describes a supported Type.
type Channel struct {
	Type  Type
	Class Class
	Size  uint64
}

// Channels lists the supported types.
var Channels = []Channel{
	{UNorm8, UnsignedNormalised, 1}, {UNorm16, UnsignedNormalised, 2},
	{SNorm8, SignedNormalised, 1}, {SNorm16, SignedNormalised, 2},
	{Signed8, SignedInteger, 1}, {Signed16, SignedInteger, 2}, {Signed32, SignedInteger, 4},
	{Unsigned8, UnsignedInteger, 1}, {Unsigned16, UnsignedInteger, 2}, {Unsigned32, UnsignedInteger, 4},
	{Half, Real, 2}, {Float, Real, 4},
}

// Greatest returns the greatest integer that the channel holds.
func (c Channel) Greatest() uint64 {
	if c.Class == SignedNormalised || c.Class == SignedInteger {
		return 1<<(8*c.Size-1) - 1
	}
	return 1<<(8*c.Size) - 1
}

// Zero and One stand in Layout.Sources for a component that no channel holds, and that always has this value.
const (
	Zero = -1
	One  = -2
)

// A Layout describes a supported Order.
type Layout struct {
	Order Order
	// Sources has the indices of the channels from which red, green, blue and alpha are read.
	Sources [4]int
	types   []Type // the types that the order may have, or nil for all
}

var (
	bytewise  = []Type{UNorm8, SNorm8, Signed8, Unsigned8}
	fractions = []Type{UNorm8, UNorm16, SNorm8, SNorm16, Half, Float}
)

// Layouts lists the supported orders.
var Layouts = []Layout{
	{RGBA, [4]int{0, 1, 2, 3}, nil},
	{R, [4]int{0, Zero, Zero, One}, nil},
	{A, [4]int{Zero, Zero, Zero, 0}, nil},
	{RG, [4]int{0, 1, Zero, One}, nil},
	{RA, [4]int{0, Zero, Zero, 1}, nil},
	{BGRA, [4]int{2, 1, 0, 3}, bytewise},
	{ARGB, [4]int{1, 2, 3, 0}, bytewise},
	{ABGR, [4]int{3, 2, 1, 0}, bytewise},
	{Intensity, [4]int{0, 0, 0, 0}, fractions},
	{Luminance, [4]int{0, 0, 0, One}, fractions},
	{Depth, [4]int{0, Zero, Zero, One}, []Type{UNorm16, Float}},
}

// Count returns the number of channels.
func (l Layout) Count() int { return slices.Max(l.Sources[:]) + 1 }

// Component returns the component of a colour that is written to a channel, or -1 if there is no such channel.
func (l Layout) Component(channel int) int { return slices.Index(l.Sources[:], channel) }

// A Format is a cl_image_format.
type Format struct {
	Order Order
	Type  Type
}

// Formats returns the formats that kernels can read and write in images of a kind.
func Formats(kind Kind) []Format {
	var formats []Format
	for _, layout := range Layouts {
		for _, channel := range Channels {
			if f := (Format{layout.Order, channel.Type}); f.Check(kind) == nil {
				formats = append(formats, f)
			}
		}
	}
	return formats
}

// The ways in which a format can be unusable.
var (
	ErrInvalid     = errors.New("OpenCL has no such image format")
	ErrUnsupported = errors.New("the device does not support the image format")
)

// Check reports whether images of a kind can have the format.
func (f Format) Check(kind Kind) error {
	layout, channel := f.parts()
	known := layout.Order != 0 && channel.Size > 0 // both the order and the type are in the tables
	var valid bool                                 // whether OpenCL defines the format
	switch f.Order {
	case RGB, RGBx:
		valid = UNorm565 <= f.Type && f.Type <= UNorm101010
	case SRGB, SRGBx, SRGBA, SBGRA:
		valid = f.Type == UNorm8
	case Rx, RGx:
		valid = channel.Size > 0
	default:
		valid = f == Format{RGBA, UNorm1010102} ||
			known && (layout.types == nil || slices.Contains(layout.types, f.Type))
	}
	problem := ErrInvalid
	if valid {
		if known && (f.Order != Depth || kind == Image2D || kind == Image2DArray) {
			return nil
		}
		problem = ErrUnsupported
	}
	return fmt.Errorf("%w: channel order %#x with type %#x", problem, uint32(f.Order), uint32(f.Type))
}

// viewable gives, for the order of an image that is made from another, the order that the other must have.
// It is the specification's table of compatible image channel orders.
var viewable = map[Order]Order{
	SBGRA: BGRA, BGRA: SBGRA,
	SRGBA: RGBA, RGBA: SRGBA,
	SRGB: RGB, RGB: SRGB,
	SRGBx: RGBx, RGBx: SRGBx,
	Depth: R,
}

// CanView reports whether an image of the format may be made from an image of another.
func (f Format) CanView(parent Format) bool {
	return f.Type == parent.Type && viewable[f.Order] == parent.Order
}

// parts returns the format's entries in Layouts and Channels. An entry is zero if it is not supported.
func (f Format) parts() (layout Layout, channel Channel) {
	if i := slices.IndexFunc(Layouts, func(l Layout) bool { return l.Order == f.Order }); i >= 0 {
		layout = Layouts[i]
	}
	if i := slices.IndexFunc(Channels, func(c Channel) bool { return c.Type == f.Type }); i >= 0 {
		channel = Channels[i]
	}
	return layout, channel
}

// Size returns the bytes of a pixel of a supported format.
func (f Format) Size() uint64 {
	layout, channel := f.parts()
	return uint64(layout.Count()) * channel.Size
}

// Channel describes the channels of a supported format.
func (f Format) Channel() Channel {
	_, channel := f.parts()
	return channel
}
