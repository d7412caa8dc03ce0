package cl

import (
	"clinic/internal/core/finding"
	"clinic/internal/opencl/cl/order"
)

// QueueFlags is cl_command_queue_properties.
type QueueFlags uint64

// The properties of a queue.
const (
	OutOfOrder QueueFlags = 1 << iota
	Profiling
	onDevice
	onDeviceDefault
)

// A Queue is a command queue.
type Queue struct {
	Header
	Context *Context
	Flags   QueueFlags
	// Properties is the list that the host gave, with its terminator.
	Properties []uint64

	// predecessor is what each new command waits for: the last command, or in an out-of-order queue the last barrier.
	predecessor *Event

	// In an out-of-order queue, a marker without a wait list comes after all earlier commands, which these record.
	pending map[*Event]struct{} // unfinished commands that no such marker follows yet; nil in an in-order queue
	ended   order.Clock         // the commands that have ended
	needs   *dependencies       // of all its commands

	flushed    uint64 // commands up to this serial number have been flushed
	lastThread Thread // enqueued the last command
}

var queueKind = &Kind{
	"command queue", "cl_command_queue", "command_queue", "clReleaseCommandQueue", InvalidCommandQueue,
}

// Kind implements Object.
func (*Queue) Kind() *Kind { return queueKind }

func (q *Queue) retire() { dropHold(q.Context) }

func (q *Queue) destroy() {
	q.Context.queues--
	if q.pending != nil {
		q.Context.outOfOrder--
	}
	q.predecessor = nil
	q.needs = nil
	endUse(q.Context)
}

// NewQueue creates a command queue.
func (c *Context) NewQueue(at finding.HostCall, flags QueueFlags, properties []uint64) (*Queue, error) {
	if unknown := flags &^ (OutOfOrder | Profiling | onDevice | onDeviceDefault); unknown != 0 {
		return nil, InvalidValue.Because("the queue properties have the unknown bits %#x", unknown)
	}
	if flags&(onDevice|onDeviceDefault) != 0 {
		return nil, InvalidQueueProperties.NotOffered("queues on the device")
	}
	if flags&OutOfOrder != 0 && !c.platform.Device.OutOfOrderQueues {
		c.platform.Tolerate(at, "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE")
	}
	c.platform.noteExpensiveCall()
	q := &Queue{Context: c, Flags: flags, Properties: properties}
	c.queues++
	if flags&OutOfOrder != 0 {
		q.pending = map[*Event]struct{}{}
		c.outOfOrder++
	}
	keepParent(c)
	c.platform.publish(q, at)
	return q, nil
}

// A Request is what every call that enqueues a command has.
type Request struct {
	At       finding.HostCall
	Queue    *Queue
	After    []*Event // the wait list
	Blocking bool
	// WantEvent asks for the command's event. Without it the functions that enqueue return nil.
	WantEvent bool
}

// Marker enqueues a command that ends after the wait list or, if that is empty, after all earlier commands.
func (r *Request) Marker() (*Event, error) { return r.enqueue(&Event{Type: commandMarker}, nil) }

// Barrier enqueues a marker that all later commands of the queue follow.
func (r *Request) Barrier() (*Event, error) { return r.enqueue(&Event{Type: commandBarrier}, nil) }

// enqueue submits a command whose own arguments are valid. Its work may be nil.
func (r *Request) enqueue(e *Event, w work) (*Event, error) {
	q, p := r.Queue, r.Queue.platform
	for _, earlier := range r.After {
		if err := q.Context.owns(earlier, earlier.Context); err != nil {
			return nil, err
		}
	}
	p.initHeader(&e.Header, r.At)
	e.Context = q.Context
	e.Queue = q
	e.work = w
	e.clock = append(e.clockArray[:0], p.races.host...)
	e.advance(Queued)
	use(q)
	if w != nil {
		w.acquire(e)
	}
	for _, earlier := range r.After {
		e.follow(earlier, true)
	}
	q.place(e, len(r.After) == 0)
	q.lastThread = p.Caller.Thread
	p.submit(e)

	if r.WantEvent {
		hold(q)
		p.publish(e, r.At)
	}
	if !r.Blocking {
		p.throttle()
	} else {
		p.beginWait(e)
		p.await(e)
	}
	if r.Blocking && e.status < Complete {
		if r.WantEvent {
			_ = Release(r.At, e) // this cannot fail, as the event has just got its reference
		}
		return nil, e.failure()
	}
	if !r.WantEvent {
		return nil, nil
	}
	return e, nil
}

// place orders a new command within its queue.
func (q *Queue) place(e *Event, noWaitList bool) {
	if q.predecessor != nil {
		e.follow(q.predecessor, false)
	}
	if q.pending == nil || e.Type == commandBarrier {
		q.predecessor = e
	}
	if q.pending == nil {
		return
	}
	if noWaitList && (e.Type == commandMarker || e.Type == commandBarrier) {
		for earlier := range q.pending {
			e.follow(earlier, false)
		}
		q.pending = map[*Event]struct{}{}
		e.clock.Join(q.ended)
		e.needs = e.needs.join(q.needs)
	}
	q.needs = q.needs.join(e.needs)
	q.pending[e] = struct{}{}
}

// remove takes a command that has ended off its queue.
func (q *Queue) remove(e *Event) {
	if q.pending != nil {
		delete(q.pending, e)
		q.ended.Join(e.clock)
	}
	endUse(q)
}

// Flush starts the commands that can run.
func (q *Queue) Flush() {
	q.platform.startWorker()
	q.markFlushed()
}

// Finish waits for all commands in the queue.
func (q *Queue) Finish(at finding.HostCall) error {
	if q.pending != nil {
		_, err := (&Request{At: at, Queue: q, Blocking: true}).Marker()
		return err
	}
	if q.predecessor == nil {
		q.platform.noteBlockingCall()
		return nil
	}
	q.platform.beginWait(q.predecessor)
	q.platform.await(q.predecessor)
	return nil
}
