package icd

// #include "icd.h"
import "C"

import (
	"errors"
	"slices"

	"clinic/internal/compiler/image"
	"clinic/internal/core/device"
	"clinic/internal/opencl/cl"
)

// An imageDescriptor is a cl_image_desc, with a number in place of the pointer.
type imageDescriptor struct {
	kind                         image.Kind
	width, height, depth, layers uint64
	rowPitch, slicePitch         uint64
	mipLevels, samples           uint32
	parent                       handle
}

type imageArguments struct {
	flags              cl.MemFlags
	format, descriptor cl.Address
	host               cl.Address
}

func (a imageArguments) create(c *call, context *cl.Context) (*cl.Buffer, error) {
	if a.descriptor == 0 {
		return nil, cl.InvalidImageDescriptor.Because("image_desc is NULL")
	}
	d := cl.Array[imageDescriptor](a.descriptor, 1)[0]
	if d.mipLevels != 0 || d.samples != 0 {
		return nil, cl.InvalidImageDescriptor.Because("num_mip_levels and num_samples must be 0").
			Hinting("clear the whole cl_image_desc before filling it in")
	}
	shape := cl.ImageShape{
		Kind: d.kind, Width: d.width, Height: d.height, Depth: d.depth, Layers: d.layers,
		RowPitch: d.rowPitch, SlicePitch: d.slicePitch,
	}
	if d.parent != 0 {
		parent, refusal := cl.Resolve[*cl.Buffer]("mem_object", uintptr(d.parent), c.handles.Lookup(uintptr(d.parent)))
		if refusal != nil {
			refusal.Code = cl.InvalidImageDescriptor
			return nil, refusal
		}
		shape.Parent = parent
	}
	return c.newImage(context, a.flags, a.format, shape, a.host)
}

func (c *call) newImage(
	context *cl.Context, flags cl.MemFlags, format cl.Address, shape cl.ImageShape, host cl.Address,
) (*cl.Buffer, error) {
	if format == 0 {
		return nil, cl.InvalidImageFormatDescriptor.Because("image_format is NULL")
	}
	return context.NewImage(c.at, flags, cl.Array[image.Format](format, 1)[0], shape, host)
}

// oldImageArguments are those with which the calls of OpenCL 1.1 begin.
type oldImageArguments struct {
	context       handle
	flags         cl.MemFlags
	format        cl.Address
	width, height uint64
}

func (a *oldImageArguments) create(c *call, shape cl.ImageShape, host cl.Address) error {
	shape.Width, shape.Height = a.width, a.height
	return c.newMemory(a.context, 0, func(c *call, context *cl.Context) (*cl.Buffer, error) {
		b, err := c.newImage(context, a.flags, a.format, shape, host)
		if refusal, ok := errors.AsType[*cl.Error](err); ok && refusal.Code == cl.InvalidImageDescriptor {
			refusal.Code = cl.InvalidImageSize // these calls have no descriptor
		}
		return b, err
	})
}

func createImage2D(c *call, a *struct {
	oldImageArguments
	rowPitch uint64
	host     cl.Address
}) error {
	return a.create(c, cl.ImageShape{Kind: image.Image2D, RowPitch: a.rowPitch}, a.host)
}

func createImage3D(c *call, a *struct {
	oldImageArguments
	depth, rowPitch, slicePitch uint64
	host                        cl.Address
}) error {
	shape := cl.ImageShape{Kind: image.Image3D, Depth: a.depth, RowPitch: a.rowPitch, SlicePitch: a.slicePitch}
	return a.create(c, shape, a.host)
}

func getSupportedImageFormats(c *call, a *struct {
	context     handle
	flags, kind uint64
	search
}) error {
	if _, err := resolve[*cl.Context](c, a.context); err != nil {
		return err
	}
	switch {
	case !image.Kind(a.kind).Valid():
		return cl.InvalidValue.Because("image_type %#x is not a type of image", a.kind)
	case a.room == 0 && a.found != 0:
		return errNoRoom
	}
	if err := cl.MemFlags(a.flags &^ C.CL_MEM_KERNEL_READ_AND_WRITE).Validate(); err != nil {
		return err
	}
	formats := slices.DeleteFunc(image.Formats(image.Kind(a.kind)), func(f image.Format) bool {
		return !c.Device.Has(device.Images) || f.Order == image.Depth && !c.Device.Has(device.DepthImages)
	})
	store(c, "image_formats", a.found, formats[:min(a.room, uint64(len(formats)))]...)
	store(c, "num_image_formats", a.count, uint32(len(formats)))
	return nil
}

func imageInfo(c *call, b *cl.Buffer, name uint64) any {
	if b.Image == nil {
		return cl.InvalidMemObject.Answer("the object is a buffer")
	}
	shape := b.Image.Shape()
	return map[uint64]any{
		C.CL_IMAGE_FORMAT:         b.Image.Format,
		C.CL_IMAGE_ELEMENT_SIZE:   b.Image.Format.Size(),
		C.CL_IMAGE_ROW_PITCH:      shape.RowPitch,
		C.CL_IMAGE_SLICE_PITCH:    shape.SlicePitch,
		C.CL_IMAGE_WIDTH:          shape.Width,
		C.CL_IMAGE_HEIGHT:         shape.Height,
		C.CL_IMAGE_DEPTH:          shape.Depth,
		C.CL_IMAGE_ARRAY_SIZE:     shape.Layers,
		C.CL_IMAGE_BUFFER:         c.parentOf(b),
		C.CL_IMAGE_NUM_MIP_LEVELS: uint32(0),
		C.CL_IMAGE_NUM_SAMPLES:    uint32(0),
	}[name]
}
