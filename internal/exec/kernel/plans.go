package kernel

import (
	"slices"
	"sync/atomic"
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/core/options"
)

// A planner remembers what is proved about the launches of a build.
type planner struct {
	prover *prove.Prover // nil if the kernel is only ever interpreted
	plans  map[string]*plan
	key    []byte

	proving, lastProof time.Duration
	// blind says to prove without the values of the arguments, as they keep changing and the launches are short.
	blind bool
	// sighted is what a launch cost, its proof included, before that was tried; otherwise 0.
	sighted time.Duration
	// overrun is how much longer than that the blind launches have taken lately.
	overrun time.Duration
}

// A plan is what is known about launches with one key.
type plan struct {
	facts   *prove.Facts
	variant *variant // nil while they are interpreted
	// duration is the nanoseconds of work in the last one, or 0.
	duration  atomic.Int64
	groups    uint64 // of all so far
	rehearsed bool

	precedents *precedents // nil until first needed
	repeated   bool        // it is the plan of those that have a precedent
}

// maxPlans bounds the memory for a kernel whose arguments keep changing.
const maxPlans = 256

func (b *build) plan(launch *engine.Launch) *plan {
	launch = b.asProved(launch)
	b.key = b.prover.AppendKey(b.key[:0], launch)
	p := b.plans[string(b.key)]
	if b.lastProof = 0; p == nil {
		if b.plans == nil || len(b.plans) == maxPlans {
			b.plans = map[string]*plan{}
		}
		started := time.Now()
		p = &plan{facts: b.prover.Prove(launch)}
		b.plans[string(b.key)], b.lastProof = p, time.Since(started)
		b.proving += b.lastProof
	}
	return p
}

// asProved returns as much of a launch as the prover is to see.
func (b *build) asProved(launch *engine.Launch) *engine.Launch {
	if !b.blind {
		return launch
	}
	seen := &engine.Launch{Grid: launch.Grid, Objects: slices.Clone(launch.Objects)}
	for i, o := range b.f.Objects {
		if o.Param != nil && o.Immutable() {
			seen.Objects[i].Memory = nil
		}
	}
	return seen
}

// weighProofs goes blind once, when proofs have cost more than another compilation, and turns back if that is slower.
func (p *planner) weighProofs(work, compilation time.Duration) {
	switch {
	case p.sighted == 0 && p.proving > 3*compilation && work < p.lastProof:
		p.blind, p.sighted, p.plans = true, work+p.lastProof, nil
	case p.blind:
		// Single launches are noisy.
		if p.overrun = max(p.overrun+work-p.sighted, 0); p.overrun > compilation {
			p.blind, p.plans = false, nil
		}
	}
}

// rehearsalPays reports whether to interpret some groups so that the others can skip checks.
// That costs about as much as the stamps of some hundred times as many, or the shadows of some thousand times.
func (b *build) rehearsalPays(p *plan, groups, groupSize uint64) bool {
	const mostWork = 1e8
	worthwhile := 256 * groups
	switch {
	case b.settings.Engine == options.JIT:
		worthwhile = 2 * groups // whoever forces it wants to see all that it can do
	case !p.facts.RehearsesRaces && interpretTime(p.facts, groups*groupSize) > float64(b.compileTime()):
		worthwhile = 4096 * groups // a short one is not put off, as that would mean compiling twice
	}
	return p.facts.Rehearsable && !b.watchedByGDB() && p.facts.Work < mostWork && p.groups >= worthwhile
}

// rehearsed takes the result of a rehearsal: the objects that it could not clear.
func (b *build) rehearsed(launch *engine.Launch, suspects []bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	p := b.plan(launch)
	p.facts, p.variant, p.precedents, p.rehearsed = b.prover.AfterRehearsal(b.asProved(launch), suspects), nil, nil, true
}
