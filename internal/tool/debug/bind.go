package debug

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/compiler/engine"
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

	// once says that only its first hit in the launch counts.
	once bool

	statements []statement // where a breakpoint stops
	region     api.Region  // what a watchpoint watches
	watchedMemory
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
		if p.problem != nil || p.expired.Load() {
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
	if !p.launchTest.Passes(uint64(l.ordinal)) {
		return nil, nil
	}
	bp := &boundPoint{point: p, local: interp.Everyone, once: p.filterOnce}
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
	b := p.breakpoint
	atKernel := b.Line == 0 && (b.Function == "" || b.Function == l.job.Kernel.Name)
	bp.once = bp.once || atKernel && (b.Function == "" || b.OnceIfKernel)
	if atKernel && bp.once && p.item == nil && p.text == "" {
		bp.restrictTo(engine.Item{}) // the first hit is that of the first work-item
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

// isSpent reports whether a point that counts once in a launch has done so in an earlier group.
func (l *launch) isSpent(bp *boundPoint) bool {
	first, wasHit := l.firstHits[bp.id]
	return bp.once && wasHit && first.group < l.next
}

// testPoints returns the stop for those of an event's points whose conditions hold or cannot be evaluated, or nil if
// there are none. Only when going forwards does it count hits, apply the tests of hit counts, and print messages.
func (l *launch) testPoints(e *event, forwards bool) (cause *stopCause) {
	for _, bp := range e.points {
		if first, wasHit := l.firstHits[bp.id]; bp.once && wasHit && first != l.now() {
			continue
		}
		holds, err := l.conditionHolds(bp, e)
		if holds && forwards {
			holds = l.countHit(bp)
		}
		prints := bp.breakpoint != nil && bp.breakpoint.Message != nil
		if holds && prints && forwards {
			l.output.WriteString(l.group.scope(e.item, e.at).printfOrError(*bp.breakpoint.Message))
		}
		if err == nil && (!holds || prints) {
			continue
		}
		if cause == nil {
			cause = &stopCause{reason: api.AtBreakpoint, item: e.item, at: e.at}
		}
		if err != nil {
			cause.notes = append(cause.notes, fmt.Sprintf("the condition of %d cannot be evaluated: %v", bp.id, err))
		}
		cause.ids = append(cause.ids, bp.id)
		if bp.watchpoint != nil && cause.access == nil {
			cause.reason = api.AtWatchpoint
			cause.access = l.group.describeAccess(bp, e)
		}
	}
	return cause
}

func (l *launch) conditionHolds(bp *boundPoint, e *event) (bool, error) {
	if bp.text == "" {
		return true, nil
	}
	condition, err := l.program.parseQuery(bp.text, e.at)
	if err != nil {
		return false, err
	}
	return condition.Holds(l.group.scope(e.item, e.at))
}

// countHit counts a hit of a point, and reports whether it passes the point's test.
func (l *launch) countHit(bp *boundPoint) bool {
	if bp.once {
		l.firstHits[bp.id] = l.now()
		l.probed = probeResults{} // the rest of the launch needs no probe for this point
	}
	return bp.hitTest.Passes(bp.hits.Add(1))
}
