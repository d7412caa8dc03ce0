package interp

import (
	"math/bits"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// A mask is a set of lanes.
type mask uint64

func firstLanes(n int) mask { return 1<<n - 1 }

func (m mask) count() int { return bits.OnesCount64(uint64(m)) }

func (m mask) has(lane int) bool { return m>>lane&1 != 0 }

// all visits the lanes in rising order.
func (m mask) all(yield func(lane int) bool) {
	// The remainder changes nothing, but spares the callers their bounds checks.
	for m != 0 && yield(bits.TrailingZeros64(uint64(m))%MaxWidth) {
		m &= m - 1
	}
}

// where returns the lanes of m in which a condition holds.
func (m mask) where(condition *vector) (holds mask) {
	if hasAVX512 {
		return whereSet(condition, m)
	}
	for lane := range m.all {
		holds |= mask(condition[lane]) << lane
	}
	return holds
}

// A vector is a register's contents. Elements past the wavefront's width belong to other registers.
type vector = [MaxWidth]uint64

// lanesAtBlock is a set of lanes that are at the same place in one block.
type lanesAtBlock struct {
	block *block
	lanes mask
}

// A wavefront is the whole state of some consecutive work-items of a group.
type wavefront struct {
	*runner
	first   int      // the number of lane 0 in the group
	words   []uint64 // the registers, one after another
	private []byte   // the private memory, one lane's after another's
	// memories has the memory of each of the kernel's own objects. It is empty until the wavefront starts in a launch.
	memories []objectMemory

	ready   []lanesAtBlock // at the start of their blocks; the lowest rank last
	waiting []lanesAtBlock // at the barriers that end their blocks

	pause  lanesAtBlock // at the Yield that ends their block, unless there are no lanes
	idle   bool         // see engine.Pause
	yields uint64       // how many Yields it has come to in this turn
}

func newWavefront(r *runner) *wavefront {
	w := &wavefront{runner: r, words: make([]uint64, r.registers*r.width+MaxWidth)}
	for register, bits := range r.constants {
		w.fill(register, firstLanes(r.width), bits)
	}
	return w
}

// start puts some work-items, from the number first on, at the kernel's start.
func (w *wavefront) start(first, lanes int) {
	w.first = first
	w.ready = append(w.ready[:0], lanesAtBlock{w.entry, firstLanes(lanes)})
	w.waiting = w.waiting[:0]
	w.pause = lanesAtBlock{}
	w.yields = 0
	if len(w.memories) == 0 {
		w.findMemories()
	}
	clear(w.private[:w.privateSize*uint64(lanes)])
}

func (w *wavefront) vector(r register) *vector { return (*vector)(w.words[int(r)*w.width:]) }

func (w *wavefront) fill(r register, lanes mask, bits uint64) {
	result := w.vector(r)
	if hasAVX512 {
		broadcast(result, lanes, bits)
		return
	}
	for lane := range lanes.all {
		result[lane] = bits
	}
}

func (w *wavefront) item(lane int) engine.Item {
	return engine.Item{Group: w.group, Local: uint64(w.first + lane)}
}

func (w *wavefront) ended() bool { return len(w.ready)+len(w.waiting) == 0 && !w.paused() }

// run goes on until each lane has ended or waits at a barrier, or until the wavefront pauses.
// It returns false if a Stop came first.
func (w *wavefront) run() bool {
	for len(w.ready) > 0 && !w.paused() {
		c := w.ready[len(w.ready)-1]
		w.ready = w.ready[:len(w.ready)-1]
		w.executeBlock(c.block, c.lanes)
		if looped := w.leave(c.block, c.lanes); looped && w.stop.Requested() {
			return false
		}
	}
	return true
}

// leave executes a block's last instruction, and reports whether a lane took a back edge.
func (w *wavefront) leave(b *block, lanes mask) (looped bool) {
	switch b.last.value.Op {
	case ir.Barrier:
		w.waiting = append(w.waiting, lanesAtBlock{b, lanes})
	case ir.Yield:
		w.yield(b, lanes)
	case ir.Jump:
		looped = w.follow(&b.edges[0], lanes)
	case ir.Branch:
		yes := lanes.where(w.vector(b.last.args[0]))
		looped = w.follow(&b.edges[0], yes)
		looped = w.follow(&b.edges[1], lanes&^yes) || looped
	}
	return looped
}

// follow sends lanes along an edge, where they join those that are ready at its end.
// It reports whether any took a back edge.
func (w *wavefront) follow(e *edge, lanes mask) (looped bool) {
	if lanes == 0 {
		return false
	}
	w.setPhis(e, lanes)
	i := len(w.ready)
	for i > 0 && w.ready[i-1].block.rank < e.to.rank {
		i--
	}
	if i > 0 && w.ready[i-1].block == e.to {
		w.ready[i-1].lanes |= lanes
	} else {
		w.ready = slices.Insert(w.ready, i, lanesAtBlock{e.to, lanes})
	}
	return e.back
}

func (w *wavefront) setPhis(e *edge, lanes mask) {
	if e.steps != nil {
		w.runSteps(e.steps, lanes)
		return
	}
	for _, m := range e.moves {
		w.move(m, lanes)
	}
}

func (w *wavefront) move(m move, lanes mask) {
	to, from := w.vector(m.to), w.vector(m.from)
	for lane := range lanes.all {
		to[lane] = from[lane]
	}
}

// release lets the lanes that wait at barriers go on.
func (w *wavefront) release() {
	for _, c := range w.waiting {
		w.follow(&c.block.edges[0], c.lanes)
	}
	w.waiting = w.waiting[:0]
}

// position returns where a lane stands, unless it has ended.
func (w *wavefront) position(lane int) (pos *ir.Pos, ok bool) {
	holdsLane := func(c lanesAtBlock) bool { return c.lanes.has(lane) }
	if w.paused() && holdsLane(w.pause) {
		return w.pause.block.last.value.Pos, true
	}
	if i := slices.IndexFunc(w.ready, holdsLane); i >= 0 {
		return w.ready[i].block.pos, true
	}
	if i := slices.IndexFunc(w.waiting, holdsLane); i >= 0 {
		return w.waiting[i].block.last.value.Pos, true
	}
	return nil, false
}
