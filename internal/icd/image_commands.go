package icd

// #include "icd.h"
import "C"

import "clinic/internal/opencl/cl"

// A region is the two adjacent arguments that place a part of an image. Each points to three numbers.
type region struct{ origin, size cl.Address }

func (c *call) pixels(parameter string, h handle, r region) (p cl.Pixels, err error) {
	if p.Image, err = resolveNamed[*cl.Buffer](c, parameter, h); err != nil {
		return p, err
	}
	if p.Origin, err = c.triple("origin", r.origin); err != nil {
		return p, err
	}
	p.Region, err = c.triple("region", r.size)
	return p, err
}

// An imageCommand enqueues a command on a part of an image.
type imageCommand func(*cl.Request, cl.Pixels) (*cl.Event, error)

// enqueueOn is like enqueue, but also converts the arguments that give the image and the part of it.
func (c *call) enqueueOn(queue, h handle, part region, blocking uint64, w waitList, command imageCommand) error {
	return c.enqueue(queue, blocking, w, func(r *cl.Request) (*cl.Event, error) {
		p, err := c.pixels("the image", h, part)
		if err != nil {
			return nil, err
		}
		return command(r, p)
	})
}

func transfersImage(direction cl.Direction) entry {
	return takes(func(c *call, a *struct {
		queue, image handle
		blocking     uint64
		region
		rowPitch, slicePitch uint64
		host                 cl.Address
		waitList
	}) error {
		transfer := func(r *cl.Request, p cl.Pixels) (*cl.Event, error) {
			return r.TransferImage(direction, p, a.rowPitch, a.slicePitch, a.host)
		}
		return c.enqueueOn(a.queue, a.image, a.region, a.blocking, a.waitList, transfer)
	})
}

func enqueueCopyImage(c *call, a *struct {
	copyArguments
	sourceOrigin cl.Address
	region
	waitList
}) error {
	copyImage := func(r *cl.Request, source cl.Pixels) (*cl.Event, error) {
		target, err := c.pixels("dst_image", a.target, a.region)
		if err != nil {
			return nil, err
		}
		return r.CopyImage(source, target)
	}
	return c.enqueueOn(a.queue, a.source, region{a.sourceOrigin, a.size}, 0, a.waitList, copyImage)
}

func (c *call) copyPixels(direction cl.Direction, buffer handle, offset uint64) imageCommand {
	return func(r *cl.Request, p cl.Pixels) (*cl.Event, error) {
		b, err := resolve[*cl.Buffer](c, buffer)
		if err != nil {
			return nil, err
		}
		return r.CopyPixels(direction, p, b, offset)
	}
}

func enqueueCopyImageToBuffer(c *call, a *struct {
	copyArguments
	region
	offset uint64
	waitList
}) error {
	return c.enqueueOn(a.queue, a.source, a.region, 0, a.waitList, c.copyPixels(cl.Read, a.target, a.offset))
}

func enqueueCopyBufferToImage(c *call, a *struct {
	copyArguments
	offset uint64
	region
	waitList
}) error {
	return c.enqueueOn(a.queue, a.target, a.region, 0, a.waitList, c.copyPixels(cl.Write, a.source, a.offset))
}

func enqueueFillImage(c *call, a *struct {
	queue, image handle
	colour       cl.Address
	region
	waitList
}) error {
	fill := func(r *cl.Request, p cl.Pixels) (*cl.Event, error) { return r.FillImage(p, a.colour) }
	return c.enqueueOn(a.queue, a.image, a.region, 0, a.waitList, fill)
}

func enqueueMapImage(c *call, a *struct {
	queue, image handle
	blocking     uint64
	flags        cl.MapFlags
	region
	rowPitch, slicePitch cl.Address
	waitList
}) error {
	mapImage := func(r *cl.Request, p cl.Pixels) (*cl.Event, error) {
		if p.Image.Image != nil {
			shape := p.MappedShape()
			if a.rowPitch == 0 || a.slicePitch == 0 && shape.SlicePitch != 0 {
				return nil, cl.InvalidValue.Because("there is nowhere to return a pitch of the mapping: " +
					"image_row_pitch or image_slice_pitch is NULL")
			}
			store(c, "image_row_pitch", a.rowPitch, shape.RowPitch)
			store(c, "image_slice_pitch", a.slicePitch, shape.SlicePitch)
		}
		pointer, e, err := r.MapImage(p, a.flags)
		c.raw.result = C.uintptr_t(pointer)
		return e, err
	}
	return c.enqueueOn(a.queue, a.image, a.region, a.blocking, a.waitList, mapImage)
}
