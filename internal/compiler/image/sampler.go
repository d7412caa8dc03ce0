package image

import "encoding/binary"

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

// SamplerSize is the size in bytes of an encoded Sampler.
const SamplerSize = 8

// The first cl_addressing_mode and cl_filter_mode.
const clAddressNone, clFilterNearest = 0x1130, 0x1140

// NewSampler takes a cl_addressing_mode and a cl_filter_mode, and reports whether they are valid.
func NewSampler(normalised bool, addressing, filter uint32) (s Sampler, valid bool) {
	addressing -= clAddressNone
	filter -= clFilterNearest
	if addressing > 4 || filter > 1 {
		return 0, false
	}
	if normalised {
		s = Normalised
	}
	return s | Sampler(2*addressing) | FilterNearest<<filter, true
}

// APIModes undoes NewSampler.
func (s Sampler) APIModes() (normalised, addressing, filter uint32) {
	normalised = uint32(s & Normalised)
	addressing = clAddressNone + uint32(s&AddressMask/2)
	filter = clFilterNearest + uint32(s&FilterLinear/FilterLinear)
	return normalised, addressing, filter
}

// Encode returns the value of a sampler argument.
func (s Sampler) Encode() []byte { return binary.LittleEndian.AppendUint64(nil, uint64(s)) }
