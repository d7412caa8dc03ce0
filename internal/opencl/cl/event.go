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

	commandUSMFill    CommandType = 0x4204
	commandUSMCopy    CommandType = 0x4205
	commandUSMMigrate CommandType = 0x4206
	commandUSMAdvise  CommandType = 0x4207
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
	awaited   bool   // a thread waits on Platform.changed for its end
	polls     uint32 // how often the host has asked for its status before its end

	work              work
	unmetDependencies int         // how many events must still end before it can run
	waitListFailed    bool        // an event in its wait list has failed, so it will fail without running
	dependents        []dependent // the commands that wait for it
	clock             order.Clock // the commands that happen before it, and once it has started, itself too
	stamp             order.Stamp // its own place in such clocks
	hasRival          bool        // a command that it may race with had run when it started; see footprints.go

	needs          *dependencies // see flushes.go
	unflushedPolls unflushedPolls

	// These are the first backing arrays of two of the slices, which spares most commands two allocations.
	dependentsArray [1]dependent
	clockArray      [2]uint64
}

// A dependent is a command that waits for an event.
type dependent struct {
	event  *Event
	listed bool // the event is in its wait list, and does not just come before it in a queue
}

type eventCallback struct {
	on   Status
	call func(Status)
	by   Caller
}

var eventKind = &Kind{"event", "cl_event", "event", "clReleaseEvent", InvalidEvent}

// Kind implements Object.
func (*Event) Kind() *Kind { return eventKind }

func (e *Event) retire() {
	if e.Queue != nil {
		dropHold(e.Queue)
	} else {
		dropHold(e.Context)
	}
}

func (*Event) destroy() {}

// NewUserEvent creates an event that the host completes.
func (c *Context) NewUserEvent(at finding.HostCall) *Event {
	e := &Event{Context: c, Type: commandUser, status: Submitted}
	c.platform.ownership.openUserEvents++
	hold(c)
	c.platform.publish(e, at)
	return e
}

// SetStatus ends a user event.
func (e *Event) SetStatus(status Status) error {
	switch {
	case e.Type != commandUser:
		return InvalidEvent.Because("the event belongs to a command, and is not a user event").withRelated(creation(e))
	case status > Complete:
		return InvalidValue.Because("the status is %d, but must be CL_COMPLETE or negative", status)
	case e.ended():
		return InvalidOperation.Because("the status of a user event can be set only once").withRelated(creation(e))
	}
	p := e.platform
	e.clock.Join(p.races.host)
	p.ownership.openUserEvents--
	p.rehashQueuedTransfers()
	e.end(status)
	p.startWorker()
	return nil
}

func (e *Event) ended() bool { return e.status <= Complete }

// follow makes a new command wait for an event.
func (e *Event) follow(earlier *Event, listed bool) {
	e.dependOn(earlier)
	if earlier.ended() {
		e.inherit(earlier, listed)
		return
	}
	if earlier.dependents == nil {
		earlier.dependents = earlier.dependentsArray[:0]
	}
	earlier.dependents = append(earlier.dependents, dependent{e, listed})
	e.unmetDependencies++
}

// inherit orders a command after an event that has ended. A failure is passed on only through a wait list.
func (e *Event) inherit(earlier *Event, listed bool) {
	e.clock.Join(earlier.clock)
	e.waitListFailed = e.waitListFailed || listed && earlier.status < Complete
}

// end gives an event its last status. The commands that waited only for it become ready.
func (e *Event) end(status Status) {
	e.advance(status)
	for _, f := range e.dependents {
		f.event.inherit(e, f.listed)
		f.event.unmetDependencies--
		if f.event.unmetDependencies == 0 {
			e.platform.makeReady(f.event)
		}
	}
	e.dependents = nil
	e.dependentsArray = [1]dependent{}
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
	e.callbacks = append(e.callbacks, eventCallback{on, call, e.platform.Caller})
	e.releaseCallbacks()
	return nil
}

// releaseCallbacks makes those callbacks due whose status the event has reached.
func (e *Event) releaseCallbacks() {
	p := e.platform
	if e.ended() && p.holdCallbacks(e) {
		return
	}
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

// Poll returns the event's status. If that shows the host the command's end, it counts as having waited for it.
func (e *Event) Poll() Status {
	if !e.ended() {
		e.platform.runWhilePolled(e)
	}
	if e.ended() {
		e.platform.observe(e)
		e.platform.startWorkerSoon()
	} else {
		e.platform.startWorker()
	}
	return e.status
}

func (e *Event) profiled() bool { return e.Queue != nil && e.Queue.Flags&Profiling != 0 }

// Time returns when a complete command reached a status.
func (e *Event) Time(status Status) (uint64, error) {
	e.checkTimeIsKnown()
	if !e.profiled() || e.Poll() != Complete {
		return 0, ProfilingInfoNotAvailable.Answer("the event is not that of a complete command in a profiling queue")
	}
	return e.times[status], nil
}

// checkTimeIsKnown warns of a query for a command's times that a real device may refuse. What counts is whether the
// host has seen the command end, and not whether it happens to have ended here.
func (e *Event) checkTimeIsKnown() {
	p := e.platform
	var message, hint string
	switch {
	case e.Queue == nil:
		return
	case !e.profiled():
		message = "the host asks for the time of a command whose queue does not record times"
		hint = "create the queue with CL_QUEUE_PROFILING_ENABLE"
	case !e.ended() || !p.races.host.Covers(e.stamp):
		message = "the host asks for the time of a command before it has waited for that command"
		hint = "call clWaitForEvents or clFinish first; until the command is complete, the query fails and gives no time"
	default:
		return
	}
	p.report(warning(message, hint, related("enqueued", "the command was enqueued", e.created)), p.Caller.At)
}

// Wait waits for the end of some events.
func Wait(events []*Event) (err error) {
	for _, e := range events {
		if err := events[0].Context.owns(e, e.Context); err != nil {
			return err
		}
	}
	events[0].platform.beginWait(events...)
	for _, e := range events {
		e.platform.await(e)
		if e.status < Complete {
			err = ExecStatusErrorForEventsInWaitList.Answer("an event has failed")
		}
	}
	return err
}

// failure is the answer to a blocking call whose command has failed. Any mistake was reported then.
func (e *Event) failure() error { return Code(e.status).Answer("the command has failed") }
