package dispatch

import (
	"sync/atomic"
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
)

// A plan is what is known about the launches that look the same to the prover, or about a range of launches.
type plan struct {
	facts   *prove.Facts
	mayRace bool // the first proof has not ruled out all races
	// launches is nil unless the facts hold for a range; see ranges.go.
	launches *prove.Range
	choice

	// lastWork is the nanoseconds of work in the last of them, or 0, and lastGroups is how many groups that had.
	lastWork, lastGroups atomic.Uint64
	groups               uint64 // of them all so far

	precedents *precedents // nil until first needed
}

// expectedWork estimates the work of some groups from the last launch. It returns 0 if there was none.
func (p *plan) expectedWork(groups uint64) time.Duration {
	const longest = float64(time.Hour)
	work := float64(p.lastWork.Load()) * float64(groups) / float64(max(p.lastGroups.Load(), 1))
	return time.Duration(min(work, longest))
}

// plan returns the plan for a launch, and proves the launch unless an earlier proof holds for it.
func (d *Dispatcher) plan(launch *engine.Launch) (_ *plan, err error) {
	if d.prover == nil {
		if d.prover, err = d.settings.Passes.NewProver(d.f); err != nil {
			return nil, err
		}
	}
	return d.plans.Get(d.prover, struct{}{}, launch, func() (*plan, error) { return d.newPlan(launch) })
}

// newPlan returns the plan for a launch that is unlike all recent ones.
func (d *Dispatcher) newPlan(launch *engine.Launch) (*plan, error) {
	own := d.prover.RangeOf(launch)
	if p := d.ranges.find(own, launch.Grid.GroupCount()); p != nil {
		return p, nil
	}
	started := time.Now()
	facts, err := d.settings.Passes.Prove(d.f, d.prover, launch, own, nil)
	if err != nil {
		return nil, err
	}
	d.ranges.noteProof(own, time.Since(started))
	return d.generalise(launch, &plan{facts: facts, mayRace: d.prover.LeavesPossibleRaces(facts)})
}

// countStamps takes the first assignment of a launch. One that may become a precedent counts for less.
func (d *Dispatcher) countStamps(a *Assignment) {
	switch {
	case !a.plan.mayRace || a.hasPrecedent:
	case a.RaceFree != nil:
		d.stampedLaunches.Add(1)
	default:
		d.stampedLaunches.Add(2)
	}
	d.hasLaunches.Store(true)
}

// ExpectsNoStamps reports whether there have been launches, and none has needed stamps but to set the first precedent.
func (d *Dispatcher) ExpectsNoStamps() bool {
	return d.hasLaunches.Load() && d.stampedLaunches.Load() <= 1
}
