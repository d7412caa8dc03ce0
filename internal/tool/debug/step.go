package debug

import (
	"errors"
	"fmt"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
)

// This file has the commands that go forwards: continuing, stepping, and running to a work-item of another group.

// pollClock is how many instructions an interpreted group executes between two looks at the user's requests.
const pollClock = 1 << 18

// A stepRule reports whether a step that starts at one place may stop at another.
type stepRule func(from, to *ir.Pos) bool

// into may stop anywhere.
func into(_, _ *ir.Pos) bool { return true }

// over may stop in the same call, or in one of its callers.
func over(from, to *ir.Pos) bool { return from.Caller == to.Caller || out(from, to) }

// out may stop only in one of the callers.
func out(from, to *ir.Pos) bool { return from.Caller != nil && over(from.Caller, to) }

func sameLine(a, b *ir.Pos) bool { return a.Line == b.Line && a.File == b.File && a.Caller == b.Caller }

var (
	steps     = map[api.Motion]stepRule{api.StepInto: into, api.StepOver: over, api.StepOut: out}
	backSteps = map[api.Motion]stepRule{api.ReverseStepInto: into, api.ReverseStepOver: over, api.ReverseStepOut: out}
)

// commandFor returns the command that carries out a request to resume.
func (l *launch) commandFor(motion api.Motion) (command, error) {
	state, from, atLineStart := l.where(l.focus)
	switch {
	case motion == api.Continue:
		return (*launch).resume, nil
	case motion == api.ReverseContinue:
		return (*launch).resumeBackwards, nil
	case backSteps[motion] != nil:
		return func(l *launch) (*stopCause, error) { return l.stepBack(from, atLineStart, backSteps[motion]) }, nil
	case steps[motion] == nil:
		return nil, fmt.Errorf("there is no motion %q", motion)
	case state == api.Ended:
		return nil, errors.New("the work-item has ended; choose another, step back, or continue")
	}
	return func(l *launch) (*stopCause, error) { return l.step(from, steps[motion]) }, nil
}

// where is like group.where. But the work-item that caused a stop at a watchpoint or a finding is shown at the
// operation that caused it, although it has already executed that.
func (l *launch) where(item int) (state api.State, at *ir.Pos, atLineStart bool) {
	state, at, atLineStart = l.group.where(item)
	cause := l.cause
	byOperation := cause.reason == api.AtWatchpoint || cause.reason == api.AtFinding
	if byOperation && cause.item == item && cause.at != nil && state != api.Ended {
		return state, cause.at, false
	}
	return state, at, atLineStart
}

// resume runs up to the next stop. It returns nil at the end of the launch.
func (l *launch) resume() (*stopCause, error) {
	for {
		if l.group == nil {
			if err := l.skipToStoppingGroup(); err != nil || l.next == l.total {
				return nil, err
			}
			if err := l.enter(l.next); err != nil {
				return nil, err
			}
			l.expectsStop = false
		}
		if cause, err := l.runToStop(interp.Everyone, nil); cause != nil || err != nil {
			return cause, err
		}
		l.leave()
		l.interruptibleFrom = 0
	}
}

// step runs the work-item in focus to the next line that the rule allows, or until its function returns.
func (l *launch) step(from *ir.Pos, allowed stepRule) (*stopCause, error) {
	left := false // whether it has left the line that it started on; until then, breakpoints do not count
	cause, err := l.runToStop(l.focus, func(e *event) bool {
		left = left || !sameLine(from, e.at)
		if !left {
			e.points = nil
		}
		if e.returned {
			return out(from, e.at)
		}
		return !sameLine(from, e.at) && allowed(from, e.at)
	})
	if cause == nil && err == nil {
		cause = &stopCause{reason: api.ItemEnded, item: l.focus}
	}
	return cause, err
}

// runToStop interprets the group up to a stop. It returns nil if the group or the favoured work-item ends first.
//
// For a step, favoured is the work-item that steps, and arrived is asked at each of its statements and returns whether
// the step ends there. Otherwise they are interp.Everyone and nil.
func (l *launch) runToStop(favoured int, arrived func(*event) bool) (*stopCause, error) {
	l.group.stepper.ForgetLastTurn()
	for {
		if err := l.bindPoints(); err != nil {
			return nil, err
		}
		if l.isCancelled() {
			return nil, errCancelled
		}
		l.flushOutputIfDue()
		clock := l.group.stepper.Clock()
		interrupted := l.service.interrupted.Load() && clock >= l.interruptibleFrom
		e, more := l.group.run(favoured, clock+pollClock, eventFilter{
			breakpoints: true, watchpoints: true, bugs: l.stopsAtFindings(),
			marks: arrived != nil || interrupted, item: favoured,
		})
		switch {
		case e != nil:
			if cause, err := l.stopFor(e, arrived, interrupted); cause != nil || err != nil {
				return cause, err
			}
		case l.group.stepper.Stuck():
			return l.stopForWait(favoured)
		case !more:
			return nil, nil
		case interrupted: // no statement came up to stop at, as in an empty loop
			return &stopCause{reason: api.Interrupted, item: l.busyItem()}, nil
		}
	}
}

// stopFor returns the stop that an event causes, or nil. A breakpoint takes precedence over the end of a step.
func (l *launch) stopFor(e *event, arrived func(*event) bool, interrupted bool) (*stopCause, error) {
	if e.finding != nil {
		return l.stopForBug(e)
	}
	if len(e.expired) > 0 {
		for _, bp := range e.expired {
			bp.expired.Store(true)
		}
		hasExpired := func(bp *boundPoint) bool { return bp.expired.Load() }
		l.points.watchpoints = slices.DeleteFunc(l.points.watchpoints, hasExpired)
		return &stopCause{reason: api.LeftScope, item: e.item}, nil
	}
	stepped := e.mark && arrived != nil && arrived(e)
	switch cause := l.testPoints(e, true); {
	case cause != nil:
		return cause, nil
	case stepped:
		return &stopCause{reason: api.Stepped, item: e.item}, nil
	case interrupted && e.mark:
		return &stopCause{reason: api.Interrupted, item: e.item}, nil
	}
	return nil, nil
}

// busyItem returns the first work-item that has started, has not ended and does not wait at a barrier.
func (l *launch) busyItem() int {
	for i := range l.group.items {
		if state, _, _ := l.group.where(i); state == api.Paused {
			return i
		}
	}
	return 0
}

// focusOtherGroup goes to the start of a work-item in another group. It replaces the user's configuration by one
// breakpoint at that place, so only an interrupt stops it on the way.
func (l *launch) focusOtherGroup(id api.ID, item engine.Item) (*stopCause, error) {
	if item.Group < l.next {
		if _, err := l.seekGroup(item.Group, nil); err != nil {
			return nil, err
		}
		l.forgetHistoriesFrom(item.Group)
	}
	atStart := newPoint(0, api.Filter{Item: &id}, &configuration{})
	atStart.breakpoint = &api.Breakpoint{}
	delete(l.firstHits, atStart.id)
	l.focusTarget = &configuration{points: []*point{atStart}}
	defer func() { l.focusTarget = nil }()
	cause, err := l.resume()
	if cause != nil && cause.reason == api.AtBreakpoint {
		cause.reason = api.Focused
		cause.ids = nil
	}
	return cause, err
}
