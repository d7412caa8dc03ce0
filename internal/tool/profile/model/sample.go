package model

import (
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"

	"clinic/internal/compiler/engine"
)

// An Effort says how much work the model may spend on a launch. Work is counted, not timed, so that results
// repeat; a unit of it takes about a nanosecond.
type Effort struct {
	// The sample grows until Least is spent and its counters are steady, or until Most is spent.
	Least, Most float64
	// Group is what one group may take. If it takes more it may be waiting for ever, and is cut short.
	Group float64
	// Turn picks one of the samples that are equally good.
	Turn uint64
}

// Again returns the effort for the n-th launch of a kernel that is modelled, counted from 1. Later ones get
// less, and other groups, as the errors of many samples cancel.
func (e Effort) Again(n int) Effort {
	less := math.Pow(float64(n), 1.5)
	return Effort{Least: e.Least / less, Most: e.Most / less, Group: e.Group, Turn: uint64(n - 1)}
}

// The efforts.
var (
	Sampled = Effort{Least: 1e8, Most: 2e9, Group: 1e10}
	Exact   = Effort{Least: math.Inf(1), Most: math.Inf(1), Group: math.Inf(1)}
)

const (
	leastSample = 32
	// steadyError is the standard error, relative to its mean, at which a counter is steady.
	steadyError = 0.012
)

// watched are the metrics that must be steady.
var watched = [...]metric{runs, activeLanes, divergences, transactions, excessPasses, atomicConflicts, nearSectors, missed + metric(l1)}

// A sampler chooses the groups that stand for a launch.
type sampler struct {
	Effort
	work, groupStart float64
	sampled          uint64
	cutShort         bool

	// The sums over the sample so far of each watched metric, and of its squares by group.
	sums, squares [len(watched)]float64
}

// sample runs groups, and scales what they count up to the launch. The first and the last group often differ from
// the others, and show how far the launch reaches in its buffers, so they always run and stand for themselves alone.
func (r *run) sample() {
	first, count, order := uint64(0), r.groups, inOrder(r.groups)
	ends, endClock := make([]tally, len(r.tallies)), groupTotals{}
	if !r.code.Cooperates && r.groups > 2 {
		r.runGroup(0)
		r.runGroup(r.groups - 1)
		ends, r.tallies = r.tallies, ends
		endClock, r.clock.groupTotals = r.clock.groupTotals, endClock
		first, count, order = 1, r.groups-2, scattered(r.groups-2, r.Turn)
	}
	n := uint64(0)
	for group := range order {
		r.runGroup(first + group)
		r.watch()
		// The later groups of a launch whose groups cooperate may do something else, however steady the first are.
		if n++; r.work >= r.Most || !r.code.Cooperates && r.steady(n, count) || r.outer.Requested() {
			break
		}
	}
	scale := over(float64(count), float64(n))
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

// scattered visits each number below count once. However soon it is stopped, it has visited all parts of the range
// alike, yet with no pattern that a grid could share (Laine and Karras, "Stratified sampling for stochastic transparency", 2011).
func scattered(count, seed uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		width, random := bits.Len64(count-1), rand.New(rand.NewPCG(seed, 0))
		offset, factors := random.Uint64(), [...]uint64{random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64()}
		for i := range uint64(1) << width {
			for _, factor := range factors { // each bit is flipped or not by those below it
				i += offset
				i ^= i * (factor << 1)
			}
			if n := bits.Reverse64(i) >> (64 - width); n < count && !yield(n) {
				return
			}
		}
	}
}

// watch takes note of the group that has just run.
func (r *run) watch() {
	for i, m := range watched {
		sum := 0.0
		for step := range r.tallies {
			sum += r.tallies[step][m]
		}
		r.squares[i] += (sum - r.sums[i]) * (sum - r.sums[i])
		r.sums[i] = sum
	}
}

// steady reports whether n groups of count will do.
func (s *sampler) steady(n, count uint64) bool {
	if n < leastSample || s.work < s.Least {
		return false
	}
	for i, sum := range s.sums {
		mean := sum / float64(n)
		variance := s.squares[i]/float64(n) - mean*mean
		if variance*(1/float64(n)-1/float64(count)) > steadyError*steadyError*mean*mean {
			return false
		}
	}
	return true
}

func (r *run) runGroup(group uint64) {
	r.group, r.groupStart = group, r.work
	r.sampled++
	r.startGroup()
	if !r.runner.Run(group, group+1) {
		r.cutShort, *r.Stop = true, engine.Stop{}
	}
	r.endGroup()
}

// spend counts work, and stops a group that has had its share.
func (r *run) spend(work float64) {
	if r.work += work; r.work-r.groupStart > r.Group || r.outer.Requested() {
		r.Stop.Request()
	}
}
