// Package dispatch chooses the engine for each launch of a checked kernel, and keeps the kernel's machine code.
//
// Compiling takes milliseconds, which a short launch never earns back. So with --engine auto a kernel is interpreted
// while the time spent and expected stays below the cost of compiling it. The choice is made again between groups, so a
// launch that turns out to be long changes to machine code on its way. That is not so if the kernel waits for other
// work-items: a group could then wait for one that is left to the other engine, so one engine runs the whole launch.
//
// Machine code leaves out the checks that the prover has shown cannot fail:
//
//   - plan.go proves each launch, and remembers the result. ranges.go proves many launches at once.
//   - rehearsal.go and precedent.go prove more, from groups or launches that have run with their checks.
//   - compile.go finds or compiles code for what is proved. It falls back on the interpreter if that fails.
package dispatch

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/options"
	"clinic/internal/exec/interp"
	"clinic/internal/exec/jit"
	"clinic/internal/exec/pipeline"
	"clinic/internal/exec/variant"
)

// Settings say how to run a kernel. Most are those of kernel.Settings.
type Settings struct {
	Engine        options.Engine
	WavefrontSize int
	Debug         bool
	Target        llvm.Target
	Compiled      func(kernel, plan string)
	Passes        *pipeline.Driver
}

// A Dispatcher serves all launches of one kernel with one set of checks. It is safe for concurrent use.
type Dispatcher struct {
	settings    Settings
	f           *ir.Function
	inserted    *check.Inserted
	yields      *opt.Yields   // nil unless the kernel may wait
	compileTime time.Duration // an estimate
	hasBarrier  bool          // if so, groups never share a vector
	interpreter func() (engine.Program, error)

	mutex  sync.Mutex
	prover *prove.Prover // nil until a launch needs it
	plans  variant.Memo[struct{}, *plan]
	ranges ranges
	// hasProof and hasPossibleRace say what the proofs so far have shown. They can be read without the lock.
	hasProof, hasPossibleRace atomic.Bool
	past                      raceFreeLaunches

	variants    variant.Cache[launchShape, *machineCode]
	failures    compileFailures
	interpreted time.Duration // the work since the last compilation
	lines       *jit.Lines    // may be nil
}

// Rough costs. Compiling counts for a third of its time, as the code is often in the cache on disk.
const (
	interpretOperation = 3 * time.Nanosecond
	compileKernel      = 5 * time.Millisecond
	compileOperation   = 50 * time.Microsecond
)

// New takes a kernel that has its checks and is simplified. It compiles nothing yet.
func New(f *ir.Function, inserted *check.Inserted, settings Settings) (*Dispatcher, error) {
	f, yields, err := settings.Passes.AddYields(f, inserted)
	if err != nil {
		return nil, err
	}
	d := &Dispatcher{
		settings:    settings,
		f:           f,
		inserted:    inserted,
		yields:      yields,
		compileTime: compileKernel + compileOperation*time.Duration(f.Size()),
		hasBarrier:  f.Has(ir.Barrier),
	}
	d.variants.Exact = exactVariants
	d.interpreter = sync.OnceValues(func() (engine.Program, error) {
		unproved, err := settings.Passes.ForInterpreter(f, inserted.Expand)
		if err != nil {
			return nil, err
		}
		return interp.Compile(unproved, settings.WavefrontSize)
	})
	return d, nil
}

// An Assignment says how the next groups of a launch run.
type Assignment struct {
	Program engine.Program
	// Granularity is what the ranges of groups should be multiples of.
	Granularity uint64
	// Used has the objects that the program accesses. It is nil for the interpreter, which may access all.
	Used map[*ir.Object]bool
	// TimeSlice is how long the interpreter may go on starting groups before the caller asks again, or 0 for ever.
	// It does not apply to a program that has Yields.
	TimeSlice time.Duration
	// Rehearsal says to run only Granularity groups, and then to call Rehearsed in place of Spent. Of a program with
	// Yields, it says to run one group, and any others for which that waits.
	Rehearsal bool
	// RaceFree, unless it is nil, is to be called if the whole launch has run this way without a race.
	RaceFree func(work time.Duration)
	// Yields is nil unless the program has an ir.Yield, and so its groups must take turns.
	Yields *opt.Yields

	plan *plan
	// groups is how many are left to run, or 0 if their time says nothing about later launches.
	groups uint64
}

// Expected returns the work that the last launch like this one took, or 0 if that is not known.
func (a *Assignment) Expected() time.Duration {
	if a.groups == 0 {
		return 0
	}
	return a.plan.expectedWork(a.groups)
}

// SetExpected records the work that the groups took, whether or not they all finished.
func (a *Assignment) SetExpected(work time.Duration) {
	if a.groups > 0 {
		a.plan.lastWork.Store(uint64(work))
		a.plan.lastGroups.Store(a.groups)
	}
}

// Assign chooses the engine for a launch's groups from the given one on.
func (d *Dispatcher) Assign(launch *engine.Launch, from uint64) (Assignment, error) {
	if d.settings.Engine == options.Interp {
		return d.interpret(Assignment{Granularity: 1})
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	p, err := d.plan(launch)
	if err != nil {
		return Assignment{}, err
	}
	grid := &launch.Grid
	if from == 0 {
		p.groups += grid.GroupCount()
	}
	granularity := d.groupsPerVector(grid)
	if d.rehearsalPays(p, granularity, grid) {
		return d.interpret(Assignment{Granularity: granularity, Rehearsal: true, plan: p})
	}
	var raceFree func(time.Duration)
	if from == 0 {
		p, raceFree = d.followPrecedent(p, launch)
	}
	code, err := d.codeFor(launch, p, from)
	if err != nil {
		return Assignment{}, err
	}
	if code != nil {
		return Assignment{
			Program: code.Program, Granularity: code.Granularity(), Used: code.used, RaceFree: raceFree,
			Yields: d.yields, plan: p, groups: grid.GroupCount() - from,
		}, nil
	}
	interpreted := Assignment{Granularity: granularity, plan: p, groups: grid.GroupCount() - from}
	if d.failures.err == nil {
		interpreted.TimeSlice = d.compileTime - d.interpreted
	}
	return d.interpret(interpreted)
}

func (d *Dispatcher) interpret(a Assignment) (_ Assignment, err error) {
	a.Yields = d.yields
	a.Program, err = d.interpreter()
	return a, err
}

// groupsPerVector returns the most groups that machine code may put in one vector. The interpreter runs multiples of
// that, so that the groups which it leaves still fill their vectors.
func (d *Dispatcher) groupsPerVector(grid *engine.Grid) uint64 {
	if d.hasBarrier {
		return 1
	}
	return max(uint64(jit.MaxLanes)>>bits.Len64(grid.Local[0]-1), 1)
}

// interpretTime estimates the nanoseconds for some work-items, which may be more than a Duration holds.
func interpretTime(facts *prove.Facts, items uint64) float64 {
	return float64(interpretOperation) * facts.Work * float64(items)
}

// Spent records the work that the groups of an assignment took, if none of them was stopped.
func (d *Dispatcher) Spent(a *Assignment, work time.Duration) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if a.TimeSlice > 0 {
		d.interpreted += work
	}
	d.ranges.noteWork(work)
}

// ShowLines gives line information to the machine code that is compiled from here on.
func (d *Dispatcher) ShowLines(lines *jit.Lines) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.lines = lines
}

// Release frees the machine code. No launch may be running.
func (d *Dispatcher) Release() {
	for code := range d.variants.All {
		code.Release()
	}
}
