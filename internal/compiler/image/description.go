package image

import (
	"encoding/binary"
	"errors"

	"clinic/internal/core/saturate"
)

// A Description tells a kernel how the pixels of an image lie in memory.
type Description struct {
	Format
	// Size has the number of pixels along each coordinate, or 1 for a coordinate that is not used. In an array of
	// images, the coordinate after the last dimension counts the layers, as in the region of clEnqueueReadImage.
	Size [3]uint64
	// Pitch has the bytes between neighbouring pixels along the second and the third coordinate. So Pitch[0] is the
	// slice pitch in an array of 1D images, and the row pitch in other images.
	Pitch [2]uint64
}

// The offsets of the fields in an encoded Description, and its size. The pitches have 64 bits, and the others 32.
const (
	OrderOffset     = 0
	TypeOffset      = 4
	PixelSizeOffset = 8
	SizeOffset      = 12
	PitchOffset     = 24
	DescriptionSize = 40

	// FormatSize is how many bytes at the start depend on the format alone.
	FormatSize = SizeOffset
)

// Encode returns the value of an image argument.
func (d Description) Encode() []byte {
	data := make([]byte, 0, DescriptionSize)
	for _, n := range []uint64{uint64(d.Order), uint64(d.Type), d.Format.Size(), d.Size[0], d.Size[1], d.Size[2]} {
		data = binary.LittleEndian.AppendUint32(data, uint32(n))
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, d.Pitch[0]), d.Pitch[1])
}

// DecodeDescription undoes Description.Encode. It checks that an image of the kind can have the format, and that its
// pixels lie within the given number of bytes.
func DecodeDescription(data []byte, kind Kind, bytes uint64) (Description, error) {
	if len(data) != DescriptionSize {
		return Description{}, errors.New("the description of an image has the wrong size")
	}
	word := func(offset int) uint32 { return binary.LittleEndian.Uint32(data[offset:]) }
	d := Description{Format: Format{Order(word(OrderOffset)), Type(word(TypeOffset))}}
	if err := d.Check(kind); err != nil {
		return d, err
	}
	for i := range d.Size {
		d.Size[i] = uint64(word(SizeOffset + 4*i))
	}
	for i := range d.Pitch {
		d.Pitch[i] = binary.LittleEndian.Uint64(data[PitchOffset+8*i:])
	}
	end := d.Format.Size()
	for i, step := range []uint64{d.Format.Size(), d.Pitch[0], d.Pitch[1]} {
		end = saturate.Sum(end, saturate.Product(d.Size[i]-1, step))
		if d.Size[i] == 0 || end > bytes {
			return d, errors.New("an image has more pixels than its memory holds")
		}
	}
	return d, nil
}

// APIPitches returns the row pitch and the slice pitch as OpenCL's calls take them, which is 0 where an image has none.
func (d Description) APIPitches(kind Kind) (row, slice uint64) {
	switch kind {
	case Image1DArray:
		return d.Pitch[0], d.Pitch[0]
	case Image2D:
		return d.Pitch[0], 0
	case Image2DArray, Image3D:
		return d.Pitch[0], d.Pitch[1]
	default:
		return 0, 0
	}
}
