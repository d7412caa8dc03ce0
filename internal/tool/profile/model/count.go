package model

import (
	"math/bits"

	"clinic/internal/exec/interp"
	"clinic/internal/tool/profile/model/code"
)

// A metric is something that is counted for each step.
type metric int

const (
	runs metric = iota
	activeLanes
	divergences
	idleInstructions // the part of later instructions that this branch left to lanes which were off

	globalRequests
	localRequests
	privateRequests
	transactions
	leastTransactions // that could have held the bytes
	usedBytes
	passes       // through the banks or the L1 cache
	excessPasses // beyond what the bytes demand
	bankConflicts
	atomicConflicts
	atomicPasses // in the L2 cache

	nearSectors // that the group had left in the L1 cache
	farRequests // with any other
	farLines
	burstSectors // in the bursts that the group had not left in the L2 cache

	// Each level of cache adds its number to these three.
	lookups
	missed       = lookups + metric(levelCount) // by the group alone
	firstTouches = missed + metric(levelCount)

	metricCount = firstTouches + metric(levelCount)
)

type tally [metricCount]float64

// A wavefront is one of the running group.
type wavefront struct {
	// forks are the divergent branches whose paths have not joined, innermost last.
	forks []fork

	// What it has done and the clock has not seen. Sectors has those of each event in turn.
	events  []event
	sectors []uint64
	waiting bool // at a barrier

	wavefrontClock
}

type fork struct {
	step  int
	lanes uint64 // before the branch
}

// An event is one run of a step.
type event struct {
	step, passes, sectors int32
}

// maxEvents bounds the memory of a wavefront that runs long without a barrier.
const maxEvents = 1 << 18

// Probe implements interp.Prober.
func (r *run) Probe(n uint64, number int, lanes uint64, a, b *[interp.MaxWidth]uint64) {
	w, step, t := &r.wavefronts[number], &r.code.Steps[n], &r.tallies[n]
	if w.waiting || len(w.events) >= maxEvents {
		r.replay(w.waiting)
	}
	active := float64(bits.OnesCount64(lanes))
	t[runs]++
	t[activeLanes] += active
	r.blameFork(w, lanes, r.issue[n])

	e, taken := event{step: int32(n)}, uint64(0)
	switch step.Kind {
	case code.Memory:
		before := len(w.sectors)
		e.passes = int32(r.access(w, number, int(n), lanes, a, b))
		e.sectors = int32(len(w.sectors) - before)
	case code.Branch:
		for rest := lanes; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros64(rest)
			taken |= a[lane] << lane
		}
		if taken != 0 && taken != lanes {
			t[divergences]++
			w.forks = append(w.forks, fork{int(n), lanes})
		}
	case code.Barrier:
		w.waiting = true
	}
	w.events = append(w.events, e)
	if r.tracer.follows(number) {
		r.tracer.note(r, step, lanes, taken)
	}
	r.spend(60 + 16*active + 8*float64(len(step.Instructions)) + 100*float64(e.sectors))
}

// blameFork charges the lanes that some instructions leave idle to the branch that turned them off.
func (r *run) blameFork(w *wavefront, lanes uint64, instructions float64) {
	for last := len(w.forks) - 1; last >= 0; last-- {
		if f := w.forks[last]; lanes != f.lanes && lanes&^f.lanes == 0 {
			idle := 1 - float64(bits.OnesCount64(lanes))/float64(bits.OnesCount64(w.forks[0].lanes))
			r.tallies[f.step][idleInstructions] += instructions * idle
			return
		}
		w.forks = w.forks[:last]
	}
}
