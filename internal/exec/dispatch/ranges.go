package dispatch

// A host that changes the grid or an argument in each launch would need a proof for each, which may take longer than
// the launch. It might also need ever new code, if each launch decides some test in another way. In both cases the
// dispatcher guesses a range in which the next launches will lie, and proves that as a whole.

import (
	"cmp"
	"slices"
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
)

const (
	maxRanges = 8
	// A proof is costly if the launch itself takes less than costlyFactor times as long.
	costlyFactor = 8
	// leastPatience is how many costly proofs lead to the first guess. Each guess that fails doubles that number.
	leastPatience = 4

	// These say by how many times its own duration a launch may get slower, if its code has more tests than it needs,
	// or more records, such as stamps.
	testsSlowdown   = 0.25
	recordsSlowdown = 24
)

// guesses says how far to extrapolate from the launches so far, with the boldest guess first.
var guesses = [...]int64{1 << 16, 256, 16, 2, 0}

// ranges has the plans for ranges of launches, and what is needed to decide on another.
type ranges struct {
	plans []*plan // the newest first

	// hull contains the launches that have had proofs of their own since it was equal to start. Both may be nil.
	start, hull *prove.Range

	// lastProof is how long the last proof took, and lastWork is the work of a launch that needed one.
	lastProof, lastWork time.Duration
	awaitsWork          bool // the launch of lastProof has not ended yet
	// costly counts the costly proofs since the last guess, and wasted sums up the time of them all.
	costly   int
	wasted   time.Duration
	failures int // of guesses, since the last success
}

// find returns the plan of a range that contains a launch, or nil. A long launch deserves a proof of its own.
func (r *ranges) find(launch *prove.Range, groups uint64) *plan {
	for _, p := range r.plans {
		if p.launches.Contains(launch) && p.expectedWork(groups) < costlyFactor*costlyFactor*r.lastProof {
			return p
		}
	}
	return nil
}

// noteProof records that a launch has had a proof of its own.
func (r *ranges) noteProof(launch *prove.Range, took time.Duration) {
	r.lastProof = took
	r.awaitsWork = true
	if r.hull != nil {
		r.hull = r.hull.Hull(launch)
	}
	if r.hull == nil {
		r.start = launch
		r.hull = launch
	}
}

// noteRehearsal counts the work of a rehearsal as part of the launch's proof.
func (r *ranges) noteRehearsal(work time.Duration) {
	if r.awaitsWork {
		r.lastProof += work
	}
}

// noteWork records the work of a launch.
func (r *ranges) noteWork(work time.Duration) {
	if !r.awaitsWork {
		return
	}
	r.awaitsWork = false
	r.lastWork = work
	if work < costlyFactor*r.lastProof {
		r.costly++
		r.wasted += r.lastProof
	}
}

// isOutOfPatience reports whether so many proofs have been costly that it is time for a guess.
func (r *ranges) isOutOfPatience() bool { return r.costly >= leastPatience<<r.failures }

// isWorth reports whether to compile code that is slower by some factor, in order to do without proofs.
func (r *ranges) isWorth(slowdown float64, compilation time.Duration) bool {
	savesTime := slowdown*float64(r.lastWork) < float64(r.lastProof)
	return savesTime && float64(r.wasted) > max(slowdown, 1)*float64(compilation)
}

// noteGuess takes the plan that a guess has led to, or nil.
func (r *ranges) noteGuess(p *plan) {
	r.costly = 0
	if p == nil {
		r.failures++
		r.hull = nil
		return
	}
	r.failures = 0
	r.start = r.hull
	r.plans = slices.Insert(r.plans[:min(len(r.plans), maxRanges-1)], 0, p)
}

// generalise takes the plan of a launch that has just been proved. If that pays, it returns a plan for a range instead.
func (d *Dispatcher) generalise(launch *engine.Launch, exact *plan) (*plan, error) {
	r := &d.ranges
	shape := d.shapeOf(launch)
	c := d.findVariant(shape, exact.facts)
	// Facts that a rehearsal may improve say little about the code that will be needed.
	keepsCompiling := c == nil && d.variants.Count(shape) > 0 && !exact.facts.Rehearsable
	if r.hull == r.start || !keepsCompiling && !r.isOutOfPatience() {
		return exact, nil
	}
	// The best guess is the boldest one that costs nothing. Only if there is none may the code get slower.
	var slower, slowest *plan
	for _, times := range guesses {
		launches := d.prover.Extrapolate(r.start, r.hull, times)
		p, _, err := d.prove(launch, launches)
		if err != nil {
			return nil, err
		}
		p.launches = launches
		losesRehearsal := exact.facts.Rehearsable && !p.facts.Rehearsable ||
			exact.facts.RehearsesRaces && !p.facts.RehearsesRaces
		onlyAddsTests := d.prover.Surplus(p.facts, exact.facts) <= prove.Tests && !losesRehearsal
		switch {
		case onlyAddsTests && d.findVariant(shape, p.facts) == c:
			r.noteGuess(p)
			return p, nil
		case onlyAddsTests && r.isWorth(testsSlowdown, d.compileTime):
			slower = cmp.Or(slower, p)
		case r.isWorth(recordsSlowdown, d.compileTime):
			slowest = cmp.Or(slowest, p)
		}
	}
	p := cmp.Or(slower, slowest)
	r.noteGuess(p)
	return cmp.Or(p, exact), nil
}
