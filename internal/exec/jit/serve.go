package jit

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// serve answers a call from generated code. The constants of siteKind say what the word and the answer are.
func (r *runner) serve(s *site, group, vector, word uint64) uint64 {
	switch s.kind {
	case notifyLanes:
		first := engine.Item{Group: group, Local: r.code.vectorItems[vector]}
		r.notify(s, first, r.countRepeats(s, first, word))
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
func (r *runner) notify(s *site, first engine.Item, lanes uint64) {
	for lane := range lanesOf(lanes) {
		r.args = r.args[:0]
		for i := range s.arguments {
			r.args = append(r.args, s.arguments[i].at(r.scratch, lane))
		}
		step := r.code.laneItems[lane]
		r.host.Notify(s.value, engine.Item{Group: first.Group + step.Group, Local: first.Local + step.Local}, r.args)
	}
}

// countRepeats spares the host the notices that repeat one it has had, and that it would only count; see
// engine.Counter. It passes on their number in one call, and returns the lanes that remain to be notified.
func (r *runner) countRepeats(s *site, from engine.Item, lanes uint64) uint64 {
	counter, ok := r.host.(engine.Counter)
	if !ok {
		return lanes
	}
	repeated, ok := counter.Repeating(s.value, from)
	if !ok {
		return lanes
	}
	first, second := &s.arguments[0], &argument{}
	if len(s.arguments) > 1 {
		second = &s.arguments[1]
	}
	var counted uint64
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for lane := range lanesOf(lanes) {
		if first.at(r.scratch, lane) == repeated {
			counted |= 1 << lane
			value := int64(second.at(r.scratch, lane))
			least, greatest = min(least, value), max(greatest, value)
		}
	}
	if counted != 0 {
		counter.Count(s.value, uint64(bits.OnesCount64(counted)), least, greatest)
	}
	return lanes &^ counted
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
		switch {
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
