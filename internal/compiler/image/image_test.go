package image_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"testing"

	"clinic/internal/compiler/image"
)

func TestCheck(t *testing.T) {
	for format, want := range map[image.Format]error{
		{image.RGBA, image.Half}:         nil,
		{image.BGRA, image.UNorm8}:       nil,
		{image.BGRA, image.Float}:        image.ErrInvalid,
		{image.Luminance, image.Signed8}: image.ErrInvalid,
		{image.RGB, image.UNorm8}:        image.ErrInvalid,
		{image.RGBA, image.UNorm565}:     image.ErrInvalid,
		{0, image.Float}:                 image.ErrInvalid,
		{image.R, 0}:                     image.ErrInvalid,
		{image.RGB, image.UNorm565}:      image.ErrUnsupported,
		{image.SRGBA, image.UNorm8}:      image.ErrUnsupported,
		{image.Depth, image.Float}:       image.ErrUnsupported, // in three dimensions
	} {
		if err := format.Check(image.Image3D); !errors.Is(err, want) {
			t.Errorf("%x: got %v, want %v", format, err, want)
		}
	}
}

func TestPixel(t *testing.T) {
	reals, integers := []float32{0.5, -2, float32(math.NaN()), 1}, []int32{-200, 7, 70000, 300}
	for _, c := range []struct {
		format image.Format
		colour any
		want   string
	}{
		{image.Format{Order: image.BGRA, Type: image.UNorm8}, reals, "000080ff"},
		{image.Format{Order: image.RG, Type: image.SNorm16}, reals, "00400080"},
		{image.Format{Order: image.RA, Type: image.Half}, reals, "0038003c"},
		{image.Format{Order: image.Depth, Type: image.Float}, reals[:1], "0000003f"},
		{image.Format{Order: image.ARGB, Type: image.Signed8}, integers, "7f80077f"},
		{image.Format{Order: image.RGBA, Type: image.Unsigned16}, integers, "ffff0700ffff2c01"},
	} {
		colour, _ := binary.Append(nil, binary.LittleEndian, c.colour)
		if got := fmt.Sprintf("%x", c.format.Pixel(colour)); got != c.want || len(colour) != c.format.ColourSize() {
			t.Errorf("%x: got %s from %d bytes, want %s", c.format, got, c.format.ColourSize(), c.want)
		}
	}
}

func TestNewSampler(t *testing.T) {
	const clAddressRepeat, clFilterLinear = 0x1133, 0x1141
	if s, valid := image.NewSampler(true, clAddressRepeat, clFilterLinear); !valid || s != image.Normalised|image.AddressRepeat|image.FilterLinear {
		t.Errorf("got %#x, %v", s, valid)
	}
	for _, modes := range [][2]uint32{{0, clFilterLinear}, {clAddressRepeat + 2, clFilterLinear}, {clAddressRepeat, clFilterLinear + 1}} {
		if _, valid := image.NewSampler(false, modes[0], modes[1]); valid {
			t.Errorf("%x is accepted", modes)
		}
	}
}
