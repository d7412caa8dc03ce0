package kernel

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"clinic/internal/check/prove"
	"clinic/internal/engine"
	"clinic/internal/engine/jit"
	"clinic/internal/ir"
	"clinic/internal/ir/transform"
	"clinic/internal/options"
)

// tiers chooses the engine for each launch of a build, and keeps its machine code.
type tiers struct {
	prover      *prove.Prover // nil if the kernel is only ever interpreted
	plans       map[string]*plan
	key         []byte
	variants    []*variant
	interpreted float64 // nanoseconds, estimated
}

// A plan is what is known about launches with one key.
type plan struct {
	facts   *prove.Facts
	variant *variant // nil while they are interpreted
	// duration is the nanoseconds of work in the last one, or 0.
	duration  atomic.Int64
	groups    uint64 // of all so far
	rehearsed bool
}

// A variant is machine code for the launches that have its shape, and that its facts cover.
type variant struct {
	*jit.Program
	shape launchShape
	facts *prove.Facts
	used  []bool // the objects that it accesses, by index
}

type launchShape struct {
	local     [3]uint64
	maxGroups uint64
	rehearsed bool
}

const (
	// maxPlans bounds the memory for a kernel whose arguments keep changing.
	maxPlans = 256
	// exactVariants is how many variants of one shape are made to measure. Each later one covers all
	// before it, so that a kernel settles on general code instead of compiling for ever.
	exactVariants = 2
)

// Rough costs in nanoseconds. Compiling counts for a third of its time, as the code is often in the cache.
const (
	interpretOperation = 3
	interpretLaunch    = 3e3
	compileKernel      = 5e6
	compileOperation   = 50e3
)

// An assignment is how some groups of a launch run.
type assignment struct {
	engine.Program
	granularity uint64 // the ranges of groups should be multiples of it
	duration    *atomic.Int64
	used        []bool // see variant; nil for all objects
	// rehearsal is how many groups to run before calling rehearsed, or 0 to run all.
	rehearsal uint64
}

func (b *build) assign(launch *engine.Launch) (assignment, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	interpreted := assignment{granularity: 1, duration: new(atomic.Int64)}
	if b.prover != nil {
		p := b.plan(launch)
		p.groups += launch.Grid.GroupCount()
		if interpreted.rehearsal = b.rehearsal(p, &launch.Grid); interpreted.rehearsal == 0 {
			var err error
			if p.variant == nil {
				p.variant, err = b.variant(&launch.Grid, p)
			}
			if err != nil {
				return assignment{}, err
			}
			if interpreted.duration = &p.duration; p.variant != nil {
				return assignment{p.variant.Program, p.variant.Granularity(), &p.duration, p.variant.used, 0}, nil
			}
		}
	}
	var err error
	interpreted.Program, err = b.interpreter()
	return interpreted, err
}

// rehearsal returns how many groups to interpret so that the others can skip checks, if that pays.
// Interpreting one costs about as much as the checks of some hundreds.
func (b *build) rehearsal(p *plan, grid *engine.Grid) uint64 {
	const worthwhile, boundedWork = 256, 1e8
	// As many as may share a vector, so that the rest still fill theirs.
	groups := min(max(uint64(jit.MaxLanes)>>bits.Len64(grid.Local[0]-1), 1), grid.GroupCount())
	// Forcing the JIT is for those who want to see all that it can do.
	if !p.facts.Rehearsable || p.facts.Work > boundedWork || p.groups < worthwhile*groups && (b.settings.Engine != options.JIT || p.groups < 2*groups) {
		return 0
	}
	return groups
}

// rehearsed takes the result of a rehearsal: the objects that it could not clear.
func (b *build) rehearsed(launch *engine.Launch, suspects []bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	p := b.plan(launch)
	p.facts, p.variant, p.rehearsed = b.prover.AfterRehearsal(launch, suspects), nil, true
}

func (b *build) plan(launch *engine.Launch) *plan {
	b.key = b.prover.AppendKey(b.key[:0], launch)
	p := b.plans[string(b.key)]
	if p == nil {
		if b.plans == nil || len(b.plans) == maxPlans {
			b.plans = map[string]*plan{}
		}
		p = &plan{facts: b.prover.Prove(launch)}
		b.plans[string(b.key)] = p
	}
	return p
}

// variant finds or compiles code for a launch. It returns nil if that would not pay yet.
func (b *build) variant(grid *engine.Grid, p *plan) (*variant, error) {
	facts := p.facts
	shape, general, alike := launchShape{grid.Local, jit.GroupsToMerge(grid), p.rehearsed}, facts, 0
	for _, v := range b.variants {
		if v.shape != shape {
			continue
		}
		if v.facts.Covers(facts) {
			return v, nil
		}
		general, alike = general.Join(v.facts), alike+1
	}
	b.interpreted += interpretLaunch + interpretOperation*facts.Work*float64(engine.Volume(grid.Global))
	if b.settings.Engine == options.Auto && b.interpreted < compileKernel+compileOperation*float64(b.f.Size()) {
		return nil, nil
	}
	b.interpreted = 0
	if alike >= exactVariants {
		facts = general
	}
	f := b.prover.Specialise(facts)
	transform.Simplify(f)
	used := accessedObjects(f)
	program, err := jit.Compile(f, jit.Options{
		Local: shape.local, MaxGroups: shape.maxGroups, Extents: facts.Extents,
		Wavefront: uint64(b.settings.WavefrontSize), Target: b.settings.Target, Describe: b.settings.Compiled != nil,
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

func accessedObjects(f *ir.Function) []bool {
	used := make([]bool, len(f.Objects))
	for v := range f.Values {
		if v.Op.IsAccess() {
			targets, _ := f.Targets(v.Args[0])
			for _, o := range targets {
				used[slices.Index(f.Objects, o)] = true
			}
		}
	}
	return used
}

func (b *build) release() {
	for _, v := range b.variants {
		v.Release()
	}
}
