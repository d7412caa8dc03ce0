package cl

// A driver need not start a command before its queue is flushed, so a host that waits for an unflushed command may wait
// for ever. clinic runs every command at once, but it tells the host of an unflushed command's progress only with some
// delay, as such a driver would never tell it. That shows whether the host is waiting: it asks for the status again and
// again, or it makes no further call while a callback is due, but makes one as soon as that has run.

import (
	"slices"
	"time"

	"clinic/internal/core/finding"
)

// flushes is the state of the check for commands that are awaited and were never flushed.
type flushes struct {
	warned map[finding.HostCall]bool // the calls that have had a warning
	// undelayed are the calls that get their answers at once, as they have had a warning or the longest delay.
	undelayed map[finding.HostCall]bool

	held       []*Event // those whose callbacks wait for a flush
	timed      bool     // a timer will look at them
	called     bool     // a call has ended since the timer was set
	callers    int      // how many calls are in progress
	busyRounds int      // how often in a row the timer has found that the host makes calls

	// sleepers have got their callbacks at wokenAt, after a silence. They may have been waiting, or just working.
	sleepers []sleeper
	wokenAt  time.Time
}

// A sleeper is a call that has set a callback, with the unflushed command that the callback needed.
type sleeper struct {
	by      Caller
	command commandRef
}

const (
	// pollsOfWaitingHost is how often a host must ask for a status, without creating an object or a command in between,
	// to count as waiting. One that does other work in between is told the truth after mostUnansweredPolls.
	pollsOfWaitingHost  = 3
	mostUnansweredPolls = 16

	// silenceOfWaitingHost is how long a host must make no call to count as waiting for a callback.
	silenceOfWaitingHost = 400 * time.Millisecond
	// reactionOfWaitingHost is how soon after the callback it must then make a call.
	reactionOfWaitingHost = 200 * time.Millisecond
	mostBusyRounds        = 3
	mostHeldCallbacks     = 256
)

// unflushedPolls counts the queries of a command's status between its start and its flush.
type unflushedPolls struct {
	serial     uint32 // the low bits of Platform.serial at the last of them
	all, inRow uint8
}

// A commandRef identifies a command without keeping its event alive.
type commandRef struct {
	queue  *Queue
	serial uint64
	at     finding.HostCall
}

func (c commandRef) flushed() bool { return c.serial <= c.queue.flushed }

// dependencies are the commands of other queues that a command waits for, directly or not, and that were not flushed
// when it was enqueued. Only the last of each queue is listed. A list is shared, and never changes. Nil is empty.
type dependencies struct{ commands []commandRef }

func (d *dependencies) list() []commandRef {
	if d == nil {
		return nil
	}
	return d.commands
}

// join returns the commands of both lists, perhaps without those that have been flushed since.
func (d *dependencies) join(other *dependencies) *dependencies {
	if other == nil || other == d {
		return d
	}
	if d == nil && !slices.ContainsFunc(other.commands, commandRef.flushed) {
		return other
	}
	var joined []commandRef
	for _, c := range slices.Concat(d.list(), other.commands) {
		i := slices.IndexFunc(joined, func(known commandRef) bool { return known.queue == c.queue })
		switch {
		case c.flushed():
		case i < 0:
			joined = append(joined, c)
		case c.serial > joined[i].serial:
			joined[i] = c
		}
	}
	if joined == nil {
		return nil
	}
	return &dependencies{joined}
}

func (e *Event) ref() commandRef { return commandRef{e.Queue, e.serial, e.created} }

// dependOn notes that a new command waits for an event.
func (e *Event) dependOn(earlier *Event) {
	e.needs = e.needs.join(earlier.needs)
	if earlier.Queue != nil && earlier.Queue != e.Queue && !earlier.ref().flushed() {
		e.needs = e.needs.join(&dependencies{[]commandRef{earlier.ref()}})
	}
}

// awaitsFlush returns an unflushed command without which an event cannot end, if there is one. It passes over the
// queues that another thread has used last, as that thread may be just about to flush them.
func (e *Event) awaitsFlush(waiter Thread) (commandRef, bool) {
	if e.ended() && e.platform.races.host.Covers(e.stamp) {
		return commandRef{}, false // the host has seen it end
	}
	isStuck := func(c commandRef) bool { return !c.flushed() && c.queue.lastThread == waiter }
	if e.Queue != nil && isStuck(e.ref()) {
		return e.ref(), true
	}
	if i := slices.IndexFunc(e.needs.list(), isStuck); i >= 0 {
		return e.needs.commands[i], true
	}
	return commandRef{}, false
}

// markFlushed notes a call that flushes the queue. Apart from clFlush, those that block do so, and each release.
func (q *Queue) markFlushed() {
	p := q.platform
	q.flushed = p.serial
	if len(p.flushes.held) > 0 {
		p.releaseHeldCallbacks()
	}
}

// warnOfMissingFlush reports a call, once, and takes the command to be flushed from then on.
func (p *Platform) warnOfMissingFlush(at finding.HostCall, how string, c commandRef) {
	f := &p.flushes
	if !f.warned[at] {
		p.report(warning(how+" a command that was never flushed, and that a driver need never start",
			"call clFlush on that command's queue first", related("enqueued", "that command was enqueued", c.at)), at)
	}
	if f.warned == nil {
		f.warned = map[finding.HostCall]bool{}
	}
	f.warned[at] = true
	p.endDelays(at, c)
}

// endDelays takes a command to be flushed, and spares a call all further delays, so that a loop is slowed only once.
func (p *Platform) endDelays(at finding.HostCall, c commandRef) {
	f := &p.flushes
	if f.undelayed == nil {
		f.undelayed = map[finding.HostCall]bool{}
	}
	f.undelayed[at] = true
	c.queue.markFlushed()
}

// beginWait is called when the host begins to wait for some events in a call. That flushes their own queues only.
func (p *Platform) beginWait(events ...*Event) {
	p.noteBlockingCall()
	for _, e := range events {
		if e.Queue != nil {
			e.Queue.markFlushed()
		}
	}
	for _, e := range events {
		if c, stuck := e.awaitsFlush(p.Caller.Thread); stuck {
			p.warnOfMissingFlush(p.Caller.At, functionOf(p.Caller.At)+" waits, through a wait list, for", c)
		}
	}
}

// Status answers the host's query for the event's status.
func (e *Event) Status() Status {
	p := e.platform
	c, stuck := e.awaitsFlush(p.Caller.Thread)
	if !stuck {
		return e.Poll()
	}
	if p.flushes.undelayed[p.Caller.At] {
		c.queue.markFlushed()
		return e.Poll()
	}
	if e.status <= Running {
		e.unflushedPolls.count(uint32(p.serial))
	}
	switch {
	case e.unflushedPolls.inRow >= pollsOfWaitingHost:
		p.warnOfMissingFlush(p.Caller.At, "the host polls an event that needs", c)
	case e.unflushedPolls.all >= mostUnansweredPolls:
		p.endDelays(p.Caller.At, c)
	default:
		p.startWorker()
		return Queued
	}
	return e.Poll()
}

func (u *unflushedPolls) count(serial uint32) {
	if u.serial != serial {
		u.serial = serial
		u.inRow = 0
	}
	u.inRow++
	u.all++
}

// holdCallbacks reports whether the callbacks of an event must wait for a flush. If so, it sees to their release.
func (p *Platform) holdCallbacks(e *Event) bool {
	f := &p.flushes
	if !e.mustHoldCallbacks() {
		return false
	}
	if slices.Contains(f.held, e) {
		return true
	}
	if len(f.held) == mostHeldCallbacks {
		return false
	}
	f.held = append(f.held, e)
	p.timeSilence()
	return true
}

// lastRegistration returns the caller that has given the event its last callback. It must have one.
func (e *Event) lastRegistration() Caller { return e.callbacks[len(e.callbacks)-1].by }

func (e *Event) mustHoldCallbacks() bool {
	if len(e.callbacks) == 0 {
		return false
	}
	by := e.lastRegistration()
	_, stuck := e.awaitsFlush(by.Thread)
	return stuck && !e.platform.flushes.undelayed[by.At]
}

// releaseHeldCallbacks lets those callbacks run that need not wait any longer. They do not run on the calling thread,
// which may hold a lock that they take.
func (p *Platform) releaseHeldCallbacks() {
	p.flushes.held = slices.DeleteFunc(p.flushes.held, func(e *Event) bool {
		if e.mustHoldCallbacks() {
			return false
		}
		e.releaseCallbacks()
		return true
	})
	p.sendCallbacks()
}

// timeSilence sets a timer, after which a host that has made no call counts as waiting for the held callbacks.
func (p *Platform) timeSilence() {
	f := &p.flushes
	if f.timed {
		return
	}
	f.timed = true
	f.called = false
	time.AfterFunc(silenceOfWaitingHost, func() { p.locked("calling the host back", p.endSilence) })
}

// endSilence releases the held callbacks if the host has made no call since the timer was set. A host that keeps making
// calls might be waiting too, so it gets them after a while, but never a warning.
func (p *Platform) endSilence() {
	f := &p.flushes
	f.timed = false
	silent := !f.called && f.callers == 0 && !p.exiting
	f.busyRounds++
	if !silent && f.busyRounds < mostBusyRounds && len(f.held) > 0 {
		p.timeSilence()
		return
	}
	f.busyRounds = 0
	p.giveUpHolding(silent)
}

// giveUpHolding releases all held callbacks. Silent says that the host may have been waiting for them.
func (p *Platform) giveUpHolding(silent bool) {
	f := &p.flushes
	p.releaseHeldCallbacks()
	for len(f.held) > 0 {
		by := f.held[0].lastRegistration()
		c, _ := f.held[0].awaitsFlush(by.Thread)
		if silent {
			f.sleepers = append(f.sleepers, sleeper{by, c})
			f.wokenAt = time.Now()
		}
		p.endDelays(by.At, c)
	}
}

// judgeSleepers is called when the host makes a call outside a callback, or exits. If its callbacks have just run, it
// has been waiting for them.
func (p *Platform) judgeSleepers() {
	f := &p.flushes
	if len(f.sleepers) > 0 && time.Since(f.wokenAt) <= reactionOfWaitingHost {
		for _, s := range f.sleepers {
			p.warnOfMissingFlush(s.by.At, "the host seems to wait for a callback that needs", s.command)
		}
	}
	f.sleepers = nil
}
