package cl

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/image"
	"clinic/internal/core/finding"
	"clinic/internal/core/saturate"
)

// Pixels is a rectangular part of an image.
type Pixels struct {
	Image          *Buffer
	Origin, Region [3]uint64
}

// pixels returns a part of an image, if the request may use it.
func (r *Request) pixels(what string, p Pixels, write bool) (operand, error) {
	b := p.Image
	if err := r.Queue.Context.owns(b, b.Context); err != nil {
		return operand{}, err
	}
	if b.Image == nil {
		return operand{}, InvalidMemObject.Because("%s is a buffer, not an image", what).withRelated(creation(b))
	}
	if slices.Contains(p.Region[:], 0) {
		return operand{}, InvalidValue.Because("the region is %s, and no size may be 0", finding.Tuple(p.Region[:])).
			Hinting("the dimensions that an image does not have are 1")
	}
	for i, size := range b.Image.Size {
		if saturate.Sum(p.Origin[i], p.Region[i]) > size {
			return operand{}, InvalidValue.Because("the region %s at %s does not fit in %s, whose size is %s",
				finding.Tuple(p.Region[:]), finding.Tuple(p.Origin[:]), what, finding.Tuple(b.Image.Size[:])).
				Hinting("both are in pixels").withRelated(creation(b))
		}
	}
	return operand{b, b.Image.layout(p.Origin, p.Region).shifted(b.offset), write}, nil
}

// TransferImage enqueues a read or a write of pixels. The pitches are those of the host's memory.
func (r *Request) TransferImage(
	direction Direction, p Pixels, rowPitch, slicePitch uint64, host Address,
) (*Event, error) {
	device, err := r.pixels("the image", p, direction == Write)
	if err != nil {
		return nil, err
	}
	i := p.Image.Image
	if i.Shape().SlicePitch == 0 && slicePitch != 0 {
		return nil, InvalidValue.Because("the slice pitch is %d, but must be 0 for a 1D or 2D image", slicePitch)
	}
	hostLayout, refusal := pixelLayout(i.Kind, i.Format.Size(), p.Region, rowPitch, slicePitch)
	if refusal != nil {
		return nil, refusal
	}
	return r.exchange(direction.choose(commandReadImage, commandWriteImage), device, host, hostLayout)
}

// CopyImage enqueues a copy between two parts of one shape.
func (r *Request) CopyImage(source, target Pixels) (*Event, error) {
	from, sourceErr := r.pixels("src_image", source, false)
	to, targetErr := r.pixels("dst_image", target, true)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return nil, err
	}
	if source.Image.Image.Format != target.Image.Image.Format {
		return nil, ImageFormatMismatch.Because("the two images have different formats").
			withRelated(creation(source.Image), creation(target.Image))
	}
	return r.copyApart(commandCopyImage, from, to)
}

// CopyPixels enqueues a read of an image into a buffer, or a write of one from a buffer, where the pixels have no gaps.
func (r *Request) CopyPixels(direction Direction, p Pixels, b *Buffer, offset uint64) (*Event, error) {
	pixels, err := r.pixels("the image", p, direction == Write)
	if err != nil {
		return nil, err
	}
	packed := pixels.layout
	packed.start = offset
	packed.rowPitch = packed.width
	packed.slicePitch = packed.width * packed.rows
	bytes, err := r.operand("the copy", b, packed, direction == Read)
	switch {
	case err != nil:
		return nil, err
	case p.Image.Image.Kind == image.Image1DBuffer && p.Image.Parent == b:
		return nil, InvalidMemObject.Because("the image is a 1D image buffer that was made from this same buffer").
			withRelated(creation(p.Image))
	case direction == Read:
		return r.copyApart(commandImageToBuffer, pixels, bytes)
	}
	return r.copyApart(commandBufferToImage, bytes, pixels)
}

// FillImage enqueues the filling of pixels with a colour, which the host may reuse at once.
func (r *Request) FillImage(p Pixels, colour Address) (*Event, error) {
	to, err := r.pixels("the image", p, true)
	if err != nil {
		return nil, err
	}
	if colour == 0 {
		return nil, InvalidValue.Because("fill_color is NULL")
	}
	format := p.Image.Image.Format
	value := r.Queue.platform.copyValue("fill_color", colour, uint64(format.ColourSize()))
	return r.fill(commandFillImage, to, format.Pixel(value))
}

// MapImage enqueues the mapping of pixels, and returns where the first will be. MappedShape has their pitches.
func (r *Request) MapImage(p Pixels, flags MapFlags) (Address, *Event, error) {
	part, err := r.pixels("the image", p, flags != MapRead)
	if err != nil {
		return 0, nil, err
	}
	if err := r.checkMapping(flags, part); err != nil {
		return 0, nil, err
	}
	m := &mapping{operand: part}
	if layout, needed := p.paddedLayout(); needed {
		if m.padded, err = newPaddedRows(layout); err != nil {
			return 0, nil, err
		}
	}
	return r.beginMapping(commandMapImage, flags, m)
}
