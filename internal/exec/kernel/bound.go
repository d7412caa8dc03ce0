package kernel

import (
	"cmp"
	"sync"
	"sync/atomic"

	"clinic/internal/check"
	"clinic/internal/check/footprint"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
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

	build *Build
	args  []Arg
	stop  engine.Stop // for a launch that brings none

	newHost        func() threads.Host // the method threadHost, which would be allocated anew at each use
	firstHost      Host
	firstHostTaken atomic.Bool

	shadowsBound bool
	failed       bool   // so its threads may have left it in disorder, and it is not reused
	suspects     []bool // by object, during a rehearsal; see dispatch.Dispatcher.Rehearsed
	interim      interim
	printing     printing

	mutex  sync.Mutex // guards Log and output while threads commit to them
	output []printed
}

var spareBounds = sync.Pool{New: func() any {
	l := &Bound{}
	l.Info.Grid = &l.Grid
	l.Info.Subject = l.Table.Subject
	l.Info.Aliases = l.Table.Aliases
	l.Info.Found = l.interim.noteFinding
	l.interim.info = &l.Info
	l.newHost = l.threadHost
	return l
}}

// Run runs a launch to its end. An error is clinic's own failure, never a bug of the kernel.
func (k *Kernel) Run(launch *Launch) (result Result, err error) {
	defer fault.Recover(&err)
	b, err := k.Build(k.RecipeFor(launch))
	if err != nil {
		return Result{}, err
	}
	l := b.bind(launch) // the shadows wait until it is known which of them the code uses
	defer l.Close()
	l.interim.begin(launch.Interim)
	finished, err := l.Run(b, 0, l.Grid.GroupCount(), k.program.settings.Threads)
	if err := cmp.Or(err, l.interim.end()); err != nil {
		return Result{}, err
	}
	result = l.Result(finished)
	result.Notes = b.dispatcher.TakeNotes()
	return result, nil
}

// Bind gives memory to all objects of a launch. The caller must call Close or Abandon.
func (b *Build) Bind(launch *Launch) *Bound {
	l := b.bind(launch)
	l.bindShadows(nil)
	return l
}

func (b *Build) bind(launch *Launch) *Bound {
	l := spareBounds.Get().(*Bound)
	l.begin(b, launch)
	return l
}

func (l *Bound) begin(b *Build, launch *Launch) {
	inputs := objects.Inputs{Args: launch.Args, Items: engine.Volume(launch.Grid.Global), Find: launch.Find}
	l.Launch = engine.Launch{
		Grid:    launch.Grid,
		Objects: l.Table.Bind(b.Layout, inputs),
		Stop:    cmp.Or(launch.Stop, &l.stop),
	}
	l.Stop.Finished.Store(0)
	l.Info.Reset(b.kernel.Name, b.Inserted, uint64(b.kernel.program.settings.WavefrontSize))
	l.Log = check.Log{Info: &l.Info}
	l.Listen = nil
	l.firstHostTaken.Store(false)
	l.build = b
	l.args = launch.Args
	l.shadowsBound = false
	l.suspects = nil
	l.printing = printing{}
	l.output = nil
}

// Rebind starts the launch again, as if no group had run. Restore is called when the launch has no memory of its own,
// and has to give the buffers and variables their earlier contents.
func (l *Bound) Rebind(launch *Launch, restore func()) {
	l.Table.Unbind()
	restore()
	l.begin(l.build, launch)
	l.bindShadows(nil)
}

func (l *Bound) bindShadows(used map[*ir.Object]bool) {
	if !l.shadowsBound {
		l.Table.BindShadows(used)
		l.shadowsBound = true
	}
}

// Run runs the groups from first up to end, on at most so many threads. The code is that of b, which is the build that
// bound the launch or an edit of it. The result is first plus the number of groups that surely finished. It is short of
// end if the launch was stopped.
func (l *Bound) Run(b *Build, first, end uint64, maxThreads int) (finished uint64, err error) {
	failedBefore := l.failed
	l.failed = true // in case of a panic
	finished = first
	for stopped := false; finished < end && !stopped && err == nil; {
		var outcome threads.Outcome
		outcome, err = l.runOnOneEngine(b, finished, end, maxThreads)
		finished += outcome.Finished
		stopped = outcome.Stopped
	}
	l.failed = failedBefore || err != nil
	return finished, err
}

// runOnOneEngine runs groups from first on, for as long as the dispatcher's choice of an engine holds.
func (l *Bound) runOnOneEngine(b *Build, first, end uint64, maxThreads int) (threads.Outcome, error) {
	assigned, err := b.dispatcher.Assign(&l.Launch, first)
	if err != nil {
		return threads.Outcome{}, err
	}
	l.bindShadows(assigned.Used) // the interpreter comes first if at all, and it needs every shadow
	l.suspects = nil
	if assigned.Rehearsal {
		l.suspects = make([]bool, len(b.Function.Objects))
		end = min(end, first+assigned.Granularity)
	}
	outcome, err := threads.Run(threads.Work{
		Launch:      &l.Launch,
		Program:     assigned.Program,
		NewHost:     l.newHost,
		First:       first,
		End:         end,
		Granularity: assigned.Granularity,
		MaxThreads:  maxThreads,
		Expected:    assigned.Expected(),
		TimeSlice:   assigned.TimeSlice,
	})
	assigned.SetExpected(outcome.Time)
	if err != nil || outcome.Stopped {
		return outcome, err
	}
	if assigned.Rehearsal {
		return outcome, b.dispatcher.Rehearsed(&l.Launch, l.suspects)
	}
	if assigned.RaceFree != nil && outcome.Finished == l.Grid.GroupCount() && !l.Log.Has(finding.DataRace) {
		assigned.RaceFree(outcome.Time)
	}
	b.dispatcher.Spent(&assigned, outcome.Time)
	return outcome, nil
}

// Views returns, by object, the memory of each buffer and of each variable at program scope.
func (l *Bound) Views() []*memory.View {
	views := make([]*memory.View, len(l.build.Function.Objects))
	for i, o := range l.build.Function.Objects {
		if o.IsBuffer() {
			views[i] = l.args[o.Param.Index].Buffer
		} else {
			views[i] = l.build.kernel.program.variables.View(o)
		}
	}
	return views
}

// Result returns what the launch has printed and found, given how many of its groups have finished.
func (l *Bound) Result(finished uint64) Result {
	result := Result{Findings: l.Log.Findings(), Output: joinOutput(l.output), Stopped: finished < l.Grid.GroupCount()}
	if first := l.printing.firstLost.Load(); first != nil {
		result.Findings = append(result.Findings, l.Log.LostOutput(first.Pos, maxOutput))
	}
	if result.Stopped {
		result.Findings = append(result.Findings, l.Log.Hang(l.build.kernel.Pos, finished))
	}
	if l.build.Inserted.Footprints {
		result.Footprints = l.footprints()
	}
	return result
}

func (l *Bound) footprints() []Footprint {
	footprints := make([]Footprint, len(l.args))
	for i, o := range l.build.Function.Objects {
		if !o.IsBuffer() {
			continue
		}
		shadow := func(field ir.Field) []byte { return l.Objects[l.Objects[i].Fields[field]].Bytes() }
		read, written := footprint.Ranges(shadow)
		footprints[o.Param.Index] = Footprint{Read: read, Written: written}
	}
	return footprints
}

// Close ends the launch, and tells its buffers what it has initialised. The value must not be used afterwards.
func (l *Bound) Close() {
	l.Table.NoteWrites(l.build.kernel.source().writes)
	l.Abandon()
}

// Abandon is Close for a launch that has written none of its buffers.
func (l *Bound) Abandon() {
	l.Table.Unbind()
	l.args = nil
	if !l.failed {
		spareBounds.Put(l)
	}
}
