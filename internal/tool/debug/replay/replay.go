// Package replay lets the debugger drive a launch.
//
// A debugger must reach any work-item of a large launch quickly, and must be able to go back. So a [Replay] runs the
// groups that cannot stop at full speed, and a [Group] steps through one group in the interpreter. Both run the same
// checked kernel on the same memory and shadows. To go back, the replay restores the memory that it saved at the start,
// and runs the launch again up to the wanted point.
//
// To learn which groups can stop, the debugger compiles its breakpoints and watchpoints into the kernel as a [Probe].
package replay

import (
	"errors"
	"math/bits"
	"slices"
	"sync"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
	"clinic/internal/exec/jit"
	"clinic/internal/exec/kernel"
)

// A Replay is a launch that a debugger drives. One goroutine at a time may use it and its Group.
type Replay struct {
	starter *Starter
	kernel  *kernel.Kernel
	build   *kernel.Build
	launch  kernel.Launch
	bound   *kernel.Bound

	backup memory.Backup
	saved  map[span]bool // the memory that the backup already has
	group  *Group        // nil unless one is being stepped through
}

// A span is some bytes of the process.
type span struct {
	start *byte
	size  int
}

// A Starter starts replays, one at a time, and keeps the analyses that later launches of a kernel can use again.
// The zero value is ready.
type Starter struct {
	surveyors    map[*kernel.Build]*prove.Surveyor
	steppedCodes map[*kernel.Build]steppedCode
	serialProbes map[string]bool // what Probe.Insert has returned, by the probe's key
}

// Start binds a launch of a kernel whose program was loaded with kernel.Settings.Debug. The caller must call Finish.
func (s *Starter) Start(k *kernel.Kernel, launch *kernel.Launch) (p *Replay, err error) {
	defer fault.Recover(&err)
	if !k.Settings().Debug {
		return nil, errors.New("the program was not loaded for debugging")
	}
	p = &Replay{starter: s, kernel: k, launch: *launch, saved: map[span]bool{}}
	if p.build, err = k.Build(k.RecipeFor(launch)); err != nil {
		return nil, err
	}
	if launch.Find != nil {
		p.launch.Find = func(address uint64) *memory.View {
			view := launch.Find(address)
			p.saveBuffer(view)
			return view
		}
	}
	p.bound = p.build.Bind(&p.launch)
	p.saveWritten(sync.OnceValue(func() []memory.Range { return s.surveyor(p.build).Written(&p.bound.Launch) }))
	return p, nil
}

func (s *Starter) surveyor(b *kernel.Build) *prove.Surveyor {
	if s.surveyors == nil {
		s.surveyors = map[*kernel.Build]*prove.Surveyor{}
	}
	if s.surveyors[b] == nil {
		s.surveyors[b] = prove.NewSurveyor(b.Function)
	}
	return s.surveyors[b]
}

// saveWritten saves what the launch may write. Of a large buffer, that is only the range which written gives for it.
func (p *Replay) saveWritten(written func() []memory.Range) {
	const worthAProof = 1 << 20 // bytes
	for object := range p.bound.Writable {
		view := p.Object(object).View
		if view == nil || view.Size < worthAProof {
			p.saveObject(object)
			continue
		}
		r := written()[object]
		part := *view
		part.Offset = view.Offset + r.Start
		part.Size = r.End - r.Start
		p.saveBuffer(&part)
	}
}

// SaveAll saves even the memory that the kernel is proved not to write. It must be called before the kernel computes
// something that its code does not say, as it does after the user has assigned to a variable.
func (p *Replay) SaveAll() {
	for object := range p.bound.Writable {
		p.saveObject(object)
	}
}

func (p *Replay) save(contents []byte) {
	if len(contents) > 0 && !p.saved[span{&contents[0], len(contents)}] {
		p.saved[span{&contents[0], len(contents)}] = true
		p.backup.Add(contents)
	}
}

func (p *Replay) saveBuffer(view *memory.View) {
	if view != nil && view.Allocation != nil {
		p.save(view.Allocation.Bytes()[view.Offset:][:view.Size])
		p.save(p.bound.Table.WrittenOf(view))
	}
}

// saveObject saves a buffer or a variable at program scope. Any other object starts anew with the launch.
func (p *Replay) saveObject(object uint32) {
	if view := p.Object(object).View; view != nil {
		p.saveBuffer(view)
	} else {
		p.save(p.build.Layout.VariableBytes(object))
	}
}

// ObjectCount returns how many objects the launch has so far.
func (p *Replay) ObjectCount() uint32 { return p.bound.Table.Count() }

// Object describes one of them; see objects.Table.Subject.
func (p *Replay) Object(index uint32) check.Subject { return p.bound.Table.Subject(index) }

// FollowsPointers reports whether the kernel may reach buffers that are no arguments.
func (p *Replay) FollowsPointers() bool { return p.build.Layout.FollowsPointers() }

// Find binds the buffer that holds an address. It returns 0 if there is none, or if the kernel follows no pointers.
func (p *Replay) Find(address uint64) uint32 {
	if !p.FollowsPointers() {
		return 0
	}
	return p.bound.Table.Find(address)
}

// OrderMatters reports whether the kernel uses the result of an atomic operation, which depends on who comes first.
func (p *Replay) OrderMatters() bool {
	for v := range p.kernel.Function().Values {
		if slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op == ir.Update }) {
			return true
		}
	}
	return false
}

// Restart undoes all that has run.
func (p *Replay) Restart() {
	p.bound.Rebind(&p.launch, p.backup.Restore)
	p.group = nil
}

// A Range is the groups from First to before End, which are to run at full speed.
type Range struct {
	First, End uint64
	Serial     bool   // on one thread
	Probe      *Probe // may be nil
	Stop       *engine.Stop
}

// Granularity returns the number that the ends of ranges should be multiples of. The JIT packs several narrow groups
// into one SIMD vector, and a range should not split those.
func (p *Replay) Granularity() uint64 {
	return 1 << bits.Len64((jit.MaxLanes-1)/p.launch.Grid.Local[0])
}

// Run runs a range. It returns what the probe saw, and whether all groups finished.
func (p *Replay) Run(r Range) (seen Sightings, complete bool, err error) {
	defer fault.Recover(&err)
	build := p.build
	if r.Probe != nil {
		if build, err = p.starter.withProbe(build, r.Probe); err != nil {
			return seen, false, err
		}
	}
	threads := p.kernel.Settings().Threads
	if r.Serial || r.Probe != nil && p.starter.serialProbes[r.Probe.Key] {
		threads = 1
	}
	var listeners probeListeners
	p.bound.Stop = r.Stop
	p.bound.Listen = listeners.add
	finished, err := p.bound.Run(build, r.First, r.End, threads)
	return listeners.sightings(), finished == r.End, err
}

// Verdicts returns the findings so far, with those of a group that is being stepped through.
func (p *Replay) Verdicts() []check.Verdict {
	if p.group == nil {
		return check.Verdicts(&p.bound.Info, &p.bound.Log)
	}
	return check.Verdicts(&p.bound.Info, &p.bound.Log, &p.group.host.Log)
}

// Bugs returns the bugs of the groups that have finished, including those that get no verdict.
func (p *Replay) Bugs() []check.Bug { return p.bound.Log.Bugs() }

// Stuck returns the lowest work-item that was in the midst of its group when a range was stopped.
func (p *Replay) Stuck() (item engine.Item, found bool) { return p.bound.Log.Stuck() }

// Deadlocked reports whether the groups of the last range have waited for what none of them would do.
// If so, it returns the first that waits.
func (p *Replay) Deadlocked() (group uint64, deadlocked bool) {
	if p.bound.Deadlock == nil {
		return 0, false
	}
	return p.bound.Deadlock.Pauses[0].First.Group, true
}

// Finish ends the launch and frees its backup. The argument is the number of groups that have finished.
func (p *Replay) Finish(finished uint64) (kernel.Result, error) {
	defer p.backup.Discard()
	defer p.bound.Close()
	if p.group != nil {
		p.group.Commit()
	}
	result := p.bound.Result(finished)
	err := p.bound.CheckRestrict(&p.launch, &result)
	return result, err
}
