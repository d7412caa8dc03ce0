package interp

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Begin implements engine.Runner.
func (r *runner) Begin(group uint64) {
	r.group = group
	r.groupID = engine.Coordinates(group, r.grid.Groups())
	r.started = 0
	r.dropWavefronts()
	clear(r.local)
}

// TakeTurn implements engine.Runner.
func (r *runner) TakeTurn(turn engine.Turn, pauses []engine.Pause) (_ []engine.Pause, ok bool) {
	r.turn = turn
	if r.stop.Requested() && r.started == 0 {
		return pauses, false
	}
	if r.stop.Requested() || !r.runTurn() {
		r.reportStop()
		return pauses, false
	}
	for _, w := range r.live {
		if w.paused() {
			pauses = append(pauses, w.describePause())
		}
	}
	return pauses, true
}

// runTurn runs the current group until it has ended, or until each wavefront has paused or waits at a barrier for one
// that has. It returns false if the launch was stopped.
func (r *runner) runTurn() bool {
	for _, w := range r.live {
		w.resume()
	}
	if !r.runLive() {
		return false
	}
	// Each wavefront starts only when the one before it has ended or waits, so that it can reuse that one's memory.
	for r.started < len(r.localIDs) {
		if !r.startWavefront().run() {
			return false
		}
		r.retire()
	}
	for len(r.live) > 0 && !slices.ContainsFunc(r.live, (*wavefront).paused) {
		r.passBarrier()
		if !r.runLive() {
			return false
		}
	}
	return true
}

func (r *runner) runLive() bool {
	for _, w := range r.live {
		if !w.run() {
			return false
		}
	}
	r.retire()
	return true
}

func (w *wavefront) paused() bool { return w.pause.lanes != 0 }

func (w *wavefront) describePause() engine.Pause {
	yield := w.pause.block.last.value
	return engine.Pause{Yield: yield.Int, First: w.item(0), Lanes: uint64(w.pause.lanes), Idle: w.idle}
}

// yield executes the ir.Yield that ends a block.
func (w *wavefront) yield(b *block, lanes mask) {
	w.yields++
	stalled := lanes.where(w.vector(b.last.args[0])) == lanes
	if (!stalled || w.turn.IgnoreStalls) && w.yields <= w.turn.Patience {
		w.leaveYield(lanesAtBlock{b, lanes}, 0)
		return
	}
	w.pause = lanesAtBlock{b, lanes}
	w.idle = stalled && lanes.where(w.vector(b.last.args[1])) == lanes
}

// resume starts a wavefront's next turn.
func (w *wavefront) resume() {
	w.yields = 0
	if w.paused() {
		w.leaveYield(w.pause, 1)
		w.pause = lanesAtBlock{}
	}
}

// leaveYield lets lanes go on from an ir.Yield, and gives it its result.
func (w *wavefront) leaveYield(at lanesAtBlock, result uint64) {
	w.fill(at.block.last.result, at.lanes, result)
	w.follow(&at.block.edges[0], at.lanes)
}

// suspends reports whether a wavefront may stand at v while others run. Such a value ends its block.
func suspends(v *ir.Value) bool { return v.Op == ir.Barrier || v.Op == ir.Yield }
