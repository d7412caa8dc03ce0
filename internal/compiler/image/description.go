package image

import (
	"encoding/binary"
	"errors"

	"clinic/internal/core/saturate"
)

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

// DecodeDescription undoes Description.Encode, for an image of a kind whose pixels must lie within a number of bytes.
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
		if end = saturate.Sum(end, saturate.Product(d.Size[i]-1, step)); d.Size[i] == 0 || end > bytes {
			return d, errors.New("an image has more pixels than its memory holds")
		}
	}
	return d, nil
}

// APIPitches returns those of a row and a slice as OpenCL's calls want them: zero where an image has none.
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
