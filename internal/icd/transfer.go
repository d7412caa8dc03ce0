package icd

// #include "icd.h"
import "C"

import "clinic/internal/opencl/cl"

func transfers(direction cl.Direction) entry {
	return takes(func(c *call, a *struct {
		queue, buffer          handle
		blocking, offset, size uint64
		host                   cl.Address
		waitList
	}) error {
		r, b, err := requestOn[*cl.Buffer](c, a.queue, a.buffer, a.blocking, a.waitList)
		if err != nil {
			return err
		}
		return c.enqueued(r.Transfer(direction, b, a.offset, a.size, a.host))
	})
}

// rectArguments place a region in two blocks of memory.
type rectArguments struct {
	origins [2]cl.Address
	region  cl.Address
	pitches [2]struct{ row, slice uint64 }
}

// triple reads an origin or a region.
func (c *call) triple(name string, at cl.Address) (numbers [3]uint64, err error) {
	if at == 0 {
		return numbers, cl.InvalidValue.Because("an origin or the region is NULL")
	}
	given, err := optional[uint64](c, name, at, uint64(len(numbers)))
	copy(numbers[:], given)
	return numbers, err
}

func (a *rectArguments) convert(c *call) (rects [2]cl.Rect, region [3]uint64, err error) {
	for i, origin := range a.origins {
		rects[i] = cl.Rect{RowPitch: a.pitches[i].row, SlicePitch: a.pitches[i].slice}
		if rects[i].Origin, err = c.triple("an origin", origin); err != nil {
			return rects, region, err
		}
	}
	region, err = c.triple("region", a.region)
	return rects, region, err
}

func transfersRect(direction cl.Direction) entry {
	return takes(func(c *call, a *struct {
		queue, buffer handle
		blocking      uint64
		rectArguments
		host cl.Address
		waitList
	}) error {
		r, b, err := requestOn[*cl.Buffer](c, a.queue, a.buffer, a.blocking, a.waitList)
		if err != nil {
			return err
		}
		rects, region, err := a.convert(c)
		if err != nil {
			return err
		}
		return c.enqueued(r.TransferRect(direction, b, rects[0], rects[1], region, a.host))
	})
}

// copyArguments are those with which both kinds of copy begin.
type copyArguments struct{ queue, source, target handle }

func (a *copyArguments) request(c *call, w waitList) (r *cl.Request, source, target *cl.Buffer, err error) {
	if r, err = c.request(a.queue, 0, w); err != nil {
		return nil, nil, nil, err
	}
	if source, err = resolveNamed[*cl.Buffer](c, "src_buffer", a.source); err != nil {
		return nil, nil, nil, err
	}
	target, err = resolveNamed[*cl.Buffer](c, "dst_buffer", a.target)
	return r, source, target, err
}

func enqueueCopyBuffer(c *call, a *struct {
	copyArguments
	sourceOffset, targetOffset, size uint64
	waitList
}) error {
	r, source, target, err := a.request(c, a.waitList)
	if err != nil {
		return err
	}
	return c.enqueued(r.Copy(source, target, a.sourceOffset, a.targetOffset, a.size))
}

func enqueueCopyBufferRect(c *call, a *struct {
	copyArguments
	rectArguments
	waitList
}) error {
	r, source, target, err := a.request(c, a.waitList)
	if err != nil {
		return err
	}
	rects, region, err := a.convert(c)
	if err != nil {
		return err
	}
	return c.enqueued(r.CopyRect(source, target, rects[0], rects[1], region))
}

func enqueueFillBuffer(c *call, a *struct {
	queue, buffer             handle
	pattern                   cl.Address
	patternSize, offset, size uint64
	waitList
}) error {
	r, b, err := requestOn[*cl.Buffer](c, a.queue, a.buffer, 0, a.waitList)
	if err != nil {
		return err
	}
	return c.enqueued(r.Fill(b, a.pattern, a.patternSize, a.offset, a.size))
}

func enqueueMapBuffer(c *call, a *struct {
	queue, buffer handle
	blocking      uint64
	flags         cl.MapFlags
	offset, size  uint64
	waitList
}) error {
	r, b, err := requestOn[*cl.Buffer](c, a.queue, a.buffer, a.blocking, a.waitList)
	if err != nil {
		return err
	}
	pointer, e, err := r.Map(b, a.flags, a.offset, a.size)
	c.raw.result = C.uintptr_t(pointer)
	return c.enqueued(e, err)
}

func enqueueUnmapMemObject(c *call, a *struct {
	queue, buffer handle
	pointer       cl.Address
	waitList
}) error {
	r, b, err := requestOn[*cl.Buffer](c, a.queue, a.buffer, 0, a.waitList)
	if err != nil {
		return err
	}
	return c.enqueued(r.Unmap(b, a.pointer))
}

func enqueueMigrateMemObjects(c *call, a *struct {
	queue   handle
	count   uint64
	buffers cl.Address
	flags   uint64
	waitList
}) error {
	r, err := c.request(a.queue, 0, a.waitList)
	if err != nil {
		return err
	}
	buffers, err := resolveList[*cl.Buffer](c, "mem_objects", a.count, a.buffers, cl.InvalidValue, cl.InvalidMemObject)
	if err != nil {
		return err
	}
	return c.enqueued(r.Migrate(buffers, a.flags))
}
