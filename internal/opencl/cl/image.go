package cl

import (
	"cmp"
	"errors"
	"strings"

	"clinic/internal/compiler/image"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/saturate"
)

// An Image says how the bytes of a Buffer are pixels.
type Image struct {
	image.Description
	Kind image.Kind

	encoded []byte // for kernels
}

var imageKind = &Kind{"image", "cl_mem", "image", "clReleaseMemObject", InvalidMemObject}

// An ImageShape is a cl_image_desc.
type ImageShape struct {
	Kind                         image.Kind
	Width, Height, Depth, Layers uint64
	RowPitch, SlicePitch         uint64
	Parent                       *Buffer // whose memory the image uses, or nil
}

// NewImage creates an image.
func (c *Context) NewImage(
	at finding.HostCall, flags MemFlags, format image.Format, shape ImageShape, host Address,
) (*Buffer, error) {
	err := cmp.Or(c.requireImages(), flags.Validate(), shape.checkKind(), checkFormat(format, shape.Kind),
		flags.checkHostPointer(host))
	if err != nil {
		return nil, err
	}
	if format.Order == image.Depth && !c.platform.Device.Has(device.DepthImages) {
		return nil, c.platform.Lacks(ImageFormatNotSupported, device.DepthImages)
	}
	size, err := c.imageSize(shape)
	if err != nil {
		return nil, err
	}
	given, err := shape.layOut(format, size, host != 0 || shape.Parent != nil)
	if err != nil {
		return nil, err
	}
	if shape.Parent != nil {
		return shape.Parent.newImage(at, c, flags, given)
	}
	own := given // how the pixels lie in the image's memory, whereas given is how they lie in the host's
	if flags&UseHostPtr == 0 {
		own, _ = ImageShape{Kind: shape.Kind}.layOut(format, size, false) // without gaps, which cannot fail
	}
	if limit := c.platform.Device.MaxAllocation; own.bytes() > limit {
		return nil, c.platform.overLimit(InvalidImageSize, limit,
			"the image needs %d bytes, but CL_DEVICE_MAX_MEM_ALLOC_SIZE is", own.bytes())
	}
	b := &Buffer{Context: c, Flags: flags, Size: own.bytes(), Image: own}
	return b, b.create(at, host, given.whole(), own.whole())
}

// requireImages refuses images and samplers on a device that has none.
func (c *Context) requireImages() error {
	return c.platform.require(device.Images, InvalidOperation, "CL_DEVICE_IMAGE_SUPPORT")
}

func (s ImageShape) checkKind() error {
	switch {
	case !s.Kind.Valid():
		return InvalidImageDescriptor.Because("image_type %#x is not a type of image", uint32(s.Kind))
	case s.Kind == image.Image1DBuffer && s.Parent == nil:
		return InvalidImageDescriptor.Because("a CL_MEM_OBJECT_IMAGE1D_BUFFER needs a buffer")
	case s.Parent != nil && s.Kind != image.Image1DBuffer && s.Kind != image.Image2D:
		return InvalidImageDescriptor.Because("only a 1D image buffer or a 2D image can be made from another " +
			"memory object").
			Hinting("clear the whole cl_image_desc before filling it in")
	}
	return nil
}

func checkFormat(format image.Format, kind image.Kind) error {
	switch err := format.Check(kind); {
	case errors.Is(err, image.ErrInvalid):
		return InvalidImageFormatDescriptor.Because("%v", err)
	case err != nil:
		return ImageFormatNotSupported.NotOffered("this image format").
			Hinting("clGetSupportedImageFormats lists those that it has")
	}
	return nil
}

// imageSize returns the size along each coordinate.
func (c *Context) imageSize(s ImageShape) ([3]uint64, error) {
	d := &c.platform.Device
	given, names := [3]uint64{s.Width, s.Height, s.Depth}, [3]string{"width", "height", "depth"}
	size := [3]uint64{1, 1, 1}
	for i := range size {
		limit, query := d.MaxImage2D, "CL_DEVICE_IMAGE2D_MAX_"+strings.ToUpper(names[i])
		switch {
		case i == s.Kind.Dimensions() && s.Kind.IsArray():
			given[i], names[i] = s.Layers, "array size"
			limit, query = d.MaxImageLayers, "CL_DEVICE_IMAGE_MAX_ARRAY_SIZE"
		case i >= s.Kind.Dimensions():
			return size, nil
		case s.Kind == image.Image3D:
			limit, query = d.MaxImage3D[i], "CL_DEVICE_IMAGE3D_MAX_"+strings.ToUpper(names[i])
		case s.Kind == image.Image1DBuffer:
			limit, query = d.MaxImageBuffer, "CL_DEVICE_IMAGE_MAX_BUFFER_SIZE"
		}
		size[i] = given[i]
		if size[i] == 0 {
			return size, InvalidImageSize.Because("the %s is 0, but must be from 1 to %d", names[i], limit)
		}
		if size[i] > limit {
			return size, c.platform.overLimit(InvalidImageSize, limit, "the %s is %d, but %s is",
				names[i], size[i], query)
		}
	}
	return size, nil
}

// layOut checks the shape's pitches, and returns an image with them. The host may give pitches only for memory that
// exists already: its own, or that of another object.
func (s ImageShape) layOut(format image.Format, size [3]uint64, exists bool) (*Image, error) {
	layered := s.Kind.IsArray() || s.Kind == image.Image3D
	if !layered {
		s.SlicePitch = 0
	}
	if s.Parent != nil && s.Parent.Image != nil {
		s.RowPitch = cmp.Or(s.RowPitch, s.Parent.Image.Pitch[0])
	}
	pixels, refusal := pixelLayout(s.Kind, format.Size(), size, s.RowPitch, s.SlicePitch)
	switch {
	case !exists && s.RowPitch|s.SlicePitch != 0:
		return nil, InvalidImageDescriptor.Because("the pitches must be 0 without a host_ptr")
	case refusal != nil:
		refusal.Code = InvalidImageDescriptor
		return nil, refusal
	case pixels.extent().End >= highestAddress:
		return nil, InvalidImageDescriptor.Because("a pitch is larger than any memory").
			Hinting("a negative number may have been converted to size_t")
	case pixels.rowPitch%format.Size() != 0 || pixels.slicePitch%format.Size() != 0:
		return nil, InvalidImageDescriptor.Because("a pitch is not a multiple of the %s of a pixel",
			finding.Plural(format.Size(), "byte"))
	}
	if rowPitch := cmp.Or(s.RowPitch, pixels.width); s.SlicePitch%rowPitch != 0 {
		return nil, InvalidImageDescriptor.Because("the slice pitch %d is not a multiple of the row pitch %d",
			s.SlicePitch, rowPitch)
	}
	pitch := [2]uint64{pixels.rowPitch, pixels.slicePitch}
	i := &Image{Kind: s.Kind, Description: image.Description{Format: format, Size: size, Pitch: pitch}}
	i.encoded = i.Encode()
	return i, nil
}

// pixelLayout returns the bytes of a region, given pitches as the host has them, where 0 means no gaps.
// The layers of an array of 1D images count as rows.
func pixelLayout(kind image.Kind, pixel uint64, region [3]uint64, rowPitch, slicePitch uint64) (stridedRange, *Error) {
	b := stridedRange{width: region[0] * pixel, rows: region[1], slices: region[2]}
	b.rowPitch = cmp.Or(rowPitch, b.width)
	if b.rowPitch < b.width {
		return b, InvalidValue.Because("the row pitch is %d, less than a row of %s",
			rowPitch, finding.Plural(b.width, "byte")).
			Hinting("pitches are in bytes")
	}
	slice := saturate.Product(b.rowPitch, b.rows)
	if kind == image.Image1DArray {
		slice = b.rowPitch
	}
	b.slicePitch = cmp.Or(slicePitch, slice)
	if b.slicePitch < slice {
		return b, InvalidValue.Because("the slice pitch is %d, less than a slice of %s",
			slicePitch, finding.Plural(slice, "byte")).
			Hinting("pitches are in bytes")
	}
	if kind == image.Image1DArray {
		b.rowPitch = b.slicePitch
		b.slicePitch = saturate.Product(b.rowPitch, b.rows)
	}
	return b, nil
}

// newImage creates an image in the memory of a buffer, or of a 2D image.
func (b *Buffer) newImage(at finding.HostCall, c *Context, flags MemFlags, i *Image) (*Buffer, error) {
	flags, err := b.inherit(flags)
	if err := cmp.Or(c.owns(b, b.Context), err); err != nil {
		return nil, err
	}
	d := &c.platform.Device
	old := b.Image // nil if b is a buffer
	alignment := uint64(d.ImagePitchAlignment)
	switch {
	case i.Kind == image.Image2D && !d.Has(device.ImagesInBuffers):
		return nil, c.platform.Lacks(InvalidImageDescriptor, device.ImagesInBuffers)
	case old == nil && i.Kind == image.Image2D && i.Pitch[0]/i.Format.Size()%alignment != 0:
		return nil, c.platform.overLimit(InvalidImageFormatDescriptor, alignment,
			"the row pitch of %s is not a multiple of CL_DEVICE_IMAGE_PITCH_ALIGNMENT, which is",
			finding.Plural(i.Pitch[0]/i.Format.Size(), "pixel"))
	case old == nil && i.bytes() > b.Size:
		return nil, InvalidImageSize.Because("the image needs %d bytes, but its buffer has %d", i.bytes(), b.Size).
			withRelated(creation(b))
	case old == nil:
	case old.Kind != image.Image2D || i.Kind != old.Kind || i.Size != old.Size || i.Pitch != old.Pitch:
		return nil, InvalidImageDescriptor.Because("an image made from an image must be 2D, " +
			"and have the same size and pitch").
			withRelated(creation(b))
	case !i.CanView(old.Format):
		return nil, InvalidImageFormatDescriptor.Because("the format is not one that a view of this image may have").
			Hinting("a view keeps the channel type, and either adds or removes sRGB, or shows CL_R as CL_DEPTH").
			withRelated(creation(b))
	}
	return b.newPart(at, &Buffer{Flags: flags, Size: i.bytes(), Image: i}, 0), nil
}

func (i *Image) bytes() uint64 { return saturate.Product(i.Pitch[1], i.Size[2]) }

func (i *Image) whole() stridedRange { return i.layout([3]uint64{}, i.Size) }

func (i *Image) layout(origin, region [3]uint64) stridedRange {
	pixel := i.Format.Size()
	return stridedRange{
		start: origin[0]*pixel + origin[1]*i.Pitch[0] + origin[2]*i.Pitch[1],
		width: region[0] * pixel, rows: region[1], slices: region[2], rowPitch: i.Pitch[0], slicePitch: i.Pitch[1],
	}
}

// Shape describes the image as queries do, with 0 for what its kind does not have.
func (i *Image) Shape() ImageShape {
	s := ImageShape{Kind: i.Kind, Width: i.Size[0], RowPitch: i.Pitch[0]}
	switch i.Kind {
	case image.Image1DArray:
		s.Layers, s.SlicePitch = i.Size[1], i.Pitch[0]
	case image.Image2D:
		s.Height = i.Size[1]
	case image.Image2DArray:
		s.Height, s.Layers, s.SlicePitch = i.Size[1], i.Size[2], i.Pitch[1]
	case image.Image3D:
		s.Height, s.Depth, s.SlicePitch = i.Size[1], i.Size[2], i.Pitch[1]
	}
	return s
}
