package jit

import (
	"encoding/binary"
	"math"
	"math/bits"
	"runtime/cgo"
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

type runner struct {
	program *Program
	launch  *engine.Launch
	host    engine.Host
	frame   frame
	code    *code // that is running
	scratch []byte
	args    []uint64
}

// Start implements engine.Program. The launch must be one that the program's options describe.
func (p *Program) Start(launch *engine.Launch, host engine.Host) (engine.Runner, error) {
	r, reused := p.runners.Get().(*runner)
	if !reused {
		r = &runner{program: p}
	}
	grid := &launch.Grid
	r.launch, r.host = launch, host
	r.frame = frame{
		groups: grid.Groups(), offset: grid.Offset, global: grid.Global, dimensions: uint64(grid.Dimensions),
		objects: unsafe.SliceData(launch.Objects), stop: launch.Stop, lock: &misalignedLock, callback: callback, runner: cgo.NewHandle(r),
	}
	return r, nil
}

func (r *runner) Close() {
	r.frame.runner.Delete()
	r.launch, r.host, r.frame = nil, nil, frame{}
	r.program.runners.Put(r)
}

func (r *runner) Run(first, end uint64) bool {
	main, across := r.program.main, r.frame.groups[0]
	step := main.layout.Groups
	for first < end {
		// The main code takes whole vectors of groups, and moves on to the next row only from a row's exact end.
		x, next, code := first%across, end, main
		if x%step != 0 || across%step != 0 {
			next = min(end, first-x+across)
		}
		if whole := (next - first) / step * step; whole > 0 {
			next = first + whole
		} else {
			var err error
			if code, err = r.program.single(); err != nil {
				panic(err) // Prepare has seen to all but a debugger's ranges
			}
		}
		if !r.run(code, first, next) {
			return false
		}
		first = next
	}
	return true
}

func (r *runner) run(c *code, first, end uint64) bool {
	if uint64(len(r.scratch)) < c.scratch.size {
		padded := make([]byte, c.scratch.size+cacheLine)
		r.scratch = padded[-uintptr(unsafe.Pointer(&padded[0]))%cacheLine:]
	}
	r.code, r.frame.first, r.frame.end, r.frame.firstID = c, first, end, engine.Coordinates(first, r.frame.groups)
	if c.stack <= modestStack {
		return call(c.entry, &r.frame, r.scratch)
	}
	ended := false
	if err := onLargeStack(func() error { ended = call(c.entry, &r.frame, r.scratch); return nil }); err != nil {
		panic(err)
	}
	return ended
}

// serve answers a call from generated code.
func (r *runner) serve(s *site, group, vector, word uint64) uint64 {
	switch s.kind {
	case notifyLanes:
		first := engine.Item{Group: group, Local: r.code.vectorItems[vector]}
		r.notify(s, first, r.countRepeats(s, first, word))
	case findObjects:
		addresses := &s.columns[0]
		for lane := range lanesOf(word) {
			found := r.host.Find(addresses.at(r.scratch, lane))
			binary.LittleEndian.PutUint64(r.scratch[addresses.start+8*lane:], uint64(found))
		}
	case chooseRegion:
		return r.chooseRegion(group, word)
	case stopInLoop, stopAtBarrier:
		r.reportStop(s, group, vector, word)
	}
	return 0
}

func (r *runner) notify(s *site, first engine.Item, lanes uint64) {
	for lane := range lanesOf(lanes) {
		r.args = r.args[:0]
		for i := range s.columns {
			r.args = append(r.args, s.columns[i].at(r.scratch, lane))
		}
		step := r.code.laneItems[lane]
		r.host.Notify(s.value, engine.Item{Group: first.Group + step.Group, Local: first.Local + step.Local}, r.args)
	}
}

// countRepeats hands over the lanes whose notices the host would only count, and returns the others.
func (r *runner) countRepeats(s *site, from engine.Item, lanes uint64) uint64 {
	counter, ok := r.host.(engine.Counter)
	if !ok {
		return lanes
	}
	first, ok := counter.Repeating(s.value, from)
	if !ok {
		return lanes
	}
	firsts, seconds := &s.columns[0], &column{}
	if len(s.columns) > 1 {
		seconds = &s.columns[1]
	}
	counted, least, greatest := uint64(0), int64(math.MaxInt64), int64(math.MinInt64)
	for lane := range lanesOf(lanes) {
		if firsts.at(r.scratch, lane) == first {
			second := int64(seconds.at(r.scratch, lane))
			counted, least, greatest = counted|1<<lane, min(least, second), max(greatest, second)
		}
	}
	if counted != 0 {
		counter.Count(s.value, uint64(bits.OnesCount64(counted)), least, greatest)
	}
	return lanes &^ counted
}

func lanesOf(mask uint64) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)) {
			mask &= mask - 1
		}
	}
}

// forEachItem visits the work-items of the running groups, with the state last written for each.
func (r *runner) forEachItem(group uint64, visit func(item engine.Item, vector uint64, lane int, state uint64)) {
	layout, perVector := r.code.layout, r.code.statesPerVector()
	for vector := range layout.Vectors() {
		for lane := range layout.Lanes() {
			if item, exists := layout.Item(group, vector, lane); exists {
				state, _ := ir.I16.Decode(r.scratch, r.code.scratch.states+2*(vector*perVector+uint64(lane)%perVector))
				visit(item, vector, lane, state)
			}
		}
	}
}

// chooseRegion takes over once a group's work-items have gone different ways. It returns the
// state of those to run next, or 0 if all have ended.
func (r *runner) chooseRegion(group, last uint64) uint64 {
	states := make([]uint64, r.launch.Grid.GroupSize())
	r.forEachItem(group, func(item engine.Item, _ uint64, _ int, state uint64) { states[item.Local] = state })
	if i := slices.IndexFunc(states, func(s uint64) bool { return s != 0 && s&oddRound == last&oddRound }); i >= 0 {
		return states[i] // still in the same round
	}
	next := slices.Max(states)
	if slices.Min(states) != next {
		barriers := make([]*ir.Value, len(states))
		for i, state := range states {
			barriers[i] = r.code.barriers[state&^oddRound]
		}
		r.host.Diverged(group, barriers)
	}
	return next
}

func (r *runner) reportStop(s *site, group, running, mask uint64) {
	starting, regions := s.kind == stopInLoop && s.region == 0, len(r.code.barriers)
	r.forEachItem(group, func(item engine.Item, vector uint64, lane int, state uint64) {
		switch {
		case s.kind == stopInLoop && vector == running:
			if mask>>lane&1 != 0 {
				r.host.Stopped(item, s.value.Pos)
			}
		case starting && vector > running:
			r.host.Stopped(item, nil)
		case regions > 1 && state != 0:
			r.host.Stopped(item, r.code.barriers[state&^oddRound].Pos)
		}
	})
}
