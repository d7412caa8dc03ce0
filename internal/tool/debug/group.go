package debug

import (
	"cmp"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/replay"
)

// A group is the work-group that is being interpreted. It is the replay.Watcher of its stepper: the stepper calls
// Mark, Recall, Access and Bug as the work-items run, and those pause it at the events that pass the filter.
type group struct {
	launch  *launch
	stepper *replay.Group
	symbols *symbols
	number  uint64
	items   []item
	history *history
	applied int // how many of the history's edits have been made in this run of the group

	filter   eventFilter
	pausedAt *event // the event at which the stepper has paused, or nil
}

// An eventFilter says at which events a group pauses.
type eventFilter struct {
	breakpoints, watchpoints, bugs bool
	// marks says to pause at the statements and returns of one work-item, or of interp.Everyone.
	marks bool
	item  int
}

// An event is something that one work-item has just done.
type event struct {
	item int
	at   *ir.Pos

	mark     bool          // it has come to a statement, or has returned from a call
	returned bool          // it is the latter
	points   []*boundPoint // the breakpoints or watchpoints at this place, whose conditions are still to be tested
	access   *access       // what it did to watched memory, or nil
	expired  []*boundPoint // the watchpoints whose private memory belongs to the call that has returned

	bug     check.Bug
	finding *finding.Finding
}

func newGroup(l *launch) (*group, error) {
	g := &group{launch: l, symbols: l.program.symbols(), items: make([]item, l.grid.GroupSize())}
	for i := range g.items {
		g.items[i] = newItem(g.symbols)
	}
	var err error
	if g.stepper, err = l.replay.Stepper(g); err != nil {
		return nil, err
	}
	return g, nil
}

// begin puts the group at its start. The history says how it is to run.
func (g *group) begin(number uint64, h *history) {
	g.number = number
	g.history = h
	g.applied = 0
	g.filter = eventFilter{}
	for i := range g.items {
		g.items[i].reset()
	}
	g.stepper.Begin(number)
}

func (g *group) pauseAt(e event) {
	g.pausedAt = &e
	g.stepper.Pause()
}

// move interprets the group up to an event that passes the filter, or up to the clock until. It returns the event, if
// there is one. The result more is false if the group or the favoured work-item has ended.
func (g *group) move(favoured int, until uint64, filter eventFilter) (e *event, more bool) {
	g.filter = filter
	g.pausedAt = nil
	more = g.stepper.Run(favoured, until)
	return g.pausedAt, more
}

// Mark implements replay.Watcher. It keeps the work-item's variables up to date, and pauses at statements.
func (g *group) Mark(mark *ir.Value, number int, args []uint64) {
	it := &g.items[number]
	marker := mark.Aux.(ir.Marker)
	switch marker.Kind {
	case ir.Declare:
		it.locations[g.symbols.variables[marker.Object].number] = g.pointer(marker, args)
	case ir.Assign:
		size := max(mark.Args[0].Type.Size(), 1) // a function returns a bool as one bit
		g.watchLifted(mark, number, size)
		g.assign(it, marker, size, args)
	case ir.Forget:
		it.forget(g.symbols.lifted[marker.Object])
	case ir.Statement, ir.Returned:
		it.last = mark.Pos
		if marker.Pointer {
			it.result = g.pointer(marker, args)
		} else {
			it.result = pointer{lifted: g.symbols.lifted[marker.Object]}
		}
		e := event{item: number, at: mark.Pos, mark: true, returned: marker.Kind == ir.Returned}
		followed := g.filter.item == number || g.filter.item == interp.Everyone
		if g.filter.breakpoints && !e.returned && (!g.filter.marks || followed) {
			for _, bp := range g.launch.points.breakpoints[statementOf(mark)] {
				if bp.covers(g.number, number) {
					e.points = append(e.points, bp)
				}
			}
		}
		if g.filter.watchpoints && e.returned {
			e.expired = g.leftScopes(number, mark.Pos)
		}
		if e.points != nil || e.expired != nil || g.filter.marks && followed {
			g.pauseAt(e)
		}
	}
}

// where returns a work-item's state and place, and whether it is at the start of its line. The place of a work-item
// that has ended is its last one in the kernel's own function.
func (g *group) where(number int) (state api.State, at *ir.Pos, atLineStart bool) {
	last := g.items[number].last
	previous, next, waiting := g.stepper.Where(number)
	justMarked := previous != nil && previous.Op == ir.Mark && previous.Pos == last
	switch {
	case next == nil:
		for at = cmp.Or(last, g.symbols.statements[0].pos); at.Caller != nil; {
			at = at.Caller
		}
		return api.Ended, at, false
	case waiting:
		return api.AtBarrier, cmp.Or(next.Pos, last, g.symbols.statements[0].pos), false
	case last == nil:
		return api.NotStarted, cmp.Or(next.Pos, g.symbols.statements[0].pos), true
	case justMarked && (previous.IsStatement() || previous.Aux.(ir.Marker).Kind == ir.Returned):
		return api.Paused, last, previous.IsStatement()
	case next.Op == ir.Mark && !next.IsStatement():
		return api.Paused, last, false
	}
	return api.Paused, cmp.Or(next.Pos, last), next.IsStatement()
}
