package image

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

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
		high, span := bits.Mul64(d.Size[i]-1, step)
		if end += span; d.Size[i] == 0 || high != 0 || span > bytes || end > bytes {
			return d, errors.New("an image has more pixels than its memory holds")
		}
	}
	return d, nil
}

// Channel returns what each channel of a supported format is.
func (f Format) Channel() Channel {
	_, channel := f.parts()
	return channel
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

// APIModes undoes NewSampler.
func (s Sampler) APIModes() (normalised, addressing, filter uint32) {
	const clAddressNone, clFilterNearest = 0x1130, 0x1140
	return uint32(s & Normalised), clAddressNone + uint32(s&AddressMask/2), clFilterNearest + uint32(s&FilterLinear/FilterLinear)
}
