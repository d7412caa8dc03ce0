package kernel

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"clinic/internal/check"
	"clinic/internal/check/footprint"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/dispatch"
	"clinic/internal/exec/objects"
	"clinic/internal/exec/threads"
)

// A Bound is a launch in progress: its objects have memory, and it gathers what its groups print and find.
// Its methods are for one goroutine. The values are reused, so that a short launch allocates next to nothing.
type Bound struct {
	// Launch is what the engines get. A tool may replace its Stop between runs.
	engine.Launch
	Table objects.Table
	Info  check.LaunchInfo
	// Log has the findings of the threads that have finished.
	Log check.Log
	// Listen, if a tool sets it, is called once for each thread.
	Listen func() Listener
	// Deadlock is nil unless the last run has ended because its groups would have waited for ever.
	Deadlock *check.Deadlock

	build *Build
	args  []Arg
	stop  engine.Stop // for a launch that brings none

	newHost        func() threads.Host // the method threadHost, which would be allocated anew at each use
	firstHost      Host
	firstHostTaken atomic.Bool

	// mayRestart says that the caller of Run starts the launch again after errTooSlow; see restart.go.
	mayRestart, hasBackup bool
	backup                memory.Backup

	usedUnwrittenBuffer bool // the result has a finding about that

	shadowsBound bool
	failed       bool   // so its threads may have left it in disorder, and it is not reused
	suspects     []bool // by object, during a rehearsal; see dispatch.Dispatcher.Rehearsed
	interim      interim
	printing     printing

	mutex    sync.Mutex // guards Log, output and coverage while threads commit to them
	output   []printed
	coverage map[int]uint64
}

var spareBounds = sync.Pool{New: func() any {
	bound := &Bound{}
	bound.Info.Grid = &bound.Grid
	bound.Info.Subject = bound.Table.Subject
	bound.Info.Objects = bound.Table.Count
	bound.Info.Aliases = bound.Table.Aliases
	bound.Info.Found = bound.interim.noteFinding
	bound.interim.info = &bound.Info
	bound.newHost = bound.threadHost
	return bound
}}

// Run runs a launch to its end. An error is clinic's own failure, never a bug of the kernel.
func (k *Kernel) Run(launch *Launch) (result Result, err error) {
	defer fault.Recover(&err)
	b, err := k.Build(k.RecipeFor(launch))
	if err != nil {
		return Result{}, err
	}
	k.lastBuild.Store(b)
	bound := b.bind(launch) // the shadows wait until it is known which of them the code uses
	defer bound.Close()
	defer bound.backup.Discard()
	finished, err := bound.runWhole(launch)
	if errors.Is(err, errTooSlow) {
		bound.restart(launch, bound.backup.Restore)
		finished, err = bound.runWhole(launch)
	}
	if err != nil {
		return Result{}, err
	}
	result = bound.Result(finished)
	result.Notes = b.dispatcher.TakeNotes()
	err = bound.CheckRestrict(launch, &result)
	return result, err
}

// runWhole runs all groups of a launch that has just been bound.
func (bound *Bound) runWhole(launch *Launch) (finished uint64, err error) {
	b := bound.build
	if launch.ReuseFindings {
		bound.Info.History = &b.history
	}
	bound.mayRestart = true
	bound.interim.begin(launch.Interim)
	finished, err = bound.Run(b, 0, bound.Grid.GroupCount(), b.kernel.program.settings.Threads)
	return finished, cmp.Or(bound.interim.end(), err)
}

// Bind gives memory to all objects of a launch. The caller must call Close or Abandon.
func (b *Build) Bind(launch *Launch) *Bound {
	bound := b.bind(launch)
	bound.bindShadows(nil)
	return bound
}

func (b *Build) bind(launch *Launch) *Bound {
	bound := spareBounds.Get().(*Bound)
	bound.begin(b, launch)
	return bound
}

func (bound *Bound) begin(b *Build, launch *Launch) {
	inputs := objects.Inputs{Args: launch.Args, Items: engine.Volume(launch.Grid.Global), Find: launch.Find}
	bound.Launch = engine.Launch{
		Grid:    launch.Grid,
		Objects: bound.Table.Bind(b.Layout, inputs),
		Stop:    cmp.Or(launch.Stop, &bound.stop),
	}
	bound.Stop.Finished.Store(0)
	bound.Info.Reset(b.kernel.Name, b.Inserted, uint64(b.kernel.WavefrontSize()))
	bound.Log = check.Log{Info: &bound.Info}
	bound.Listen = nil
	bound.Deadlock = nil
	bound.firstHostTaken.Store(false)
	bound.build = b
	bound.args = launch.Args
	bound.shadowsBound = false
	bound.mayRestart = false
	bound.hasBackup = false
	bound.suspects = nil
	bound.printing = printing{}
	bound.output = nil
	bound.coverage = nil
}

// Rebind starts the launch again, as if no group had run. Restore is called when the launch has no memory of its own,
// and has to give the buffers and variables their earlier contents.
func (bound *Bound) Rebind(launch *Launch, restore func()) {
	bound.restart(launch, restore)
	bound.bindShadows(nil)
}

func (bound *Bound) restart(launch *Launch, restore func()) {
	bound.Table.Unbind()
	restore()
	bound.begin(bound.build, launch)
}

func (bound *Bound) bindShadows(used map[*ir.Object]bool) {
	if !bound.shadowsBound {
		bound.Table.BindShadows(used)
		bound.shadowsBound = true
	}
}

// Run runs the groups from first up to end, on at most so many threads. The code is that of b, which is the build that
// bound the launch or an edit of it. The result is first plus the number of groups that surely finished. It is short of
// end if the launch was stopped, or is in a deadlock.
func (bound *Bound) Run(b *Build, first, end uint64, maxThreads int) (finished uint64, err error) {
	failedBefore := bound.failed
	bound.failed = true // in case of a panic
	finished = first
	var assigned dispatch.Assignment
	for stopped := false; finished < end && !stopped && err == nil; {
		if assigned, err = bound.assign(b, finished, &assigned, maxThreads); err != nil {
			break
		}
		var outcome threads.Outcome
		outcome, err = bound.runOnOneEngine(b, &assigned, finished, end, maxThreads)
		finished += outcome.Finished
		stopped = outcome.Stopped
	}
	if err == nil && assigned.RaceFree != nil && finished == bound.Grid.GroupCount() && !bound.Log.Has(finding.DataRace) {
		assigned.RaceFree()
	}
	bound.failed = failedBefore || err != nil
	return finished, err
}

// runOnOneEngine runs groups from first on, for as long as the dispatcher's choice of an engine holds.
func (bound *Bound) runOnOneEngine(
	b *Build, assigned *dispatch.Assignment, first, end uint64, maxThreads int,
) (threads.Outcome, error) {
	bound.bindShadows(assigned.Used) // no later assignment of the launch uses more than the first
	bound.suspects = nil
	if assigned.Rehearsal {
		bound.suspects = make([]bool, len(b.Function.Objects))
		if assigned.Yields == nil {
			end = min(end, first+assigned.Granularity)
		}
	}
	outcome, err := bound.runPatiently(assigned.Patience, threads.Work{
		Launch:      &bound.Launch,
		Program:     assigned.Program,
		NewHost:     bound.newHost,
		First:       first,
		End:         end,
		Granularity: assigned.Granularity,
		MaxThreads:  maxThreads,
		Expected:    assigned.Expected(),
		TimeSlice:   assigned.TimeSlice,
		Waiting:     bound.waiting(assigned, maxThreads),
	})
	if errors.Is(err, errTooSlow) {
		b.dispatcher.GiveUp(assigned)
	}
	bound.noteDeadlock(first, &outcome, assigned.Yields)
	assigned.SetExpected(outcome.Time)
	if err != nil || outcome.Stopped {
		return outcome, err
	}
	if assigned.Rehearsal {
		return outcome, b.dispatcher.Rehearsed(assigned, &bound.Launch, bound.suspects, outcome.Time)
	}
	b.dispatcher.Spent(assigned, outcome.Finished, outcome.Time)
	return outcome, nil
}

// Views returns, by object, the memory of each buffer and of each variable at program scope.
func (bound *Bound) Views() []*memory.View {
	views := make([]*memory.View, len(bound.build.Function.Objects))
	for i, o := range bound.build.Function.Objects {
		if o.IsBuffer() {
			views[i] = bound.args[o.Param.Index].Buffer
		} else {
			views[i] = bound.build.kernel.program.variables.View(o)
		}
	}
	return views
}

// Result returns what the launch has printed and found, given how many of its groups have finished.
func (bound *Bound) Result(finished uint64) Result {
	result := Result{Findings: bound.Log.Findings(), Output: joinOutput(bound.output), Stopped: finished < bound.Grid.GroupCount()}
	bound.usedUnwrittenBuffer = slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		return f.Kind == finding.Uninitialized && f.Object != nil && f.Object.Space == "global"
	})
	if first := bound.printing.firstLost.Load(); first != nil {
		result.Findings = append(result.Findings, bound.Log.LostOutput(first.Pos, maxOutput))
	}
	if bound.Deadlock != nil {
		result.Findings = append(result.Findings, bound.Deadlock.Finding(&bound.Info, bound.build.kernel.Pos))
	} else if result.Stopped {
		result.Findings = append(result.Findings, bound.Log.Hang(bound.build.kernel.Pos, finished))
	}
	result.Coverage = bound.coverage
	if bound.build.Inserted.Footprints {
		result.Footprints = bound.takeFootprints()
	}
	if bound.build.kernel.IsFromSYCL() {
		hintInSYCL(result.Findings)
	}
	bound.build.kernel.program.addConstruction(&result)
	return result
}

// takeFootprints frees the shadows that it reads, so no group may run afterwards.
func (bound *Bound) takeFootprints() []Footprint {
	footprints := make([]Footprint, len(bound.args))
	var found []Footprint
	table := &bound.Table
	for object := range table.Count() {
		subject := table.Subject(object)
		if subject.View == nil {
			continue
		}
		shadow := func(field ir.Field) *engine.Binding {
			return table.Binding(uint32(table.Binding(object).Fields[field]))
		}
		read, written := footprint.TakeRanges(func(field ir.Field) []byte { return shadow(field).Bytes() })
		if subject.Param == nil {
			found = append(found, Footprint{Read: read, Written: written, Address: subject.Address})
			continue
		}
		footprints[subject.Param.Index] = Footprint{Read: read, Written: written}
		for _, field := range footprint.Shadows {
			table.FreeCleared(shadow(field))
		}
	}
	return slices.Concat(footprints, found)
}

// Close ends the launch, and tells its buffers what it has initialised. The value must not be used afterwards.
func (bound *Bound) Close() {
	bound.Table.NoteWrites(bound.build.kernel.source().writes, bound.usedUnwrittenBuffer)
	bound.noteDensity()
	bound.Abandon()
}

// Abandon is Close for a launch that has written none of its buffers.
func (bound *Bound) Abandon() {
	bound.Table.Unbind()
	bound.args = nil
	bound.usedUnwrittenBuffer = false
	if !bound.failed {
		spareBounds.Put(bound)
	}
}
