package kernel

import (
	"cmp"
	"sync"
	"time"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/check/race"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// A run is a launch in progress. Runs are reused, so that a short launch allocates next to nothing.
type run struct {
	engine.Launch
	table *table
	info  check.LaunchInfo
	stop  engine.Stop // for a launch that brings none

	suspects     []bool // by object, during a rehearsal
	shadowsBound bool
	printing     printing
	interim      interim

	mutex  sync.Mutex // for what the threads leave when they finish
	log    check.Log
	output []printed
	probed []uint64 // see Probe
}

var runs = sync.Pool{New: func() any { return newRun() }}

func newRun() *run {
	r := &run{table: &table{}}
	r.info.Grid, r.info.Subject, r.info.Aliases = &r.Grid, r.table.subject, r.table.aliases
	r.info.Found = r.noteFinding
	return r
}

// Run runs a launch to its end. An error is clinic's own failure, never a bug of the kernel.
func (k *Kernel) Run(launch *Launch) (result Result, err error) {
	defer fault.Recover(&err)
	b, err := k.build(k.recipeFor(launch))
	if err != nil {
		return Result{}, err
	}
	r := runs.Get().(*run)
	r.begin(k, b, launch)
	if result, err = k.runBound(r, b); err == nil {
		runs.Put(r)
	}
	return result, err
}

func (r *run) begin(k *Kernel, b *build, launch *Launch) {
	r.table.bind(b, launch)
	r.Launch = engine.Launch{Grid: launch.Grid, Objects: r.table.bindings, Stop: cmp.Or(launch.Stop, &r.stop)}
	r.Stop.Finished.Store(0)
	r.info.Reset(k.Name, b.inserted, uint64(b.settings.WavefrontSize))
	r.printing = printing{}
	r.interim.started = time.Now()
	r.log, r.output, r.suspects, r.shadowsBound = check.Log{Info: &r.info}, nil, nil, false
}

func (k *Kernel) runBound(r *run, b *build) (Result, error) {
	defer r.table.release(k.source().writes)
	finished, err := r.runGroups(b, 0, r.Grid.GroupCount(), b.settings.Threads)
	if err := cmp.Or(err, r.interim.end()); err != nil {
		return Result{}, err
	}
	result := r.result(k, finished)
	result.Notes = b.takeNotes()
	return result, nil
}

func (r *run) result(k *Kernel, finished uint64) Result {
	result := Result{Findings: r.log.Findings(), Output: r.joinOutput(), Stopped: finished < r.Grid.GroupCount()}
	if first := r.printing.firstLost.Load(); first != nil {
		result.Findings = append(result.Findings, r.log.LostOutput(first.Pos, maxOutput))
	}
	if result.Stopped {
		result.Findings = append(result.Findings, r.log.Hang(k.Pos, finished))
	}
	if r.table.inserted.Footprints {
		result.Footprints = r.table.footprints()
	}
	return result
}

// runGroups returns first plus the groups that surely finished, which is short of end if the launch was stopped.
func (r *run) runGroups(b *build, first, end uint64, threads int) (finished uint64, err error) {
	for finished = first; finished < end; {
		assigned, err := b.assign(&r.Launch, finished)
		if err != nil {
			return finished, err
		}
		if !r.shadowsBound { // the interpreter comes first if at all, and needs every shadow
			r.table.bindShadows(assigned.used)
			r.shadowsBound = true
		}
		j := &job{run: r, assignment: assigned, next: finished, end: end}
		if r.suspects = nil; assigned.rehearsal {
			r.suspects, j.end = make([]bool, len(b.f.Objects)), min(end, finished+assigned.granularity)
		}
		j.share(threads)
		if finished += j.finished; j.err != nil || finished < j.end {
			return finished, j.err
		}
		if assigned.rehearsal {
			b.rehearsed(&r.Launch, r.suspects)
		} else {
			b.spent(assigned, j.workingTime)
		}
	}
	return finished, nil
}

func (k *Kernel) recipeFor(launch *Launch) recipe {
	chosen := recipe{Options: check.Options{Checks: k.program.settings.Checks, Footprints: launch.WantFootprints}}
	if launch.Unchecked {
		chosen.Checks = 0
	}
	for i, writes := range k.source().writes {
		view := launch.Args[i].Buffer
		chosen.shared = chosen.shared || view != nil && view.Shared
		for j, other := range launch.Args {
			chosen.Aliased = chosen.Aliased || writes && i != j && overlap(view, other.Buffer)
		}
	}
	return chosen
}

// A listener is the engine.Host of one thread.
type listener struct {
	check.Log
	run    *run
	output []printed
	probed []uint64
}

func (l *listener) Notify(notify *ir.Value, item engine.Item, args []uint64) {
	if !l.Repeats(notify, item, args) {
		l.deliver(notify, item, args)
	}
}

func (l *listener) deliver(notify *ir.Value, item engine.Item, args []uint64) {
	switch notify.Notice().Topic {
	case prove.DoubtTopic.Topic:
		l.run.suspect(prove.DoubtTopic.Args(args).Shadow)
	case race.ConflictTopic.Topic:
		l.run.suspect(race.ConflictTopic.Args(args).Object)
		l.Log.Notify(notify, item, args)
	case ProbeTopic.Topic:
		if n := len(l.probed); n == 0 || l.probed[n-1] != item.Group {
			l.probed = append(l.probed, item.Group)
		}
	case builtins.PrintfTopic.Topic:
		l.output = l.run.printing.add(l.output, notify, item, args)
	default:
		l.Log.Notify(notify, item, args)
	}
}

// suspect notes, during a rehearsal, that an object has had a race or a shadow has given a doubt.
func (r *run) suspect(object ir.ObjectArg) {
	if int(object) < len(r.suspects) {
		r.suspects[object] = true
	}
}

func (l *listener) Find(address uint64) uint32 { return l.run.table.find(address) }

// finish hands what the thread has heard to the run.
func (l *listener) finish() {
	l.run.mutex.Lock()
	defer l.run.mutex.Unlock()
	l.run.log.Merge(&l.Log)
	l.run.output, l.run.probed = append(l.run.output, l.output...), append(l.run.probed, l.probed...)
}
