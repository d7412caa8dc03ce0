package kernel

import (
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/core/options"
)

// precedents are the launches of one plan that ran with stamps, and had no race.
type precedents struct {
	*prove.Precedent // nil if they prove nothing
	digests          map[uint64]bool
	stamped          time.Duration // the work of them all
	repeat           plan
}

const (
	maxPrecedents = 64
	// digestedPerNanosecond keeps digests to about a tenth of the time of a launch with stamps.
	digestedPerNanosecond = 1
	stampedItem           = 10 * time.Nanosecond
)

// followPrecedent returns the plan for a whole launch: a faster one than p if it has a precedent.
// If it could become one, there is also a function that makes it so.
func (b *build) followPrecedent(p *plan, launch *engine.Launch) (*plan, func(time.Duration)) {
	if p.precedents == nil {
		p.precedents = &precedents{Precedent: b.prover.Precedent(launch, p.facts)}
	}
	past := p.precedents
	work := max(time.Duration(p.duration.Load()), stampedItem*time.Duration(engine.Volume(launch.Grid.Global)))
	// Whoever forces the JIT wants to see all that it can do.
	forced := b.settings.Engine == options.JIT
	if past.Precedent == nil || b.settings.Debug || past.Size(launch) > digestedPerNanosecond*uint64(work) {
		return p, nil
	}
	digest := past.Digest(launch)
	if past.digests[digest] && (forced || past.stamped >= b.compileTime()) {
		past.repeat.facts, past.repeat.rehearsed, past.repeat.repeated = past.Facts, p.rehearsed, true
		return &past.repeat, nil
	}
	return p, func(work time.Duration) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		if past.digests == nil || len(past.digests) == maxPrecedents {
			past.digests = map[uint64]bool{}
		}
		past.digests[digest], past.stamped = true, past.stamped+work
	}
}
