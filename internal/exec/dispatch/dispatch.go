// Package dispatch chooses the engine for each launch of a checked kernel, and keeps the kernel's machine code.
//
// Compiling takes from milliseconds to seconds, which many kernels never earn back. So with --engine auto a kernel is
// interpreted until compiling it pays (payoff.go). The choice is made again between groups, so a launch that turns out
// to be long changes to machine code on its way. That is not so if the kernel waits for other work-items: a group could
// then wait for one that is left to the other engine, so one engine runs the whole launch.
//
// Unless the user insists on the interpreter, both engines leave out the checks that the prover has shown cannot fail:
//
//   - plan.go proves each launch, and remembers the result. ranges.go proves many launches at once.
//   - rehearsal.go and precedent.go prove more, from groups or launches that have run with their checks.
//   - variants.go chooses among the code that is right for a launch, and decides when to make better code.
//   - archive.go keeps proofs, and the list of the compiled variants, for later runs of the program.
//   - compile.go makes variants of the kernel for what is proved, and compiles them.
//     It falls back on the interpreter if that fails.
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
	compileTime time.Duration // an estimate, for a variant that is not made yet
	hasBarrier  bool          // if so, groups never share a vector
	// unproved returns the interpreter's program with every check.
	unproved func() (engine.Program, error)

	mutex   sync.Mutex
	prover  *prove.Prover // nil until a launch needs it
	plans   variant.Memo[struct{}, *plan]
	ranges  ranges
	archive archive
	// hasLaunches and stampedLaunches are for ExpectsNoStamps, and can be read without the lock.
	hasLaunches     atomic.Bool
	stampedLaunches atomic.Int64

	// raceFree has the digests of the launches that ran with the race check, and had no race. They serve every plan,
	// so an argument that decides no address may differ from launch to launch.
	raceFree   map[uint64]bool
	rehearsing time.Duration // the work of all rehearsals, and of their proofs

	variants variant.Cache[launchShape, *code]
	compiled int     // how many of them have machine code
	wishes   []*wish // the newest first
	failures compileFailures
	lines    *jit.Lines // may be nil
}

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
		compileTime: timeToCompile(f.Size() / usualShrinking),
		hasBarrier:  f.Has(ir.Barrier),
	}
	d.variants.Exact = exactVariants
	d.unproved = sync.OnceValues(func() (engine.Program, error) {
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
	// Used has the objects that the program accesses. It is nil if that may be all.
	Used map[*ir.Object]bool
	// TimeSlice is how long the interpreter may go on starting groups before the caller asks again, or 0 for ever.
	// It does not apply to a program that has Yields.
	TimeSlice time.Duration
	// Patience, unless it is 0, warns that the interpreter might take very long over one group. If the groups have not
	// ended after this time, it would be better to undo them, to call GiveUp, and to ask again.
	Patience time.Duration
	// Rehearsal says to run only Granularity groups, and then to call Rehearsed in place of Spent. Of a program with
	// Yields, it says to run one group, and any others for which that waits.
	Rehearsal bool
	// RaceFree, unless it is nil, is to be called if the whole launch has run without a race.
	RaceFree func()
	// Yields is nil unless the program has an ir.Yield, and so its groups must take turns.
	Yields *opt.Yields

	plan         *plan
	hasPrecedent bool
	code         *code // nil for a program with every check
	// groups is how many are left to run, or 0 if their time says nothing about later launches.
	groups uint64
	// operations estimates those of one group.
	operations float64
	// started is when the groups were given to an interpreter that has a TimeSlice.
	started stopwatch
	// perGroup is how long the interpreter has taken for each group, by the clock. Spent sets it.
	perGroup time.Duration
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

// Assign chooses the engine for a launch's groups from the given one on. Previous is the last assignment of the same
// launch, or a zero one.
func (d *Dispatcher) Assign(launch *engine.Launch, from uint64, previous *Assignment) (_ Assignment, err error) {
	a := Assignment{Granularity: 1, Yields: d.yields}
	if d.settings.Engine == options.Interp {
		a.Program, err = d.unproved()
		return a, err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	grid := &launch.Grid
	a.Granularity = d.groupsPerVector(grid)
	a.plan = previous.plan
	a.code = previous.code
	a.RaceFree = previous.RaceFree
	a.hasPrecedent = previous.hasPrecedent
	if a.plan == nil {
		err = d.begin(&a, launch, from)
	}
	if err != nil || a.Rehearsal {
		return a, err
	}
	if a.code == nil {
		a.plan = d.planToRun(&a, launch)
		if a.code, err = d.codeFor(launch, a.plan); err != nil {
			return a, err
		}
	}
	a.groups = grid.GroupCount() - from
	a.operations = operationsOf(a.plan, launch) / float64(grid.GroupCount())
	err = d.chooseEngine(&a, launch, previous.perGroup)
	return a, err
}

// begin gives the first assignment of a launch its plan, and makes it a rehearsal if that pays.
func (d *Dispatcher) begin(a *Assignment, launch *engine.Launch, from uint64) (err error) {
	if a.plan, err = d.plan(launch); err != nil {
		return err
	}
	d.recallRehearsal(a.plan)
	if from == 0 {
		a.plan.groups += launch.Grid.GroupCount()
		d.lookForPrecedent(a, launch)
	}
	d.countStamps(a)
	if d.rehearsalPays(a, launch) {
		a.Rehearsal = true
		a.Program, err = d.unproved()
	}
	return err
}

// chooseEngine completes an assignment that has its code. PerGroup is that of the launch's previous assignment.
func (d *Dispatcher) chooseEngine(a *Assignment, launch *engine.Launch, perGroup time.Duration) (err error) {
	c := a.code
	a.Used = c.used
	longest := interpretTime(a.plan.facts, a.groups*launch.Grid.GroupSize())
	isDue := c.payoff.isDue(perGroup, a.groups) || c.payoff.isDueAtOnce(longest)
	if c.machine != nil || d.settings.Engine == options.JIT || isDue {
		if err := d.compile(c, &launch.Grid, launch.Grid.GroupCount()-a.groups); err != nil {
			return err
		}
	}
	if c.machine != nil && !c.failed {
		a.Program = c.machine
		a.Granularity = c.machine.Granularity()
		return nil
	}
	if !c.failed {
		d.limitInterpreter(a, &launch.Grid)
	}
	a.Program, err = d.interpreterFor(c)
	return err
}

// limitInterpreter makes sure that the dispatcher is asked again before the interpreter has taken too long.
func (d *Dispatcher) limitInterpreter(a *Assignment, grid *engine.Grid) {
	c := a.code
	a.started = startStopwatch()
	a.TimeSlice = c.payoff.timeSlice()
	inOneGo := a.Granularity
	if d.yields != nil {
		inOneGo = a.groups
	}
	wavefront := uint64(d.settings.WavefrontSize)
	if interpretTime(a.plan.facts, inOneGo*max(grid.GroupSize(), wavefront)) > float64(c.payoff.patience()) {
		a.Patience = c.payoff.patience()
	}
}

// GiveUp says that the interpreter is not to run the groups of an assignment that has a Patience, or any like them.
func (d *Dispatcher) GiveUp(a *Assignment) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	a.code.payoff.makeDue()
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
	return interp.NanosecondsPerOperation() * facts.Work * float64(items)
}

// Spent records the work that some groups of an assignment took, if none of them was stopped.
func (d *Dispatcher) Spent(a *Assignment, groups uint64, work time.Duration) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if a.TimeSlice > 0 {
		elapsed := a.started.elapsed(work)
		a.code.payoff.spent += elapsed
		a.perGroup = elapsed / time.Duration(groups)
	}
	if a.code != nil {
		a.code.perOperation = float64(work) / (a.operations * float64(groups))
		if w := a.plan.wish; w != nil {
			w.spent += work
		}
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
	for c := range d.variants.All {
		if c.machine != nil {
			c.machine.Release()
		}
	}
}
