package debug

import (
	"cmp"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/replay"
)

// A group is the one that is being stepped through. It is the replay.Watcher of its stepper.
type group struct {
	launch  *launch
	stepper *replay.Group
	symbols *symbols
	number  uint64
	items   []item
	script  *script
	applied int // of the script's edits

	listening listening
	heard     *event
}

// listening says what makes a group pause.
type listening struct {
	breakpoints, watchpoints, bugs bool
	// marks says to pause at the statements and returns of one work-item, or of interp.Everyone.
	marks bool
	item  int
}

// An event is something that one work-item has just done.
type event struct {
	item int
	at   *ir.Pos

	mark   bool // of a statement, unless it has returned
	back   bool // from a call
	traps  []*trap
	access *access

	bug     check.Bug
	finding *finding.Finding
}

// A script is all that the user has done to a group, which is enough to repeat it.
type script struct {
	turns []turn
	edits []edit
}

// A turn is a time during which one work-item, or interp.Everyone, was favoured.
type turn struct {
	favoured int
	until    uint64
}

// cut forgets what came after a time, and reports whether that includes an edit.
func (s *script) cut(clock uint64) bool {
	if i := slices.IndexFunc(s.turns, func(t turn) bool { return t.until >= clock }); i >= 0 {
		s.turns = s.turns[:i+1]
		s.turns[i].until = clock
	}
	edits := len(s.edits)
	s.edits = slices.DeleteFunc(s.edits, func(e edit) bool { return e.clock > clock })
	return len(s.edits) < edits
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

func (g *group) begin(number uint64, s *script) {
	g.number, g.script, g.applied, g.listening = number, s, 0, listening{}
	for i := range g.items {
		g.items[i].reset()
	}
	g.stepper.Begin(number)
}

func (g *group) hear(e event) {
	g.heard = &e
	g.stepper.Pause()
}

// run goes on from the end of the script, up to an event or a time. It returns false if the group or the favoured work-item ends.
func (g *group) run(favoured int, until uint64, to listening) (e *event, more bool) {
	e, more = g.move(favoured, until, to)
	if turns := g.script.turns; len(turns) > 0 && turns[len(turns)-1].favoured == favoured {
		turns[len(turns)-1].until = g.stepper.Clock()
	} else {
		g.script.turns = append(g.script.turns, turn{favoured, g.stepper.Clock()})
	}
	return e, more
}

func (g *group) move(favoured int, until uint64, to listening) (e *event, more bool) {
	g.listening, g.heard = to, nil
	more = g.stepper.Run(favoured, until)
	return g.heard, more
}

// play follows the script up to a time. Past the script's end it lets the group run by itself, and adds that to it.
func (g *group) play(until uint64, to listening, visit func(*event)) {
	for more := true; ; {
		clock, edits := g.stepper.Clock(), g.script.edits
		for ; g.applied < len(edits) && edits[g.applied].clock <= clock; g.applied++ {
			g.apply(edits[g.applied])
		}
		if clock >= until || !more {
			return
		}
		limit := until
		if g.applied < len(edits) {
			limit = min(limit, edits[g.applied].clock)
		}
		var e *event
		if i, _ := slices.BinarySearchFunc(g.script.turns, clock+1, func(t turn, next uint64) int { return cmp.Compare(t.until, next) }); i < len(g.script.turns) {
			e, more = g.move(g.script.turns[i].favoured, min(limit, g.script.turns[i].until), to)
		} else {
			e, more = g.run(interp.Everyone, limit, to)
		}
		if e != nil {
			visit(e)
		}
	}
}

// Mark implements replay.Watcher.
func (g *group) Mark(mark *ir.Value, number int, args []uint64) {
	it, marker := &g.items[number], mark.Aux.(ir.Marker)
	switch marker.Kind {
	case ir.Declare:
		it.homes[g.symbols.variables[marker.Object].number] = g.pointer(marker, args)
	case ir.Assign:
		g.assign(it, marker, max(mark.Args[0].Type.Size(), 1), args) // a function returns a bool as one bit
	case ir.Forget:
		it.forget(g.symbols.lifted[marker.Object])
	case ir.Statement, ir.Returned:
		if it.last = mark.Pos; marker.Pointer {
			it.result = g.pointer(marker, args)
		} else {
			it.result = pointer{lifted: g.symbols.lifted[marker.Object]}
		}
		e := event{item: number, at: mark.Pos, mark: true, back: marker.Kind == ir.Returned}
		followed := g.listening.item == number || g.listening.item == interp.Everyone
		if g.listening.breakpoints && !e.back && (!g.listening.marks || followed) {
			for _, t := range g.launch.traps.breakpoints[statementOf(mark)] {
				if t.covers(g.number, number) {
					e.traps = append(e.traps, t)
				}
			}
		}
		if e.traps != nil || g.listening.marks && followed {
			g.hear(e)
		}
	}
}

// where returns a work-item's state and place. For one that has ended, that is the last in the kernel's own function.
// It also says whether the work-item is at the start of its line.
func (g *group) where(number int) (state api.State, at *ir.Pos, fresh bool) {
	last := g.items[number].last
	previous, next, waiting := g.stepper.Where(number)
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
	case previous != nil && previous.Op == ir.Mark && previous.Pos == last && previous.Aux.(ir.Marker).Kind <= ir.Returned:
		return api.Paused, last, previous.IsStatement()
	case next.Op == ir.Mark && !next.IsStatement():
		return api.Paused, last, false
	}
	return api.Paused, cmp.Or(next.Pos, last), next.IsStatement()
}
