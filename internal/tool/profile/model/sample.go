package model

import (
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"

	"clinic/internal/compiler/engine"
)

// An Effort says how much work the model may spend on a launch. Work is counted and not timed, so that every run gives
// the same result. One unit of work takes about a nanosecond.
type Effort struct {
	// The sample grows until Least is spent and the counters have converged, or until Most is spent.
	Least, Most float64
	// Group is the work that one group may take. A group that takes more may be waiting for ever, and is cut short.
	Group float64
	// Turn seeds the choice of groups.
	Turn uint64
}

// Again returns the effort for the n-th launch of a kernel that is modelled, counted from 1. Later launches get less
// work and a different choice of groups, since the errors of many small samples cancel.
func (e Effort) Again(n int) Effort {
	less := math.Pow(float64(n), 1.5)
	return Effort{Least: e.Least / less, Most: e.Most / less, Group: e.Group, Turn: uint64(n - 1)}
}

// Sampled is the default effort, and Exact runs every group to its end.
var (
	Sampled = Effort{Least: 1e8, Most: 2e9, Group: 1e10}
	Exact   = Effort{Least: math.Inf(1), Most: math.Inf(1), Group: math.Inf(1)}
)

const (
	leastSample = 32 // groups
	// convergedError is the standard error, relative to the mean, at which a counter has converged.
	convergedError = 0.012
)

// watched are the metrics that must converge.
var watched = [...]metric{
	runs, activeLanes, divergences, transactions, excessPasses, atomicConflicts, l1HitSectors, missed + metric(l1),
}

// A sampler chooses the groups that stand for a launch.
type sampler struct {
	Effort
	work       float64 // spent so far
	groupStart float64 // the work that had been spent when the running group started
	sampled    uint64  // how many groups have run
	cutShort   bool    // whether one of them was stopped before its end
	// leftWaiting says that one of them was given up in a loop, where it waited for a later group.
	leftWaiting bool

	// For each watched metric, the sum of the sampled groups' counts, and the sum of their squares.
	sums, squares [len(watched)]float64
}

// sample runs some of the groups, and scales their counts up to the whole launch.
//
// The first and the last group always run, and their counts are not scaled: they often differ from the others, and they
// show how far the launch reaches into its buffers. The others are chosen from all over the grid. But if the groups
// cooperate, one may wait for an earlier one, so they all run in order.
func (r *run) sample() {
	// The sample is drawn from count groups, starting at first.
	first, count := uint64(0), r.groups
	order := inOrder(count)
	ends := make([]tally, len(r.tallies)) // the counts of the first and the last group
	var endClock groupTotals
	if !r.code.Cooperates && r.groups > 2 {
		r.runGroup(0)
		r.runGroup(r.groups - 1)
		ends, r.tallies = r.tallies, ends
		endClock, r.clock.groupTotals = r.clock.groupTotals, endClock
		first, count = 1, r.groups-2
		order = scattered(count, r.Turn)
	}
	n := uint64(0)
	for group := range order {
		r.runGroup(first + group)
		r.recordGroup()
		n++
		// If groups cooperate, the later ones may do something else, however alike the first ones are.
		enough := !r.code.Cooperates && r.converged(n, count)
		if enough || r.work >= r.Most || r.launchStop.Requested() {
			break
		}
	}
	scale := ratio(float64(count), float64(n))
	for step := range r.tallies {
		for m, value := range r.tallies[step] {
			r.tallies[step][m] = value*scale + ends[step][m]
		}
	}
	r.clock.cycles = r.clock.cycles*scale + endClock.cycles
	r.clock.misses = r.clock.misses*scale + endClock.misses
}

func inOrder(count uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := uint64(0); i < count && yield(i); {
			i++
		}
	}
}

// scattered yields each number below count once. Every prefix of the sequence is spread evenly over the range, yet has
// no regular stride that could coincide with a pattern in the grid. It scrambles a counter and reverses its bits (Laine
// and Karras, "Stratified sampling for stochastic transparency", 2011).
func scattered(count, seed uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		width := bits.Len64(count - 1)
		random := rand.New(rand.NewPCG(seed, 0))
		offset := random.Uint64()
		factors := [...]uint64{random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64()}
		for i := range uint64(1) << width {
			for _, factor := range factors { // whether a bit is flipped depends only on the bits below it
				i += offset
				i ^= i * (factor << 1)
			}
			if n := bits.Reverse64(i) >> (64 - width); n < count && !yield(n) {
				return
			}
		}
	}
}

// recordGroup adds the counts of the group that has just run to the sums and the squares.
func (r *run) recordGroup() {
	for i, m := range watched {
		sum := 0.0
		for step := range r.tallies {
			sum += r.tallies[step][m]
		}
		r.squares[i] += (sum - r.sums[i]) * (sum - r.sums[i])
		r.sums[i] = sum
	}
}

// converged reports whether a sample of n groups out of count is large enough.
func (s *sampler) converged(n, count uint64) bool {
	if n < leastSample || s.work < s.Least {
		return false
	}
	for i, sum := range s.sums {
		mean := sum / float64(n)
		variance := s.squares[i]/float64(n) - mean*mean
		if variance*(1/float64(n)-1/float64(count)) > convergedError*convergedError*mean*mean {
			return false
		}
	}
	return true
}

func (r *run) runGroup(group uint64) {
	r.group = group
	r.groupStart = r.work
	r.sampled++
	r.startGroup()
	r.giveTurns(group)
	r.endGroup()
}

// giveTurns runs a group until it ends, is stopped, or waits for what only a later group could do.
func (r *run) giveTurns(group uint64) {
	r.runner.Begin(group)
	var before []engine.Pause
	for {
		pauses, ok := r.runner.TakeTurn(engine.Turn{Patience: engine.MaxPatience}, nil)
		switch {
		case !ok:
			r.cutShort = true
			*r.Stop = engine.Stop{}
			return
		case len(pauses) == 0:
			return
		case r.yields.Idle(before, pauses, r.Grid.GroupSize()):
			r.leftWaiting = true
			return
		}
		before = pauses
	}
}

// spend counts work, and stops the running group if it has used up Effort.Group or the launch is to stop.
func (r *run) spend(work float64) {
	r.work += work
	if r.work-r.groupStart > r.Group || r.launchStop.Requested() {
		r.Stop.Request()
	}
}
