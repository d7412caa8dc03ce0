package kernel

import (
	"errors"
	"math/bits"
	"slices"
	"sync"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/jit"
)

// A Replay is a launch that a debugger drives. It can run any range of groups at full speed, step through
// one, and start again from the memory that it found. All of that is the same checked code, with the same shadows.
type Replay struct {
	kernel *Kernel
	build  *build
	launch Launch
	run    *run

	backup backup
	saved  map[span]bool
	group  *Group
}

// A span is some bytes of the process.
type span struct {
	start *byte
	size  int
}

// Replay binds a launch of a kernel whose program was loaded with Settings.Debug. The caller must call Finish.
func (k *Kernel) Replay(launch *Launch) (p *Replay, err error) {
	defer fault.Recover(&err)
	if !k.program.settings.Debug {
		return nil, errors.New("the program was not loaded for debugging")
	}
	p = &Replay{kernel: k, launch: *launch, run: newRun(), saved: map[span]bool{}}
	if p.build, err = k.build(k.recipeFor(launch)); err != nil {
		return nil, err
	}
	if launch.Find != nil {
		p.launch.Find = func(address uint64) *memory.View {
			view := launch.Find(address)
			p.saveBuffer(view)
			return view
		}
	}
	p.bind()
	p.saveWritten()
	return p, nil
}

// writable visits the objects that outlive the launch, and that the kernel may write.
func (p *Replay) writable(yield func(uint32) bool) {
	for i, o := range p.build.f.Objects {
		lasting := o.IsBuffer() && p.kernel.source().writes[o.Param.Index] || o.Param == nil && o.Shadow == nil && o.Space == ir.Global
		if lasting && !yield(uint32(i)) {
			return
		}
	}
}

// saveWritten leaves out the parts of large buffers that the launch is proved not to write.
func (p *Replay) saveWritten() {
	const worthAProof = 1 << 20 // bytes
	written := sync.OnceValue(func() []memory.Range {
		if p.build.surveyor == nil {
			p.build.surveyor = prove.NewSurveyor(p.build.f)
		}
		return p.build.surveyor.Written(&p.run.Launch)
	})
	for object := range p.writable {
		if view := p.Object(object).View; view != nil && view.Size >= worthAProof {
			part, r := *view, written()[object]
			part.Offset, part.Size = view.Offset+r.Start, r.End-r.Start
			p.saveBuffer(&part)
		} else {
			p.saveObject(object)
		}
	}
}

// ForgoProofs must be called before the kernel computes what its code does not say, as after an assignment of the user's.
func (p *Replay) ForgoProofs() {
	for object := range p.writable {
		p.saveObject(object)
	}
}

func (p *Replay) bind() {
	p.run.begin(p.kernel, p.build, &p.launch)
	p.run.table.bindShadows(nil)
	p.run.shadowsBound, p.group = true, nil
}

func (p *Replay) save(contents []byte) {
	if len(contents) > 0 && !p.saved[span{&contents[0], len(contents)}] {
		p.saved[span{&contents[0], len(contents)}] = true
		p.backup.add(contents)
	}
}

func (p *Replay) saveBuffer(view *memory.View) {
	if view != nil && view.Allocation != nil {
		p.save(view.Allocation.Bytes()[view.Offset:][:view.Size])
		p.save(p.writtenOf(view))
	}
}

func (p *Replay) saveObject(object uint32) {
	if view := p.Object(object).View; view != nil {
		p.saveBuffer(view)
	} else if int(object) < len(p.build.bindings) { // what is not bound there starts anew with the launch
		p.save(p.build.bindings[object].Bytes())
	}
}

// writtenOf returns the shadow that says what is written of a buffer, or nil if all of it counts as written.
func (p *Replay) writtenOf(view *memory.View) []byte {
	if view.Allocation == nil || !p.build.inserted.Checks.Has(options.Uninit) || view.Allocation.IsWritten(view.Range()) {
		return nil
	}
	return view.Allocation.Shadow()[view.Offset:][:view.Size]
}

// ObjectCount returns how many objects the launch has so far.
func (p *Replay) ObjectCount() uint32 { return uint32(len(p.build.f.Objects) + len(p.run.table.found)) }

// Object describes one of them. Shadows of found buffers look like buffers without a view.
func (p *Replay) Object(index uint32) check.Subject { return p.run.table.subject(index) }

// FollowsPointers reports whether the kernel may reach buffers that are no arguments.
func (p *Replay) FollowsPointers() bool { return p.build.finds }

// Find binds the buffer that holds an address, and returns 0 if there is none or the kernel cannot reach one that way.
func (p *Replay) Find(address uint64) uint32 {
	if !p.build.finds {
		return 0
	}
	return p.run.table.find(address)
}

// OrderMatters reports whether the kernel uses the result of an atomic operation, which depends on who comes first.
func (p *Replay) OrderMatters() bool {
	for v := range p.kernel.source().f.Values {
		if slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op == ir.Update }) {
			return true
		}
	}
	return false
}

// Restart undoes all that has run.
func (p *Replay) Restart() {
	p.run.table.freeTemporary()
	p.backup.restore()
	p.bind()
}

// ProbeTopic is that of the notices that a Probe adds. They have no arguments.
var ProbeTopic = ir.NewTopic[struct{}]("probe")

// A Probe finds, at full speed, the groups in which something happens.
type Probe struct {
	// Key tells the probes of a kernel apart.
	Key string
	// Insert adds the notices to a copy of the checked kernel, which has its marks.
	Insert func(*ir.Function)
}

// A Sprint is a range of groups that run at full speed.
type Sprint struct {
	First, End uint64
	Serial     bool   // on one thread
	Probe      *Probe // may be nil
	Stop       *engine.Stop
}

// Granularity returns what the ends of sprints should be multiples of, as narrow groups share a vector.
func (p *Replay) Granularity() uint64 {
	return 1 << bits.Len64((jit.MaxLanes-1)/p.launch.Grid.Local[0])
}

// Sprint returns the groups in which the probe saw something, in order, and whether no Stop cut it short.
func (p *Replay) Sprint(s Sprint) (probed []uint64, complete bool, err error) {
	defer fault.Recover(&err)
	r, threads := p.run, p.build.settings.Threads
	if s.Serial {
		threads = 1
	}
	r.Stop, r.probed = s.Stop, nil
	finished, err := r.runGroups(p.build.probing(s.Probe), s.First, s.End, threads)
	slices.Sort(r.probed)
	return slices.Compact(r.probed), finished == s.End, err
}

// maxProbes bounds the machine code that a build keeps for breakpoints of the past.
const maxProbes = 8

// probing returns the build that has a probe. It has the same objects, so it can share a launch with b.
func (b *build) probing(probe *Probe) *build {
	if probe == nil {
		return b
	}
	if b.probes[probe.Key] == nil {
		if b.probes == nil || len(b.probes) == maxProbes {
			b.releaseProbes()
		}
		f := b.marked().Clone()
		probe.Insert(f)
		f = f.WithoutMarks()
		opt.Simplify(f)
		b.probes[probe.Key] = newBuild(b.settings, f, b.inserted)
	}
	return b.probes[probe.Key]
}

func (b *build) releaseProbes() {
	for _, probing := range b.probes {
		probing.release()
	}
	b.probes = map[string]*build{}
}

// Verdicts returns the findings so far, with those of a group that is being stepped through.
func (p *Replay) Verdicts() []check.Verdict {
	if p.group == nil {
		return check.Verdicts(&p.run.info, &p.run.log)
	}
	return check.Verdicts(&p.run.info, &p.run.log, &p.group.listener.Log)
}

// Bugs returns those of the groups that have finished, with the ones that Verdicts leaves out.
func (p *Replay) Bugs() []check.Bug { return p.run.log.Bugs() }

// Stuck returns the lowest work-item that was in the midst of its group when a sprint was stopped.
func (p *Replay) Stuck() (item engine.Item, found bool) { return p.run.log.Stuck() }

// Finish ends the launch, of which so many groups have finished.
func (p *Replay) Finish(finished uint64) Result {
	defer p.backup.discard()
	defer p.run.table.release(p.kernel.source().writes)
	if p.group != nil {
		p.group.Commit()
	}
	return p.run.result(p.kernel, finished)
}
