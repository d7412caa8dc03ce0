package icd

// #include "icd.h"
import "C"

import "clinic/internal/opencl/cl"

func createCommandQueue(c *call, a *struct {
	context, device handle
	flags           cl.QueueFlags
}) error {
	return c.newQueue(a.context, a.device, a.flags, nil)
}

func createCommandQueueWithProperties(c *call, a *struct {
	context, device handle
	properties      cl.Address
}) error {
	var flags cl.QueueFlags
	list, err := properties(a.properties, cl.InvalidValue, func(key, value uint64) error {
		switch key {
		case C.CL_QUEUE_PROPERTIES:
			flags = cl.QueueFlags(value)
			return nil
		case C.CL_QUEUE_SIZE:
			return cl.InvalidQueueProperties.NotOffered(deviceQueues)
		}
		return unknownProperty(cl.InvalidValue, key)
	})
	if err != nil {
		return err
	}
	return c.newQueue(a.context, a.device, flags, list)
}

func (c *call) newQueue(contextHandle, device handle, flags cl.QueueFlags, properties []uint64) error {
	context, err := resolve[*cl.Context](c, contextHandle)
	if err != nil {
		return err
	}
	if err := checkDevice(c, &device); err != nil {
		return err
	}
	return c.give(context.NewQueue(c.at, flags, properties))
}

func queueInfo(c *call, q *cl.Queue, name uint64) any {
	switch name {
	case C.CL_QUEUE_CONTEXT:
		return c.handles.of(q.Context)
	case C.CL_QUEUE_DEVICE:
		return c.handles.device()
	case C.CL_QUEUE_REFERENCE_COUNT:
		return q.References
	case C.CL_QUEUE_PROPERTIES:
		return q.Flags
	case C.CL_QUEUE_PROPERTIES_ARRAY:
		return q.Properties
	case C.CL_QUEUE_DEVICE_DEFAULT:
		return handle(0)
	case C.CL_QUEUE_SIZE:
		return cl.InvalidCommandQueue.Answer("only a queue on the device has a size")
	}
	return nil
}

func flush(c *call, h *handle) error {
	q, err := resolve[*cl.Queue](c, *h)
	if err == nil {
		q.Flush()
	}
	return err
}

func finish(c *call, h *handle) error {
	q, err := resolve[*cl.Queue](c, *h)
	if err != nil {
		return err
	}
	return q.Finish(c.at)
}

// A waitList is the three arguments with which nearly every clEnqueue* ends.
type waitList struct {
	eventCount    uint64
	events, event cl.Address
}

// request converts the arguments that all commands have. The result is valid until the call ends.
func (c *call) request(queue handle, blocking uint64, w waitList) (r *cl.Request, err error) {
	r = &c.command
	*r = cl.Request{At: c.at, Blocking: blocking != 0, WantEvent: w.event != 0}
	if r.Queue, err = resolve[*cl.Queue](c, queue); err != nil {
		return nil, err
	}
	r.After, err = resolveList[*cl.Event](c, "event_wait_list", w.eventCount, w.events, cl.InvalidEventWaitList,
		cl.InvalidEventWaitList)
	c.event = w.event
	return r, err
}

// requestOn is like request, but also converts the handle of the buffer or kernel that the command works on.
func requestOn[T cl.Object](
	c *call, queue, object handle, blocking uint64, w waitList,
) (r *cl.Request, o T, err error) {
	if r, err = c.request(queue, blocking, w); err != nil {
		return nil, o, err
	}
	o, err = resolve[T](c, object)
	return r, o, err
}

// enqueued gives the host the event of the call's request, if it asked for it.
func (c *call) enqueued(e *cl.Event, err error) error {
	if e != nil {
		store(c, "event", c.event, c.handles.of(e))
	}
	return err
}

// enqueue converts the arguments that all commands have, and gives the host the command's event.
func (c *call) enqueue(queue handle, blocking uint64, w waitList, command func(*cl.Request) (*cl.Event, error)) error {
	r, err := c.request(queue, blocking, w)
	if err != nil {
		return err
	}
	return c.enqueued(command(r))
}

type syncArguments struct {
	queue handle
	waitList
}

func enqueueMarkerWithWaitList(c *call, a *syncArguments) error {
	return c.enqueue(a.queue, 0, a.waitList, (*cl.Request).Marker)
}

func enqueueBarrierWithWaitList(c *call, a *syncArguments) error {
	return c.enqueue(a.queue, 0, a.waitList, (*cl.Request).Barrier)
}

func enqueueMarker(c *call, a *struct {
	queue handle
	event cl.Address
}) error {
	if a.event == 0 {
		return cl.InvalidValue.Because("event is NULL")
	}
	return enqueueMarkerWithWaitList(c, &syncArguments{a.queue, waitList{event: a.event}})
}

func enqueueBarrier(c *call, queue *handle) error {
	return enqueueBarrierWithWaitList(c, &syncArguments{queue: *queue})
}

func enqueueWaitForEvents(c *call, a *struct {
	queue handle
	eventList
}) error {
	r, err := c.request(a.queue, 0, waitList{})
	if err != nil {
		return err
	}
	if r.After, err = a.resolve(c); err != nil {
		return err
	}
	return c.enqueued(r.Barrier())
}
