package dispatch

import (
	"sync/atomic"
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/core/cache"
	"clinic/internal/core/options"
)

// A plan is what is known about the launches that look the same to the prover, or about a range of launches.
type plan struct {
	facts   *prove.Facts
	mayRace bool // the first proof has not ruled out all races
	// launches is nil unless the facts hold for a range; see ranges.go.
	launches *prove.Range
	choice
	// rehearsal is the key of its rehearsal in the archive, or "". hasSoughtRehearsal says that it has been looked up.
	rehearsal          cache.Key
	hasSoughtRehearsal bool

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
		// A user who insists on an engine, or watches the passes, wants to see all the work done.
		if d.settings.Engine == options.Auto && len(d.settings.Passes.PrintAfter) == 0 {
			d.archive = openArchive(d.f, d.inserted.Options)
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
	p, took, err := d.prove(launch, own)
	if err != nil {
		return nil, err
	}
	d.ranges.noteProof(own, took)
	return d.generalise(launch, p)
}

// prove returns a plan for a range that contains a launch, and the time of its proof. The caller must set the plan's
// launches, if they are more than one.
func (d *Dispatcher) prove(launch *engine.Launch, launches *prove.Range) (*plan, time.Duration, error) {
	key := d.archive.keyOfProof(launch, launches)
	result, found := findProof(key)
	if !found {
		started := time.Now()
		facts, err := d.settings.Passes.Prove(d.f, d.prover, launch, launches, nil)
		if err != nil {
			return nil, 0, err
		}
		result = proof{facts, time.Since(started)}
		keepProof(key, result)
	}
	p := &plan{facts: result.facts, mayRace: d.prover.LeavesPossibleRaces(result.facts), rehearsal: afterRehearsal(key)}
	return p, result.took, nil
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
