package image_test

import (
	"testing"

	"clinic/internal/compiler/image"
)

// FuzzDescription wants the last pixel of each image that is accepted to lie within its memory.
func FuzzDescription(f *testing.F) {
	const rgba, unormInt8 = 0x10B5, 0x10D2
	d := image.Description{Format: image.Format{Order: rgba, Type: unormInt8}, Size: [3]uint64{4, 2, 1}, Pitch: [2]uint64{16, 32}}
	f.Add(d.Encode(), uint32(32))
	f.Fuzz(func(t *testing.T, data []byte, bytes uint32) {
		d, err := image.DecodeDescription(data, image.Image2D, uint64(bytes))
		if err == nil && d.Size[0]*d.Format.Size()+(d.Size[1]-1)*d.Pitch[0]+(d.Size[2]-1)*d.Pitch[1] > uint64(bytes) {
			t.Errorf("%+v is accepted in %d bytes", d, bytes)
		}
	})
}
