package kernel

import (
	"math/bits"
	"sync/atomic"
	"time"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/options"
	"clinic/internal/exec/jit"
)

// tiers chooses the engine for each launch of a build, and keeps its machine code.
type tiers struct {
	planner
	shortfall
	size        int  // of the kernel
	hasBarrier  bool // so groups do not share a vector
	variants    []*variant
	interpreted time.Duration // since the last compilation
	lines       *jit.Lines    // or nil
}

// A variant is machine code for the launches that have its shape, and that its facts cover.
type variant struct {
	*jit.Program
	shape launchShape
	facts *prove.Facts
	used  map[*ir.Object]bool // the objects that it accesses
}

type launchShape struct {
	local        [3]uint64
	maxGroups    uint64
	smallBuffers bool
	// Code that relies on more is kept apart, or the general code of a shape would swallow it.
	rehearsed, repeated bool
}

// exactVariants is how many variants of one shape are made to measure. Each later one covers all
// before it, so that a kernel settles on general code instead of compiling for ever.
const exactVariants = 2

// Rough costs. Compiling counts for a third of its time, as the code is often in the cache.
const (
	interpretOperation = 3 * time.Nanosecond
	compileKernel      = 5 * time.Millisecond
	compileOperation   = 50 * time.Microsecond
)

// An assignment is how some groups of a launch run.
type assignment struct {
	engine.Program
	granularity uint64 // the ranges of groups should be multiples of it
	duration    *atomic.Int64
	used        map[*ir.Object]bool // see variant; nil for all objects
	// patience is how long the interpreter may go on starting groups before it should ask again, or 0 for ever.
	patience time.Duration
	// rehearsal says to run granularity groups, and then to call rehearsed.
	rehearsal bool
	// raceless, unless nil, is to be called if the whole launch has run this way without a race.
	raceless func(work time.Duration)
}

// assign chooses the engine for a launch's groups from the given one on.
func (b *build) assign(launch *engine.Launch, from uint64) (assignment, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var err error
	chosen, grid := assignment{granularity: 1, duration: new(atomic.Int64)}, &launch.Grid
	if b.prover != nil {
		p := b.plan(launch)
		if !b.hasBarrier { // as many groups as may share a vector, so that the rest still fill theirs
			chosen.granularity = max(uint64(jit.MaxLanes)>>bits.Len64(grid.Local[0]-1), 1)
		}
		if from == 0 {
			p.groups += grid.GroupCount()
		}
		if chosen.rehearsal = b.rehearsalPays(p, chosen.granularity, grid.GroupSize()); !chosen.rehearsal {
			var raceless func(time.Duration)
			if from == 0 {
				p, raceless = b.followPrecedent(p, launch)
			}
			v, err := b.machineCode(launch, p, from)
			if err != nil {
				return assignment{}, err
			}
			if v != nil {
				return assignment{Program: v.Program, granularity: v.Granularity(), duration: &p.duration, used: v.used, raceless: raceless}, nil
			}
			if chosen.duration = &p.duration; b.refusal == nil {
				chosen.patience = b.compileTime() - b.interpreted
			}
		}
	}
	chosen.Program, err = b.interpreter()
	return chosen, err
}

// interpretTime estimates the nanoseconds for some work-items, which may be more than a Duration holds.
func interpretTime(facts *prove.Facts, items uint64) float64 {
	return float64(interpretOperation) * facts.Work * float64(items)
}

func (b *build) compileTime() time.Duration {
	return compileKernel + compileOperation*time.Duration(b.size)
}

// spent takes note of the work that some groups took.
func (b *build) spent(assigned assignment, work time.Duration) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if assigned.patience > 0 {
		b.interpreted += work
	} else {
		b.weighProofs(work, b.compileTime())
	}
}

// variant finds or compiles code for a launch. It returns nil if that would not pay yet.
func (b *build) variant(launch *engine.Launch, p *plan, groups uint64) (*variant, error) {
	grid, facts := &launch.Grid, p.facts
	shape, general, alike := launchShape{grid.Local, jit.GroupsToMerge(grid), jit.HasSmallBuffers(b.f, launch), p.rehearsed, p.repeated}, facts, 0
	for _, v := range b.variants {
		if v.shape != shape {
			continue
		}
		if v.facts.Covers(facts) {
			return v, nil
		}
		general, alike = general.Join(v.facts), alike+1
	}
	if b.refusal != nil {
		return nil, b.refusal
	}
	expected := float64(b.interpreted) + interpretTime(facts, groups*grid.GroupSize())
	// The interpreter cannot hand over a group that it has started, which is why the estimate errs upwards.
	if b.settings.Engine == options.Auto && !p.repeated && expected < float64(b.compileTime()) {
		return nil, nil
	}
	b.interpreted = 0
	if alike >= exactVariants {
		facts = general
	}
	f := b.prover.Specialise(facts)
	b.inserted.Expand(f)
	used := f.Accessed(ir.Read, ir.Write, ir.Update)
	program, err := jit.Compile(f, jit.Options{
		Local: shape.local, MaxGroups: shape.maxGroups, Extents: facts.Extents, SmallBuffers: shape.smallBuffers,
		Wavefront: uint64(b.settings.WavefrontSize), Target: b.settings.Target, Describe: b.settings.Compiled != nil, Lines: b.lines,
		Unoptimised: b.unoptimised,
	})
	if err != nil {
		return nil, err
	}
	if b.settings.Compiled != nil {
		b.settings.Compiled(f.Name, program.String())
	}
	b.variants = append(b.variants, &variant{program, shape, facts, used})
	return b.variants[len(b.variants)-1], nil
}

func (b *build) release() {
	for _, v := range b.variants {
		v.Release()
	}
}
