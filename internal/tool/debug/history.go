package debug

import (
	"cmp"
	"slices"

	"clinic/internal/exec/interp"
)

// A history records what the user has done to a group: which work-items were stepped when, and what was assigned. The
// stepper is deterministic, so this is enough to repeat the run of the group exactly.
type history struct {
	turns []turn
	edits []edit
}

// A turn is a period in which one work-item ran ahead of the others, or none did if favoured is interp.Everyone. It
// lasts from the end of the previous turn up to the clock until.
type turn struct {
	favoured int
	until    uint64
}

// cut forgets what came after a clock, and reports whether that includes an edit.
func (h *history) cut(clock uint64) bool {
	if i := slices.IndexFunc(h.turns, func(t turn) bool { return t.until >= clock }); i >= 0 {
		h.turns = h.turns[:i+1]
		h.turns[i].until = clock
	}
	edits := len(h.edits)
	h.edits = slices.DeleteFunc(h.edits, func(e edit) bool { return e.clock > clock })
	return len(h.edits) < edits
}

// turnAfter returns the turn that goes on from a clock, or false if the history ends there or earlier.
func (h *history) turnAfter(clock uint64) (turn, bool) {
	i, _ := slices.BinarySearchFunc(h.turns, clock+1, func(t turn, next uint64) int {
		return cmp.Compare(t.until, next)
	})
	if i == len(h.turns) {
		return turn{}, false
	}
	return h.turns[i], true
}

// run is like move, but adds the period to the history. The group must be at the end of its history.
func (g *group) run(favoured int, until uint64, filter eventFilter) (e *event, more bool) {
	e, more = g.move(favoured, until, filter)
	if turns := g.history.turns; len(turns) > 0 && turns[len(turns)-1].favoured == favoured {
		turns[len(turns)-1].until = g.stepper.Clock()
	} else {
		g.history.turns = append(g.history.turns, turn{favoured, g.stepper.Clock()})
	}
	return e, more
}

// play interprets the group up to the clock until, with the turns and edits of its history, and visits the events that
// pass the filter. Past the end of the history, it runs the work-items in their usual order and records that.
func (g *group) play(until uint64, filter eventFilter, visit func(*event)) {
	for more := true; ; {
		clock := g.stepper.Clock()
		edits := g.history.edits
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
		if t, recorded := g.history.turnAfter(clock); recorded {
			e, more = g.move(t.favoured, min(limit, t.until), filter)
			more = more || g.stepper.Stuck() // the history says that it has gone on from there
		} else {
			e, more = g.run(interp.Everyone, limit, filter)
		}
		if e != nil {
			visit(e)
		}
	}
}
