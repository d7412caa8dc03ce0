package icd

// #include "icd.h"
import "C"

import "clinic/internal/opencl/cl"

// An eventList is the two adjacent arguments that give a list of events, which must not be empty.
type eventList struct {
	count  uint64
	events cl.Address
}

func (l eventList) resolve(c *call) ([]*cl.Event, error) {
	if l.count == 0 {
		return nil, cl.InvalidValue.Because("the list of events is empty")
	}
	return resolveList[*cl.Event](c, "event_list", l.count, l.events, cl.InvalidValue, cl.InvalidEvent)
}

func waitForEvents(c *call, a *eventList) error {
	events, err := a.resolve(c)
	if err != nil {
		return err
	}
	return cl.Wait(events)
}

func createUserEvent(c *call, h *handle) error {
	context, err := resolve[*cl.Context](c, *h)
	if err != nil {
		return err
	}
	return c.give(context.NewUserEvent(c.at), nil)
}

func setUserEventStatus(c *call, a *struct {
	event  handle
	status int64
}) error {
	e, err := resolve[*cl.Event](c, a.event)
	if err != nil {
		return err
	}
	return e.SetStatus(cl.Status(a.status))
}

func setEventCallback(c *call, a *struct {
	event  handle
	status int64
	notification
}) error {
	e, err := resolve[*cl.Event](c, a.event)
	if err != nil {
		return err
	}
	if a.function == 0 {
		return errNoCallback
	}
	event, callback := a.event, a.notification
	return e.OnStatus(cl.Status(a.status), func(status cl.Status) {
		C.clinic_notify_event(C.uintptr_t(callback.function), C.uintptr_t(event), C.cl_int(status),
			C.uintptr_t(callback.userData))
	})
}

func eventInfo(c *call, e *cl.Event, name uint64) any {
	switch name {
	case C.CL_EVENT_COMMAND_QUEUE:
		if e.Queue == nil {
			return handle(0)
		}
		return c.handles.of(e.Queue)
	case C.CL_EVENT_CONTEXT:
		return c.handles.of(e.Context)
	case C.CL_EVENT_COMMAND_TYPE:
		return e.Type
	case C.CL_EVENT_COMMAND_EXECUTION_STATUS:
		return e.Status()
	case C.CL_EVENT_REFERENCE_COUNT:
		return e.References
	}
	return nil
}

var profiledStatuses = map[uint64]cl.Status{
	C.CL_PROFILING_COMMAND_QUEUED:   cl.Queued,
	C.CL_PROFILING_COMMAND_SUBMIT:   cl.Submitted,
	C.CL_PROFILING_COMMAND_START:    cl.Running,
	C.CL_PROFILING_COMMAND_END:      cl.Complete,
	C.CL_PROFILING_COMMAND_COMPLETE: cl.Complete,
}

func profilingInfo(_ *call, e *cl.Event, name uint64) any {
	status, known := profiledStatuses[name]
	if !known {
		return nil
	}
	time, err := e.Time(status)
	if err != nil {
		return err
	}
	return time
}
