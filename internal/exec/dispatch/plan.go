package dispatch

import (
	"slices"
	"sync/atomic"
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
)

// A plan is what is known about the launches that look the same to the prover.
type plan struct {
	facts *prove.Facts
	code  *machineCode // nil while they are interpreted

	lastWork atomic.Int64 // the nanoseconds of work in the last of them, or 0
	groups   uint64       // of them all so far

	rehearsed  bool        // the facts include what a rehearsal has shown
	precedents *precedents // nil until first needed
	repeated   bool        // the facts hold only for launches that have a precedent
}

// plan returns the plan for a launch, and proves the launch if it is the first of its kind.
func (d *Dispatcher) plan(launch *engine.Launch) (_ *plan, err error) {
	if d.prover == nil {
		if d.prover, err = d.settings.Passes.NewProver(d.f); err != nil {
			return nil, err
		}
	}
	launch = d.visibleToProver(launch)
	d.proofs.last = 0
	return d.plans.Get(d.prover, struct{}{}, launch, func() (*plan, error) {
		started := time.Now()
		facts, err := d.settings.Passes.Prove(d.f, d.prover, launch, nil)
		d.proofs.last = time.Since(started)
		d.proofs.total += d.proofs.last
		return &plan{facts: facts}, err
	})
}

// visibleToProver returns as much of a launch as the prover is to see.
func (d *Dispatcher) visibleToProver(launch *engine.Launch) *engine.Launch {
	if !d.proofs.ignoreValues {
		return launch
	}
	visible := &engine.Launch{Grid: launch.Grid, Objects: slices.Clone(launch.Objects)}
	for i, o := range d.f.Objects {
		if o.Param != nil && o.Immutable() {
			visible.Objects[i].Memory = nil
		}
	}
	return visible
}

// A proofCost weighs the time that proofs take against the time that they save.
//
// Suppose that a host passes a counter to a short kernel. Each launch then needs a proof of its own, which may take
// longer than the launch. If the prover ignores the values of the arguments, one proof serves them all, but the code
// keeps more checks. That is tried once, and given up if it turns out to be slower.
type proofCost struct {
	total time.Duration // of all proofs
	last  time.Duration // of the last launch's proof, or 0 if it needed none

	ignoreValues bool
	// withValues is what a launch took, with its proof, just before the values were ignored. It is 0 until then.
	withValues time.Duration
	// excess is how much longer than that the recent launches have taken, in sum. Single launches are too noisy.
	excess time.Duration
}

// reconsider takes the work of a launch and the cost of a compilation. It reports whether it has changed ignoreValues.
func (c *proofCost) reconsider(work, compilation time.Duration) bool {
	switch {
	case c.withValues == 0 && c.total > 3*compilation && work < c.last:
		c.ignoreValues = true
		c.withValues = work + c.last
		return true
	case c.ignoreValues:
		c.excess = max(c.excess+work-c.withValues, 0)
		c.ignoreValues = c.excess <= compilation
		return !c.ignoreValues
	}
	return false
}
