package dispatch

// Some kernels index a buffer through other buffers that they only read, as with a mesh or a sparse matrix. No proof
// can rule out a race there. But if a launch had no race, neither has a later one with the same inputs. The earlier
// launch is its precedent, and it runs without the race check. Inputs are compared by a hash, their digest.

import (
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
)

// precedents says what an earlier launch proves about those of one plan.
type precedents struct {
	*prove.Precedent       // nil if it proves nothing
	repeat           *plan // for the launches that have a precedent
}

const (
	maxPrecedents = 4096
	// digestedPerNanosecond, in bytes, keeps a digest to about a tenth of the time of a launch with the race check.
	digestedPerNanosecond = 1
	// checkedItem is the least time that a work-item takes with the race check.
	checkedItem = 10 * time.Nanosecond
)

func (d *Dispatcher) precedentsOf(p *plan, launch *engine.Launch) *precedents {
	if p.precedents == nil {
		p.precedents = &precedents{Precedent: d.prover.Precedent(launch, p.facts), repeat: p}
		if p.precedents.Precedent != nil {
			p.precedents.repeat = &plan{facts: p.precedents.Facts}
		}
	}
	return p.precedents
}

// lookForPrecedent notes in the first assignment of a launch whether that has a precedent, or could become one.
func (d *Dispatcher) lookForPrecedent(a *Assignment, launch *engine.Launch) {
	own := d.precedentsOf(a.plan, launch)
	items := engine.Volume(launch.Grid.Global)
	work := max(a.plan.expectedWork(launch.Grid.GroupCount()), checkedItem*time.Duration(items))
	if own.Precedent == nil || d.settings.Debug || own.Size(launch) > digestedPerNanosecond*uint64(work) {
		return
	}
	digest := own.Digest(launch)
	a.hasPrecedent = d.raceFree[digest]
	if !a.hasPrecedent {
		a.RaceFree = func() { d.addPrecedent(digest) }
	}
}

func (d *Dispatcher) addPrecedent(digest uint64) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.raceFree == nil || len(d.raceFree) == maxPrecedents {
		d.raceFree = map[uint64]bool{}
	}
	d.raceFree[digest] = true
}

// planToRun returns the plan of an assignment that has no code yet, or a faster one if its launch has a precedent.
func (d *Dispatcher) planToRun(a *Assignment, launch *engine.Launch) *plan {
	if a.hasPrecedent {
		return d.precedentsOf(a.plan, launch).repeat
	}
	return a.plan
}
