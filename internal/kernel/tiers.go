package kernel

import (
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
	duration atomic.Int64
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

// An assignment is how one launch runs.
type assignment struct {
	engine.Program
	granularity uint64 // the ranges of groups should be multiples of it
	duration    *atomic.Int64
	used        []bool // see variant; nil for all objects
}

func (b *build) assign(launch *engine.Launch) (assignment, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	duration := new(atomic.Int64)
	if b.prover != nil {
		p := b.plan(launch)
		if p.variant == nil {
			var err error
			if p.variant, err = b.variant(&launch.Grid, p.facts); err != nil {
				return assignment{}, err
			}
		}
		if duration = &p.duration; p.variant != nil {
			return assignment{p.variant.Program, p.variant.Granularity(), duration, p.variant.used}, nil
		}
	}
	interpreter, err := b.interpreter()
	return assignment{interpreter, 1, duration, nil}, err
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
func (b *build) variant(grid *engine.Grid, facts *prove.Facts) (*variant, error) {
	shape, general, alike := launchShape{grid.Local, jit.GroupsToMerge(grid)}, facts, 0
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
