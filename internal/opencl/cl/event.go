package cl

import (
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/opencl/cl/order"
)

// A Status says how far a command has come. A negative one is the Code of its failure.
type Status int32

// The statuses, latest first.
const (
	Complete Status = iota
	Running
	Submitted
	Queued
)

// CommandType is cl_command_type.
type CommandType uint32

const (
	commandLaunch    CommandType = 0x11F0
	commandTask      CommandType = 0x11F1
	commandRead      CommandType = 0x11F3
	commandWrite     CommandType = 0x11F4
	commandCopy      CommandType = 0x11F5
	commandMap       CommandType = 0x11FB
	commandUnmap     CommandType = 0x11FD
	commandMarker    CommandType = 0x11FE
	commandReadRect  CommandType = 0x1201
	commandWriteRect CommandType = 0x1202
	commandCopyRect  CommandType = 0x1203
	commandUser      CommandType = 0x1204
	commandBarrier   CommandType = 0x1205
	commandMigrate   CommandType = 0x1206
	commandFill      CommandType = 0x1207

	commandReadImage     CommandType = 0x11F6
	commandWriteImage    CommandType = 0x11F7
	commandCopyImage     CommandType = 0x11F8
	commandImageToBuffer CommandType = 0x11F9
	commandBufferToImage CommandType = 0x11FA
	commandMapImage      CommandType = 0x11FC
	commandFillImage     CommandType = 0x1208

	commandSVMFree    CommandType = 0x1209
	commandSVMCopy    CommandType = 0x120A
	commandSVMFill    CommandType = 0x120B
	commandSVMMap     CommandType = 0x120C
	commandSVMUnmap   CommandType = 0x120D
	commandSVMMigrate CommandType = 0x120E
)

// An Event is a command, whether or not the host asked for its event, or a user event.
type Event struct {
	Header
	Context *Context
	Queue   *Queue // nil for a user event
	Type    CommandType

	status    Status
	times     [Queued + 1]uint64 // by status, if the queue profiles
	callbacks []eventCallback
	awaited   bool

	work      work
	blockers  int  // unfinished events that it follows
	doomed    bool // an event in its wait list has failed
	followers []follower
	clock     order.Clock // all that happens before it; once it has started, itself too
	stamp     order.Stamp

	// These spare most commands two allocations.
	followerStore [1]follower
	clockStore    [2]uint64
}

type follower struct {
	event  *Event
	listed bool // it has the event in its wait list
}

type eventCallback struct {
	on   Status
	call func(Status)
}

var eventKind = &Kind{"event", "cl_event", "event", "clReleaseEvent", InvalidEvent}

// Kind implements Object.
func (*Event) Kind() *Kind { return eventKind }

func (e *Event) retire() {
	if e.Queue != nil {
		letGo(e.Queue)
	} else {
		letGo(e.Context)
	}
}

func (*Event) destroy() {}

// NewUserEvent creates an event that the host completes.
func (c *Context) NewUserEvent(at finding.HostCall) *Event {
	e := &Event{Context: c, Type: commandUser, status: Submitted}
	hold(c)
	c.platform.publish(e, at)
	return e
}

// SetStatus ends a user event.
func (e *Event) SetStatus(status Status) error {
	switch {
	case e.Type != commandUser:
		return InvalidEvent.Because("the event belongs to a command, and is not a user event").seeing(creation(e))
	case status > Complete:
		return InvalidValue.Because("the status is %d, but must be CL_COMPLETE or negative", status)
	case e.ended():
		return InvalidOperation.Because("the status of a user event can be set only once").seeing(creation(e))
	}
	p := e.platform
	e.clock.Join(p.races.host)
	p.renewWaitingLoans()
	e.end(status)
	p.startWorker()
	return nil
}

func (e *Event) ended() bool { return e.status <= Complete }

// follow makes a new command wait for an event.
func (e *Event) follow(earlier *Event, listed bool) {
	if earlier.ended() {
		e.inherit(earlier, listed)
		return
	}
	if earlier.followers == nil {
		earlier.followers = earlier.followerStore[:0]
	}
	earlier.followers = append(earlier.followers, follower{e, listed})
	e.blockers++
}

func (e *Event) inherit(earlier *Event, listed bool) {
	e.clock.Join(earlier.clock)
	e.doomed = e.doomed || listed && earlier.status < Complete
}

// end gives an event its last status, and frees its followers.
func (e *Event) end(status Status) {
	e.advance(status)
	for _, f := range e.followers {
		f.event.inherit(e, f.listed)
		if f.event.blockers--; f.event.blockers == 0 {
			e.platform.makeReady(f.event)
		}
	}
	e.followers, e.followerStore = nil, [1]follower{}
	if e.awaited {
		e.platform.changed.Broadcast()
	}
}

func (e *Event) advance(status Status) {
	e.status = status
	if status >= Complete && e.profiled() {
		e.times[status] = e.platform.Now()
	}
	if len(e.callbacks) > 0 {
		e.releaseCallbacks()
	}
}

// OnStatus registers a callback for when the event reaches or passes a status.
func (e *Event) OnStatus(on Status, call func(Status)) error {
	if on < Complete || on > Submitted {
		return InvalidValue.Because("the callback type is %d, but must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", on)
	}
	e.callbacks = append(e.callbacks, eventCallback{on, call})
	e.releaseCallbacks()
	return nil
}

func (e *Event) releaseCallbacks() {
	p := e.platform
	e.callbacks = slices.DeleteFunc(e.callbacks, func(callback eventCallback) bool {
		if e.status > callback.on {
			return false
		}
		status := callback.on
		if e.status < Complete {
			status = e.status
		}
		if status <= Complete {
			p.observe(e)
		}
		p.callbacks.add(func() { callback.call(status) })
		return true
	})
}

// Poll returns the event's status. A host that sees its end has waited for it.
func (e *Event) Poll() Status {
	if e.ended() {
		e.platform.observe(e)
	} else {
		e.platform.startWorker()
	}
	return e.status
}

func (e *Event) profiled() bool { return e.Queue != nil && e.Queue.Flags&Profiling != 0 }

// Time returns when a complete command reached a status.
func (e *Event) Time(status Status) (uint64, error) {
	if !e.profiled() || e.Poll() != Complete {
		return 0, ProfilingInfoNotAvailable.Answer("the event is not that of a complete command in a profiling queue")
	}
	return e.times[status], nil
}

// Wait waits for the end of some events.
func Wait(events []*Event) (err error) {
	for _, e := range events {
		if err := events[0].Context.owns(e, e.Context); err != nil {
			return err
		}
	}
	for _, e := range events {
		if e.platform.await(e); e.status < Complete {
			err = ExecStatusErrorForEventsInWaitList.Answer("an event has failed")
		}
	}
	return err
}

// failure is the answer to a blocking call whose command has failed. Any mistake was reported then.
func (e *Event) failure() error { return Code(e.status).Answer("the command has failed") }
