package model

import (
	"math/bits"

	"clinic/internal/exec/interp"
	"clinic/internal/tool/profile/model/code"
)

// A metric is something that is counted for each step.
type metric int

const (
	runs             metric = iota // how often a wavefront ran the step
	activeLanes                    // the sum of the lanes that took part
	divergences                    // the runs of a branch in which the lanes went different ways
	idleInstructions               // later instructions, weighted by the fraction of lanes that this branch turned off

	globalRequests
	localRequests
	privateRequests
	transactions      // the sectors that the requests touched
	leastTransactions // the fewest sectors that could have held the same bytes
	usedBytes
	passes       // through the banks of local memory or the L1 cache
	excessPasses // the passes beyond the fewest that could have moved the same bytes
	bankConflicts
	atomicConflicts // the lanes that have the same address as an earlier lane of the request
	atomicPasses    // through the atomic units of the L2 cache

	// These describe the running group alone, as if no other group had used the caches.
	l1HitSectors  // the sectors that it found in the L1 cache
	l2Requests    // the requests that had to go to the L2 cache for some sector
	l2Lines       // the cache lines for which they went there
	l2MissSectors // the sectors that it did not find in the L2 cache either

	// There is one of each of these for each level of cache, as in lookups+metric(l2).
	lookups
	missed       = lookups + metric(levelCount) // lookups that missed while the group was simulated alone
	firstTouches = missed + metric(levelCount)  // lookups of a granule that the group had not touched before

	metricCount = firstTouches + metric(levelCount)
)

// A tally has a count for each metric.
type tally [metricCount]float64

// A wavefront is the model's state for one wavefront of the running group.
type wavefront struct {
	// forks are the divergent branches whose paths have not joined, innermost last.
	forks []fork

	// Events are the steps that it has run and the clock has not yet replayed. Sectors has the sectors that they
	// access, in the same order.
	events  []event
	sectors []uint64
	waiting bool // at a barrier

	wavefrontClock
}

// A fork is a branch at which the lanes of a wavefront went different ways.
type fork struct {
	step  int
	lanes uint64 // those that were active before the branch
}

// An event is one run of a step, with the number of passes and sectors that its access needs.
type event struct {
	step, passes, sectors int32
}

// maxEvents bounds the memory of a wavefront that runs long without a barrier.
const maxEvents = 1 << 18

// Probe implements interp.Prober. The interpreter calls it when the given lanes of a wavefront have run step n. For an
// access, a and b hold each lane's object and offset. For a branch, a holds each lane's condition.
func (r *run) Probe(n uint64, number int, lanes uint64, a, b *[interp.MaxWidth]uint64) {
	w := &r.wavefronts[number]
	step, t := &r.code.Steps[n], &r.tallies[n]
	if w.waiting || len(w.events) >= maxEvents {
		r.replay(w.waiting)
	}
	active := float64(bits.OnesCount64(lanes))
	t[runs]++
	t[activeLanes] += active
	r.blameFork(w, lanes, r.issue[n])

	e := event{step: int32(n)}
	var taken uint64 // the lanes that take a branch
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
	// This is about how many nanoseconds the step costs the model. See Effort.
	r.spend(60 + 16*active + 8*float64(len(step.Instructions)) + 100*float64(e.sectors))
}

// blameFork charges the innermost divergent branch for the lanes that are idle during some instructions. It first
// drops the branches whose paths have joined again.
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
