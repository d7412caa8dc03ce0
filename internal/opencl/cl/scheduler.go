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

	// prepare, run and record are called in turn, unless the command is doomed.
	prepare(e *Event)
	run() error
	record(e *Event)

	// mayWrite reports whether run could change a range of addresses.
	mayWrite(addresses memory.Range) bool
	// touchesHost reports whether run needs memory that the host owns.
	touchesHost() bool
}

// The scheduler runs one command at a time, as a launch uses every core by itself. Of those that
// are ready it takes the oldest, so that a program with a missing dependency still computes what was meant.
//
// Handing a command to another thread costs more than a small launch does. So enqueueing wakes
// nobody: a host thread that waits runs the commands itself, and otherwise a worker goroutine
// does, which starts after a short delay, or at once on a flush, and ends when nothing is ready.
type scheduler struct {
	ready   readyCommands
	pending int    // commands that have not ended
	running *Event // nil if none
	// started counts the commands that have, and that do any work; remaps those of them that map or unmap.
	started, remaps uint64

	worker bool        // a worker exists
	timer  *time.Timer // starts one
	timed  bool        // the timer is set
	paused bool        // the process is exiting, and the host has not flushed, polled or waited since
}

const (
	workerDelay = 200 * time.Microsecond
	// maxBacklog is the number of pending commands from which the host is slowed down.
	maxBacklog = 1 << 13
)

func (p *Platform) submit(e *Event) {
	p.scheduler.pending++
	if e.blockers == 0 {
		p.makeReady(e)
	}
}

func (p *Platform) makeReady(e *Event) {
	e.advance(Submitted)
	heap.Push(&p.scheduler.ready, e)
}

// pace follows each non-blocking enqueue. It sees that the command will run, and that a host which
// never waits cannot fill the memory with commands. It never waits for a command's end.
func (p *Platform) pace() {
	s := &p.scheduler
	if s.pending > maxBacklog && (s.running != nil || len(s.ready) > 0) {
		p.startWorker()
		_ = p.unlocked(func() error { time.Sleep(time.Millisecond); return nil })
	}
	p.startWorkerSoon()
}

func (s *scheduler) needsWorker() bool { return len(s.ready) > 0 && !s.worker && !s.paused }

func (p *Platform) startWorker() {
	s := &p.scheduler
	if s.paused = false; s.needsWorker() {
		s.worker = true
		go p.locked(runningCommands, p.work)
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
			if s.timed = false; s.needsWorker() {
				p.work()
			}
		})
	})
}

const runningCommands = "running commands"

// work is the worker. If a waiter is running a command, that waiter will see to the rest.
func (p *Platform) work() {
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

// await returns when an event has ended, and notes that the host knows.
func (p *Platform) await(e *Event) {
	for !e.ended() {
		if p.scheduler.canRun() {
			p.runNext()
		} else {
			e.awaited = true
			p.sendCallbacks()
			p.changed.Wait()
		}
	}
	p.scheduler.paused = false
	p.startWorkerSoon()
	p.observe(e)
	p.awaitCallbacks()
}

// waitAtMost waits until something that Platform.changed announces is true, or the time is up.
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
	if err := guarded(func() error { return p.execute(e) }); err != nil {
		status = Status(p.explain(err, e.created))
	}
	s.running = nil
	s.pending--
	// Whatever goes wrong, the event ends, and nobody waits for ever.
	if err := guarded(func() error { p.tidyAfter(e); return nil }); err != nil {
		status = Status(p.explain(err, e.created))
	}
	e.end(status)
	p.sendCallbacks()
}

func (p *Platform) tidyAfter(e *Event) {
	defer e.Queue.remove(e)
	if w := e.work; w != nil {
		e.work = nil
		p.resumeLoans()
		w.release(e)
	}
}

var errDoomed = ExecStatusErrorForEventsInWaitList.Answer("an event in the wait list has failed")

func (p *Platform) execute(e *Event) error {
	if e.stamp = p.races.timeline.Stamp(&e.clock); e.doomed {
		return errDoomed
	}
	e.advance(Running)
	if p.Finished != nil {
		defer p.announce(e, time.Now())
	}
	if e.work == nil {
		return nil
	}
	p.scheduler.started++
	p.suspendLoans(e.work)
	e.work.prepare(e)
	if err := p.unlocked(func() error { return e.work.run() }); err != nil {
		return err
	}
	e.work.record(e)
	return nil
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
