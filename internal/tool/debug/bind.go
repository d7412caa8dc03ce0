package debug

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
)

// boundPoints are the breakpoints and watchpoints of a configuration that can be hit in one launch.
type boundPoints struct {
	*configuration
	all         []*boundPoint
	breakpoints map[statement][]*boundPoint
	watchpoints []*boundPoint
}

// A boundPoint is a breakpoint or a watchpoint whose place has been resolved for one launch.
type boundPoint struct {
	*point
	// If inOneGroup is set, the point counts only in that group, and there only in the work-item local, which may be
	// interp.Everyone. Such a point needs no probe.
	inOneGroup bool
	group      uint64
	local      int

	statements []statement  // where a breakpoint stops
	region     api.Region   // what a watchpoint watches
	typ        *ir.DataType // the type of the region
}

// covers reports whether the point counts in a work-item.
func (bp *boundPoint) covers(group uint64, item int) bool {
	return !bp.inOneGroup || bp.group == group && (bp.local == item || bp.local == interp.Everyone)
}

// bindPoints binds the points of the configuration to the launch, unless they are bound already.
func (l *launch) bindPoints() error {
	c := cmp.Or(l.focusTarget, l.service.configured.Load())
	if c == l.points.configuration {
		return nil
	}
	l.points = boundPoints{configuration: c, breakpoints: map[statement][]*boundPoint{}}
	l.probed = probeResults{}
	for _, p := range c.points {
		if p.problem != nil {
			continue
		}
		bp, err := l.bind(p)
		if err != nil {
			return err
		}
		if bp == nil {
			continue
		}
		l.points.all = append(l.points.all, bp)
		if p.watchpoint != nil {
			l.points.watchpoints = append(l.points.watchpoints, bp)
		}
		for _, s := range bp.statements {
			if !slices.Contains(l.points.breakpoints[s], bp) {
				l.points.breakpoints[s] = append(l.points.breakpoints[s], bp)
			}
		}
	}
	if len(l.points.all) > 0 && !l.serial {
		l.serial = l.replay.OrderMatters()
	}
	return nil
}

// bind resolves a point for this launch. It returns nil if the point cannot be hit in it.
func (l *launch) bind(p *point) (*boundPoint, error) {
	bp := &boundPoint{point: p, local: interp.Everyone}
	if p.item != nil {
		if !l.has(*p.item) {
			return nil, nil
		}
		item, _ := l.find(*p.item)
		bp.restrictTo(item)
	}
	if p.watchpoint != nil {
		if watches, err := l.bindWatchpoint(bp); !watches {
			return nil, err
		}
		return bp, nil
	}
	if p.breakpoint.Line == 0 && p.breakpoint.Function == "" && p.item == nil {
		bp.restrictTo(engine.Item{}) // a breakpoint at the start of the launch stops only its first work-item
	}
	bp.statements = l.statementsOf(p)
	if len(bp.statements) == 0 {
		return nil, nil
	}
	return bp, nil
}

func (bp *boundPoint) restrictTo(item engine.Item) {
	bp.inOneGroup = true
	bp.group = item.Group
	bp.local = int(item.Local)
}

// statementsOf returns where a breakpoint stops. It caches its answers, as a kernel may be launched a million times.
func (l *launch) statementsOf(p *point) []statement {
	l.service.mutex.Lock()
	defer l.service.mutex.Unlock()
	place := api.Breakpoint{File: p.breakpoint.File, Line: p.breakpoint.Line, Function: p.breakpoint.Function}
	found, known := l.program.bound[place]
	if !known {
		found = l.program.statementsOf(&place)
		l.program.bound[place] = found
	}
	return found
}

// testPoints returns the stop for those of an event's points whose conditions hold or cannot be evaluated, or nil if
// there are none. Only when going forwards does it count hits and apply the tests of hit counts.
func (l *launch) testPoints(e *event, forwards bool) *stopCause {
	cause := &stopCause{reason: api.AtBreakpoint, item: e.item, at: e.at}
	for _, bp := range e.points {
		holds := true
		var err error
		if bp.condition != nil {
			holds, err = bp.condition.Holds(l.group.scope(e.item, e.at))
		}
		switch {
		case err != nil:
			cause.notes = append(cause.notes, fmt.Sprintf("the condition of %d cannot be evaluated: %v", bp.id, err))
		case !holds:
			continue
		case forwards:
			hits := bp.hits.Add(1)
			if !bp.passes(hits) {
				continue
			}
		}
		cause.ids = append(cause.ids, bp.id)
		if bp.watchpoint != nil && cause.access == nil {
			cause.reason = api.AtWatchpoint
			cause.access = l.group.describeAccess(bp, e)
		}
	}
	if len(cause.ids) == 0 {
		return nil
	}
	return cause
}
