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

// traps are the points of a configuration that mean something in one launch.
type traps struct {
	*configuration
	all         []*trap
	breakpoints map[statement][]*trap
	watchpoints []*trap
}

// A trap is a point in one launch.
type trap struct {
	*point
	// If it is confined, it counts only in one group, and there in one work-item or interp.Everyone.
	confined bool
	group    uint64
	local    int

	statements []statement
	region     api.Region
	typ        *ir.DataType
}

func (t *trap) covers(group uint64, item int) bool {
	return !t.confined || t.group == group && (t.local == item || t.local == interp.Everyone)
}

// refresh takes note of a new configuration.
func (l *launch) refresh() error {
	c := cmp.Or(l.goal, l.service.configured.Load())
	if c == l.traps.configuration {
		return nil
	}
	l.traps, l.forecast = traps{configuration: c, breakpoints: map[statement][]*trap{}}, forecast{}
	for _, p := range c.points {
		if p.problem != nil {
			continue
		}
		t, err := l.trapFor(p)
		if err != nil {
			return err
		}
		if t == nil {
			continue
		}
		if l.traps.all = append(l.traps.all, t); p.watchpoint != nil {
			l.traps.watchpoints = append(l.traps.watchpoints, t)
		}
		for _, s := range t.statements {
			if !slices.Contains(l.traps.breakpoints[s], t) {
				l.traps.breakpoints[s] = append(l.traps.breakpoints[s], t)
			}
		}
	}
	if len(l.traps.all) > 0 && !l.serial {
		l.serial = l.replay.OrderMatters()
	}
	return nil
}

// trapFor returns nil for a point that cannot be hit in this launch.
func (l *launch) trapFor(p *point) (*trap, error) {
	t := &trap{point: p, local: interp.Everyone}
	if p.item != nil {
		if !l.has(*p.item) {
			return nil, nil
		}
		item, _ := l.find(*p.item)
		t.confine(item)
	}
	if p.watchpoint != nil {
		if watches, err := l.aim(t); !watches {
			return nil, err
		}
		return t, nil
	}
	if p.breakpoint.Line == 0 && p.breakpoint.Function == "" && p.item == nil {
		t.confine(engine.Item{})
	}
	if t.statements = l.statementsOf(p); len(t.statements) == 0 {
		return nil, nil
	}
	return t, nil
}

func (t *trap) confine(item engine.Item) {
	t.confined, t.group, t.local = true, item.Group, int(item.Local)
}

// statementsOf remembers its answers, as a kernel may be launched a million times.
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

// tripped returns the traps whose conditions hold for an event. Going forwards it counts their hits, and tests those too.
func (l *launch) tripped(e *event, forwards bool) *halt {
	h := &halt{reason: api.AtBreakpoint, item: e.item, at: e.at}
	for _, t := range e.traps {
		holds, err := true, error(nil)
		if t.condition != nil {
			holds, err = t.condition.Holds(l.group.world(e.item, e.at))
		}
		if err != nil {
			h.notes = append(h.notes, fmt.Sprintf("the condition of %d cannot be evaluated: %v", t.id, err))
		} else if !holds || forwards && !t.passes(t.hits.Add(1)) {
			continue
		}
		if h.ids = append(h.ids, t.id); t.watchpoint != nil && h.access == nil {
			h.reason, h.access = api.AtWatchpoint, l.group.describeAccess(t, e)
		}
	}
	if len(h.ids) == 0 {
		return nil
	}
	return h
}
