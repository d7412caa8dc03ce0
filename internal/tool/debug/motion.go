package debug

import (
	"errors"
	"fmt"
	"sync/atomic"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
)

// slice is how long a group runs between two looks at the user's requests.
const slice = 1 << 18

// A stride says which statements a step may stop at, from where it starts.
type stride func(from, to *ir.Pos) bool

func into(_, _ *ir.Pos) bool { return true }

func over(from, to *ir.Pos) bool { return from.Caller == to.Caller || out(from, to) }

func out(from, to *ir.Pos) bool { return from.Caller != nil && over(from.Caller, to) }

func sameLine(a, b *ir.Pos) bool { return a.Line == b.Line && a.File == b.File && a.Caller == b.Caller }

var (
	steps     = map[api.Motion]stride{api.StepInto: into, api.StepOver: over, api.StepOut: out}
	backSteps = map[api.Motion]stride{api.ReverseStepInto: into, api.ReverseStepOver: over, api.ReverseStepOut: out}
)

func (l *launch) orderFor(motion api.Motion) (order, error) {
	state, from, fresh := l.where(l.focus)
	switch {
	case motion == api.Continue:
		return (*launch).resume, nil
	case motion == api.ReverseContinue:
		return (*launch).resumeBackwards, nil
	case backSteps[motion] != nil:
		return func(l *launch) (*halt, error) { return l.stepBack(from, fresh, backSteps[motion]) }, nil
	case steps[motion] == nil:
		return nil, fmt.Errorf("there is no motion %q", motion)
	case state == api.Ended:
		return nil, errors.New("the work-item has ended; choose another, step back, or continue")
	}
	return func(l *launch) (*halt, error) { return l.step(from, steps[motion]) }, nil
}

// where is that of the group, but the work-item of a stop is at the very operation that caused it.
func (l *launch) where(item int) (state api.State, at *ir.Pos, fresh bool) {
	state, at, fresh = l.group.where(item)
	if h := l.halted; h.item == item && h.at != nil && (h.reason == api.AtWatchpoint || h.reason == api.AtFinding) && state != api.Ended {
		return state, h.at, false
	}
	return state, at, fresh
}

// resume runs up to the next halt, and returns nil at the end of the launch.
func (l *launch) resume() (*halt, error) {
	for {
		if l.group == nil {
			if err := l.approach(); err != nil || l.next == l.total {
				return nil, err
			}
			if err := l.enter(l.next); err != nil {
				return nil, err
			}
			l.eager = false
		}
		if h, err := l.drive(interp.Everyone, nil); h != nil || err != nil {
			return h, err
		}
		l.leave()
		l.calm = 0
	}
}

func (l *launch) step(from *ir.Pos, allowed stride) (*halt, error) {
	left := false // the first line, whose breakpoints count only then
	h, err := l.drive(l.focus, func(e *event) bool {
		if left = left || !sameLine(from, e.at); !left {
			e.traps = nil
		}
		if e.back {
			return out(from, e.at)
		}
		return !sameLine(from, e.at) && allowed(from, e.at)
	})
	if h == nil && err == nil {
		h = &halt{reason: api.ItemEnded, item: l.focus}
	}
	return h, err
}

// drive runs the group up to a halt, and returns nil if the group or the favoured work-item ends first.
// If there is such a work-item, arrived is asked at each of its marks.
func (l *launch) drive(favoured int, arrived func(*event) bool) (*halt, error) {
	for {
		if err := l.refresh(); err != nil {
			return nil, err
		}
		if l.isCutShort() {
			return nil, errCutShort
		}
		clock := l.group.stepper.Clock()
		interrupted := l.service.interrupted.Load() && clock >= l.calm
		e, more := l.group.run(favoured, clock+slice, listening{
			breakpoints: true, watchpoints: true, bugs: l.stopsAtFindings(), marks: arrived != nil || interrupted, item: favoured,
		})
		switch {
		case e != nil:
			if h, err := l.consider(e, arrived, interrupted); h != nil || err != nil {
				return h, err
			}
		case !more:
			return nil, nil
		case interrupted: // in a loop that has no statement
			return &halt{reason: api.Interrupted, item: l.busyItem()}, nil
		}
	}
}

func (l *launch) consider(e *event, arrived func(*event) bool, interrupted bool) (*halt, error) {
	if e.finding != nil {
		return l.examine(e)
	}
	stepped := e.mark && arrived != nil && arrived(e)
	switch h := l.tripped(e, true); {
	case h != nil:
		return h, nil
	case stepped:
		return &halt{reason: api.Stepped, item: e.item}, nil
	case interrupted && e.mark:
		return &halt{reason: api.Interrupted, item: e.item}, nil
	}
	return nil, nil
}

// busyItem returns the first work-item that is under way.
func (l *launch) busyItem() int {
	for i := range l.group.items {
		if state, _, _ := l.group.where(i); state == api.Paused {
			return i
		}
	}
	return 0
}

// visit goes to the start of a work-item in another group. Only an interrupt stops it on the way.
func (l *launch) visit(id api.ID, item engine.Item) (*halt, error) {
	if item.Group < l.next {
		if _, err := l.reach(item.Group, nil); err != nil {
			return nil, err
		}
		l.forgetScriptsFrom(item.Group)
	}
	passes, _ := api.ParseHits("")
	l.goal = &configuration{points: []*point{{breakpoint: &api.Breakpoint{}, item: &id, passes: passes, hits: new(atomic.Uint64)}}}
	defer func() { l.goal = nil }()
	h, err := l.resume()
	if h != nil && h.reason == api.AtBreakpoint {
		h.reason, h.ids = api.Focused, nil
	}
	return h, err
}
