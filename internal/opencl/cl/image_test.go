package cl

import (
	"testing"

	"clinic/internal/compiler/image"
)

var colour = image.Format{Order: image.RGBA, Type: image.UNorm8}

func TestWrongImagesAreRefused(t *testing.T) {
	r := newRig(t)
	host, _ := r.hostMemory(4096)
	for _, c := range []struct {
		shape ImageShape
		host  Address
		code  Code
		rule  string
	}{
		{ImageShape{Width: 1}, 0, InvalidImageDescriptor, "not a type of image"},
		{ImageShape{Kind: image.Image1DBuffer, Width: 1}, 0, InvalidImageDescriptor, "needs a buffer"},
		{ImageShape{Kind: image.Image1D, Width: 1, Parent: r.buffer(4, 0)}, 0, InvalidImageDescriptor, "only a 1D image buffer"},
		{ImageShape{Kind: image.Image1DArray, Width: 1, Height: 1}, 0, InvalidImageSize, "the array size is 0"},
		{ImageShape{Kind: image.Image3D, Width: 1, Height: 1, Depth: 2049}, 0, InvalidImageSize, "the depth is 2049"},
		{ImageShape{Kind: image.Image3D, Width: 2048, Height: 2048, Depth: 2048}, 0, InvalidImageSize, "CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
		{ImageShape{Kind: image.Image2D, Width: 2, Height: 2, RowPitch: 8}, 0, InvalidImageDescriptor, "without a host_ptr"},
		{ImageShape{Kind: image.Image2D, Width: 2, Height: 2, RowPitch: 2}, host, InvalidImageDescriptor, "less than a row of 8 bytes"},
		{ImageShape{Kind: image.Image2D, Width: 2, Height: 2, RowPitch: 9}, host, InvalidImageDescriptor, "not a multiple"},
		{ImageShape{Kind: image.Image2DArray, Width: 2, Height: 2, Layers: 2, SlicePitch: 8}, host, InvalidImageDescriptor, "less than a slice"},
	} {
		var flags MemFlags
		if c.host != 0 {
			flags = UseHostPtr
		}
		r.refused(errorOf(r.context.NewImage(here, flags, colour, c.shape, c.host)), c.code, c.rule)
	}
	line := ImageShape{Kind: image.Image1D, Width: 1}
	r.refused(errorOf(r.context.NewImage(here, 0, image.Format{}, line, 0)), InvalidImageFormatDescriptor, "")
	r.refused(errorOf(r.context.NewImage(here, 0, image.Format{Order: image.RGB, Type: image.UNorm565}, line, 0)), ImageFormatNotSupported, "")
}

func TestImageInASubBufferSharesItsBytes(t *testing.T) {
	r := newRig(t)
	whole := r.buffer(140, 0)
	part := must(whole.NewSubBuffer(here, 0, 128, 12))
	strip := must(r.context.NewImage(here, 0, colour, ImageShape{Kind: image.Image1DBuffer, Width: 3, Parent: part}, 0))
	pixel := func(b *Buffer, x uint64) Pixels { return Pixels{b, [3]uint64{x}, [3]uint64{1, 1, 1}} }
	must(on(r.queue).CopyImage(pixel(strip, 2), pixel(strip, 0)))
	r.holds(part, 136, 137, 138, 139, 132, 133, 134, 135, 136, 137, 138, 139)

	other := must(r.context.NewImage(here, 0, image.Format{Order: image.R, Type: image.Float}, ImageShape{Kind: image.Image1D, Width: 1}, 0))
	r.refused(errorOf(on(r.queue).CopyImage(pixel(strip, 0), pixel(other, 0))), ImageFormatMismatch, "")
	r.refused(errorOf(on(r.queue).CopyPixels(Read, pixel(strip, 0), whole, 130)), MemCopyOverlap, "bytes 130 to 131")
}
