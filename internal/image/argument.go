package image

import (
	"encoding/binary"
	"strings"
)

// A Kind is the cl_mem_object_type of an image.
type Kind uint32

// The kinds, with the values of CL/cl.h.
const (
	Image2D Kind = 0x10F1 + iota
	Image3D
	Image2DArray
	Image1D
	Image1DArray
	Image1DBuffer
)

var kinds = map[string]Kind{
	"image1d": Image1D, "image1d_array": Image1DArray, "image1d_buffer": Image1DBuffer,
	"image2d": Image2D, "image2d_array": Image2DArray, "image3d": Image3D,
}

// ParseKind returns the kind of a type of OpenCL C such as image2d_t, or 0, and whether its order must be Depth.
func ParseKind(typeName string) (kind Kind, depth bool) {
	name, depth := strings.CutSuffix(strings.TrimSuffix(typeName, "_t"), "_depth")
	return kinds[name], depth
}

// Dimensions returns the number of coordinates within one layer.
func (k Kind) Dimensions() int {
	switch k {
	case Image3D:
		return 3
	case Image2D, Image2DArray:
		return 2
	default:
		return 1
	}
}

// IsArray reports whether the image has layers.
func (k Kind) IsArray() bool { return k == Image1DArray || k == Image2DArray }

// A Description tells a kernel how the pixels of an image lie in memory.
type Description struct {
	Format
	// Size has the pixels along each coordinate. The coordinate after an array's
	// dimensions counts its layers, as in the region of clEnqueueReadImage. Unused ones are 1.
	Size [3]uint64
	// Pitch has the bytes of a step in the second and the third coordinate.
	// So the first is the slice pitch in an array of 1D images, and otherwise the row pitch.
	Pitch [2]uint64
}

// Where the fields of an encoded Description start. Pitches have 64 bits, and the others 32.
const (
	OrderOffset     = 0
	TypeOffset      = 4
	PixelSizeOffset = 8
	SizeOffset      = 12
	PitchOffset     = 24
	DescriptionSize = 40
)

// Encode returns the value of an image argument.
func (d Description) Encode() []byte {
	data := make([]byte, 0, DescriptionSize)
	for _, n := range []uint64{uint64(d.Order), uint64(d.Type), d.Format.Size(), d.Size[0], d.Size[1], d.Size[2]} {
		data = binary.LittleEndian.AppendUint32(data, uint32(n))
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, d.Pitch[0]), d.Pitch[1])
}

// A Sampler has the bits of a sampler_t, as Clang's header defines them.
type Sampler uint64

// The parts of a Sampler: Normalised or not, one mode of addressing, and one filter.
const (
	Normalised Sampler = 1

	AddressNone           Sampler = 0
	AddressClampToEdge    Sampler = 2
	AddressClamp          Sampler = 4
	AddressRepeat         Sampler = 6
	AddressMirroredRepeat Sampler = 8
	AddressMask           Sampler = 14

	FilterNearest Sampler = 0x10
	FilterLinear  Sampler = 0x20
)

// SamplerSize is the bytes of an encoded Sampler.
const SamplerSize = 8

// NewSampler takes a cl_addressing_mode and a cl_filter_mode, and reports whether they are valid.
func NewSampler(normalised bool, addressing, filter uint32) (s Sampler, valid bool) {
	const clAddressNone, clFilterNearest = 0x1130, 0x1140
	addressing, filter = addressing-clAddressNone, filter-clFilterNearest
	if addressing > 4 || filter > 1 {
		return 0, false
	}
	if normalised {
		s = Normalised
	}
	return s | Sampler(2*addressing) | FilterNearest<<filter, true
}

// Encode returns the value of a sampler argument.
func (s Sampler) Encode() []byte { return binary.LittleEndian.AppendUint64(nil, uint64(s)) }
