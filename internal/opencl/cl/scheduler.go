package cl

import (
	"container/heap"
	"time"

	"clinic/internal/core/memory"
)

// work is what a command does. Only run is called without the lock.
type work interface {
	// acquire is called when the command is enqueued, and release when it ends.
	acquire(e *Event)
	release(e *Event)

	// prepare, run and record are called in turn, unless an event in the command's wait list has failed.
	// record passes what the command has read and written to the check for races.
	prepare(e *Event)
	run() error
	record(e *Event) error

	// appendClaims appends the parts of buffers that run could touch.
	appendClaims(claims []claim) []claim
	// mayWrite reports whether run could change a range of addresses.
	mayWrite(addresses memory.Range) bool
	// touchesHost reports whether run needs memory that the host owns.
	touchesHost() bool
}

// The scheduler runs one command at a time, as a launch uses every core by itself. Of those that
// are ready it takes the oldest, so that a program with a missing dependency still computes what was meant.
//
// Handing a command to another thread costs more than a small launch does, so enqueueing wakes no thread. A thread of
// the host's that waits for a command runs the commands itself. If none waits, a worker goroutine runs them. The
// worker starts after a short delay, or at once on a flush, and ends when no command is ready.
type scheduler struct {
	ready       readyCommands
	pending     int    // commands that have not ended
	running     *Event // nil if none
	started     uint64 // counts the commands that have started, apart from those without work, such as markers
	mapCommands uint64 // counts those among them that map or unmap

	worker bool        // a worker exists
	timer  *time.Timer // starts a worker
	timed  bool        // the timer is set
	polled bool        // the host has polled some command before its end
	paused bool        // the process is exiting, and the host has not flushed, polled or waited since
}

const (
	workerDelay = 200 * time.Microsecond
	// maxBacklog is the number of pending commands from which the host is slowed down.
	maxBacklog = 1 << 13
)

func (p *Platform) submit(e *Event) {
	p.scheduler.pending++
	if e.unmetDependencies == 0 {
		p.makeReady(e)
	}
}

func (p *Platform) makeReady(e *Event) {
	e.advance(Submitted)
	heap.Push(&p.scheduler.ready, e)
}

// throttle is called after each non-blocking enqueue. It makes sure that the command will run, and slows down a host
// that never waits, which would otherwise fill the memory with commands. It never waits for a command's end.
func (p *Platform) throttle() {
	s := &p.scheduler
	if s.pending > maxBacklog && (s.running != nil || len(s.ready) > 0) {
		p.startWorker()
		_ = p.unlocked(func() error {
			time.Sleep(time.Millisecond)
			return nil
		})
	}
	p.startWorkerSoon()
}

func (s *scheduler) needsWorker() bool { return len(s.ready) > 0 && !s.worker && !s.paused }

func (p *Platform) startWorker() {
	s := &p.scheduler
	s.paused = false
	if s.needsWorker() {
		s.worker = true
		go p.locked(runningCommands, p.runWorker)
	}
}

func (p *Platform) startWorkerSoon() {
	s := &p.scheduler
	if s.timed || !s.needsWorker() {
		return
	}
	s.timed = true
	if s.timer != nil {
		s.timer.Reset(workerDelay)
		return
	}
	s.timer = time.AfterFunc(workerDelay, func() {
		p.locked(runningCommands, func() {
			s.timed = false
			if s.needsWorker() {
				p.runWorker()
			}
		})
	})
}

const runningCommands = "running commands"

// runWorker runs commands until none is ready. It also ends if a waiting thread is running a command, as that thread
// starts a new worker when its wait is over.
func (p *Platform) runWorker() {
	s := &p.scheduler
	s.worker = true
	defer func() {
		s.worker = false
		p.changed.Broadcast()
	}()
	for s.canRun() && !s.paused {
		p.runNext()
	}
}

func (s *scheduler) canRun() bool { return s.running == nil && len(s.ready) > 0 }

// await returns when an event has ended, and notes that the host has seen that. Meanwhile it runs ready commands.
func (p *Platform) await(e *Event) {
	for !e.ended() {
		e.awaited = true
		p.runNextOrWait()
	}
	p.scheduler.paused = false
	p.startWorkerSoon()
	p.observe(e)
	p.awaitCallbacks()
}

// runNextOrWait runs a command if it can. Otherwise it waits until Platform.changed is signalled.
func (p *Platform) runNextOrWait() {
	if p.scheduler.canRun() {
		p.runNext()
		return
	}
	if p.scheduler.running == nil { // it waits for a user event, which a callback may be meant to end
		p.giveUpHolding(false)
	}
	p.sendCallbacks()
	p.changed.Wait()
}

// waitAtMost waits until done returns true, or the time is up. It tests done whenever Platform.changed is signalled.
func (p *Platform) waitAtMost(limit time.Duration, done func() bool) {
	expired := false
	timer := time.AfterFunc(limit, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		expired = true
		p.changed.Broadcast()
	})
	defer timer.Stop()
	for !done() && !expired {
		p.changed.Wait()
	}
}

func (p *Platform) runNext() {
	s := &p.scheduler
	e := heap.Pop(&s.ready).(*Event)
	s.running = e
	status := Complete
	if err := catchFaults(func() error { return p.execute(e) }); err != nil {
		status = Status(p.reportError(err, e.created))
	}
	s.running = nil
	s.pending--
	// Whatever goes wrong, the event ends, and nobody waits for ever.
	err := catchFaults(func() error {
		p.cleanUpAfter(e)
		return nil
	})
	if err != nil {
		status = Status(p.reportError(err, e.created))
	}
	e.end(status)
	p.sendCallbacks()
}

func (p *Platform) cleanUpAfter(e *Event) {
	defer e.Queue.remove(e)
	if w := e.work; w != nil {
		e.work = nil
		p.resumeInFlight()
		p.watchTaken()
		w.release(e)
	}
}

var errWaitListFailed = ExecStatusErrorForEventsInWaitList.Answer("an event in the wait list has failed")

func (p *Platform) execute(e *Event) error {
	e.stamp = p.races.timeline.Stamp(&e.clock)
	if e.waitListFailed {
		return errWaitListFailed
	}
	e.advance(Running)
	if p.Finished != nil {
		defer p.reportFinished(e, time.Now())
	}
	if e.work == nil {
		return nil
	}
	p.scheduler.started++
	if err := p.meetRivals(e); err != nil {
		return err
	}
	p.suspendInFlight(e.work)
	e.work.prepare(e)
	if err := p.unlocked(func() error { return e.work.run() }); err != nil {
		return err
	}
	return e.work.record(e)
}

// readyCommands is a heap with the oldest command on top.
type readyCommands []*Event

func (r readyCommands) Len() int           { return len(r) }
func (r readyCommands) Less(i, j int) bool { return r[i].serial < r[j].serial }
func (r readyCommands) Swap(i, j int)      { r[i], r[j] = r[j], r[i] }
func (r *readyCommands) Push(e any)        { *r = append(*r, e.(*Event)) }

func (r *readyCommands) Pop() any {
	last := len(*r) - 1
	e := (*r)[last]
	(*r)[last] = nil
	*r = (*r)[:last]
	return e
}
