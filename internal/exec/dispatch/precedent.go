package dispatch

// Some kernels index a buffer through other buffers that they only read, as with a mesh or a sparse matrix. No proof
// can rule out a race there. But if a launch had no race, neither has a later one with the same inputs. The earlier
// launch is its precedent, and it runs without the race check. Inputs are compared by a hash, their digest.

import (
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/core/options"
)

// raceFreeLaunches are those that ran with the race check, and had no race. They serve every plan, so an argument that
// decides no address may differ from launch to launch.
type raceFreeLaunches struct {
	digests map[uint64]bool
	work    time.Duration // of them all
}

// precedents says what an earlier launch proves about those of one plan.
type precedents struct {
	*prove.Precedent      // nil if it proves nothing
	repeat           plan // for the launches that have a precedent
}

const (
	maxPrecedents = 4096
	// digestedPerNanosecond, in bytes, keeps a digest to about a tenth of the time of a launch with the race check.
	digestedPerNanosecond = 1
	// checkedItem is the least time that a work-item takes with the race check.
	checkedItem = 10 * time.Nanosecond
)

// followPrecedent returns the plan for a whole launch, which is a faster one than p if the launch has a precedent.
// If the launch could become a precedent, there is also a function that makes it one.
func (d *Dispatcher) followPrecedent(p *plan, launch *engine.Launch) (*plan, func(time.Duration)) {
	if p.precedents == nil {
		p.precedents = &precedents{Precedent: d.prover.Precedent(launch, p.facts)}
	}
	own := p.precedents
	work := max(p.expectedWork(launch.Grid.GroupCount()), checkedItem*time.Duration(engine.Volume(launch.Grid.Global)))
	if own.Precedent == nil || d.settings.Debug || own.Size(launch) > digestedPerNanosecond*uint64(work) {
		return p, nil
	}
	digest := own.Digest(launch)
	// A user who insists on the JIT wants to see all that it can do.
	worthCompiling := d.settings.Engine == options.JIT || d.past.work >= d.compileTime
	if d.past.digests[digest] && worthCompiling {
		own.Facts.Work = p.facts.Work
		own.repeat.facts = own.Facts
		own.repeat.rehearsed = p.rehearsed
		own.repeat.repeated = true
		return &own.repeat, nil
	}
	return p, func(work time.Duration) {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		if d.past.digests == nil || len(d.past.digests) == maxPrecedents {
			d.past.digests = map[uint64]bool{}
		}
		d.past.digests[digest] = true
		d.past.work += work
	}
}
