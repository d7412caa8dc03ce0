package jit

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// serve answers a call from generated code. The constants of siteKind say what the word and the answer are.
func (r *runner) serve(c *callee, group, vector, word uint64) uint64 {
	s := c.site
	switch s.kind {
	case notifyLanes:
		r.notify(c, engine.Item{Group: group, Local: r.code.vectorItems[vector]}, word)
	case findObjects:
		addresses := &s.arguments[0]
		for lane := range lanesOf(word) {
			found := r.host.Find(addresses.at(r.scratch, lane))
			binary.LittleEndian.PutUint64(r.scratch[addresses.start+lane*addresses.stride:], uint64(found))
		}
	case chooseRegion:
		return r.chooseRegion(group, word)
	case stopInLoop, stopAtBarrier:
		r.reportStop(s, group, vector, word)
	}
	return 0
}

// notify delivers a notice for some lanes of the vector whose first lane has the given work-item.
func (r *runner) notify(c *callee, first engine.Item, lanes uint64) {
	if c.deliver == nil {
		r.route(c)
	}
	arguments, scratch := c.site.arguments, r.scratch
	// The capacity fills whole cache lines, which no other thread then shares.
	r.args = slices.Grow(r.args[:0], int(alignUp(uint64(len(arguments)), cacheLine/argumentSize)))
	args := r.args[:len(arguments)]
	for i := range arguments {
		args[i] = arguments[i].at(scratch, 0)
	}
	for lane := range lanesOf(lanes) {
		unpack(args, c.site.varying, scratch, lane)
		step := r.code.laneItems[lane]
		c.deliver(engine.Item{Group: first.Group + step.Group, Local: first.Local + step.Local}, args)
	}
	if c.counting != nil && len(c.counter.Cells) > 0 {
		c.function = cmp.Or(c.counting.entryAfter(bits.OnesCount64(lanes)), c.serve)
	}
}

// unpack sets the arguments that differ between lanes to those of one lane. It is the inner loop of every notice that
// a listener takes, so it reads the scratch memory without a test of the bounds, as the code has just written there.
//
//go:noinline
func unpack(args []uint64, varying []varyingArgument, scratch []byte, lane int) {
	start := unsafe.Pointer(unsafe.SliceData(scratch))
	for i := range varying {
		a := &varying[i]
		args[a.position] = binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, a.start+lane*a.stride))[:]) & a.mask
	}
}

// lanesOf visits the lanes of a mask in rising order.
func lanesOf(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)) {
			mask &= mask - 1
		}
	}
}

// forEachItem visits the work-items of the running groups, with the state last written for each; see barrierPhase.
func (r *runner) forEachItem(group uint64, visit func(item engine.Item, vector uint64, lane int, state uint64)) {
	c := r.code
	for vector := range c.layout.Vectors() {
		for lane := range c.layout.Lanes() {
			if item, exists := c.layout.Item(group, vector, lane); exists {
				index := vector*c.statesPerVector + uint64(lane)%c.statesPerVector
				state, _ := ir.I16.Decode(r.scratch, c.scratch.states+stateSize*index)
				visit(item, vector, lane, state)
			}
		}
	}
}

// barrierOf returns the barrier at which a work-item with some state waits, or nil if it has ended.
func (c *code) barrierOf(state uint64) *ir.Value { return c.barriers[state&^oddPhase] }

// chooseRegion takes over once a group's work-items have gone different ways. Given the state of those that have
// just run, it returns the state of those to run next, or 0 if all have ended.
func (r *runner) chooseRegion(group, last uint64) uint64 {
	states := make([]uint64, r.launch.Grid.GroupSize())
	r.forEachItem(group, func(item engine.Item, _ uint64, _ int, state uint64) { states[item.Local] = state })
	inSamePhase := func(state uint64) bool { return state != 0 && state&oddPhase == last&oddPhase }
	if i := slices.IndexFunc(states, inSamePhase); i >= 0 {
		return states[i]
	}
	// The phase is over. It is a bug unless all wait at one barrier, or all have ended.
	next := slices.Max(states)
	if slices.Min(states) != next {
		barriers := make([]*ir.Value, len(states))
		for i, state := range states {
			barriers[i] = r.code.barrierOf(state)
		}
		r.host.Diverged(group, barriers)
	}
	return next
}

// reportStop tells the host where the work-items stand. If the stop is in a loop, running is the vector that is
// in the loop, and mask has its active lanes.
func (r *runner) reportStop(s *site, group, running, mask uint64) {
	inFirstRegion := s.kind == stopInLoop && s.region == 0
	hasBarriers := len(r.code.barriers) > 1
	r.forEachItem(group, func(item engine.Item, vector uint64, lane int, state uint64) {
		pausedAt, paused := r.pausedAt(vector, lane)
		switch {
		case paused:
			r.host.Stopped(item, pausedAt)
		case s.kind == stopInLoop && vector == running:
			if mask>>lane&1 != 0 {
				r.host.Stopped(item, s.value.Pos)
			}
		case inFirstRegion && vector > running: // it has not started
			r.host.Stopped(item, nil)
		case hasBarriers && state != 0:
			r.host.Stopped(item, r.code.barrierOf(state).Pos)
		}
	})
}
