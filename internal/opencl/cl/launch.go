package cl

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/cl/order"
	"clinic/internal/opencl/hostmemory"
)

// A launch is a command that runs a kernel. It holds its own event, to be a single allocation.
type launch struct {
	event  Event
	kernel *Kernel
	grid   engine.Grid
	args   []argument
	reach  reach

	unordered bool // the context allowed unordered commands when it was enqueued
}

// launchState belongs to the launch that is running, and is reused by the next.
type launchState struct {
	current *launch
	kernel.Launch
	job        job.Job
	views      []memory.View
	found      []*Buffer // that the kernel reached through an address
	hostMemory hostmemory.Finder
	adopted    []*memory.Allocation                      // the regions of the host's own memory that it uses
	copies     map[*memory.Allocation]*memory.Allocation // of those among them, and of buffers, that are read-only
	result     kernel.Result
}

// Launch enqueues a kernel with its present arguments.
func (r *Request) Launch(k *Kernel, space NDRange) (*Event, error) {
	return r.launch(commandLaunch, k, space)
}

// Task enqueues a kernel with one work-item.
func (r *Request) Task(k *Kernel) (*Event, error) {
	return r.launch(commandTask, k, NDRange{Dimensions: 1, Global: []uint64{1}, Local: []uint64{1}})
}

func (r *Request) launch(command CommandType, k *Kernel, space NDRange) (*Event, error) {
	context := r.Queue.Context
	if err := context.owns(k, k.Program.Context); err != nil {
		return nil, err
	}
	grid, refusal := k.grid(space)
	if refusal == nil {
		refusal = k.checkArgs()
	}
	if refusal == nil {
		refusal = k.checkLimits(r.At, &grid)
	}
	if refusal != nil {
		return nil, refusal.in(k)
	}
	if grid.Dimensions == 0 {
		return r.enqueue(&Event{Type: command}, nil)
	}
	l := &launch{kernel: k, grid: grid, reach: k.reach, unordered: context.allowsDisorder()}
	l.event.Type = command
	return r.enqueue(&l.event, l)
}

// buffers yields the arguments that the launch keeps alive.
func (l *launch) buffers(yield func(*Buffer) bool) {
	for i := range l.args {
		if arg := &l.args[i]; arg.buffer != nil && !arg.released && !yield(arg.buffer) {
			return
		}
	}
}

func (l *launch) acquire(*Event) {
	k := l.kernel
	use(k)
	for i := range k.args {
		// A buffer never comes back, so the mark also holds for later launches; but not for earlier ones.
		if b := k.args[i].buffer; b != nil && b.retired() && !k.args[i].released {
			k.args = slices.Clone(k.args)
			k.args[i].released = true
		}
	}
	l.args, k.argsShared = k.args, true
	for b := range l.buffers {
		use(b)
	}
}

func (l *launch) prepare(e *Event) {
	p := e.platform
	s := &p.launching
	s.current = l
	s.Grid = l.grid
	s.Unchecked, s.Followed = !l.kernel.checked, e.leadsIntoLaunch()
	p.selection.note(l.kernel.checked, e.created)
	s.WantFootprints = p.checksRaces() && l.kernel.checked && (l.unordered || e.Context.allowsDisorder())
	if s.Stop == nil || s.Stop.Requested() {
		s.Stop, s.Find = new(engine.Stop), p.findMemory
	}
	s.Args, s.views = s.Args[:0], slices.Grow(s.views[:0], len(l.args))
	for i := range l.args {
		arg := &l.args[i]
		s.Args = append(s.Args, kernel.Arg{Value: arg.value, Offset: arg.offset, LocalSize: arg.localSize, Set: arg.at})
		switch {
		case arg.host != 0:
			view, offset := p.pointerView(arg.host)
			s.views, s.Args[i].Offset = append(s.views, view), offset
		case arg.buffer == nil:
			continue
		case arg.released:
			s.views = append(s.views, arg.buffer.releasedView())
		default:
			s.views = append(s.views, arg.buffer.viewFor(e))
		}
		s.Args[i].Buffer = &s.views[len(s.views)-1]
		if (arg.host != 0 || arg.buffer.Flags&UseHostPtr != 0) && l.kernel.Code.Writes(i) {
			s.shield(s.Args[i].Buffer)
		}
	}
	p.watch()
}

func (l *launch) run() (err error) {
	p := l.event.platform
	s := &p.launching
	s.job = job.Job{Launch: &s.Launch, Kernel: l.kernel.Code, Program: l.kernel.executable.from, Call: l.event.created}
	s.result, err = p.Run(&s.job)
	if p.showProgress(""); err != nil {
		return err
	}
	if len(s.result.Output) > 0 {
		_, _ = p.Output.Write(s.result.Output) // as with printf, a closed output is not the kernel's failure
	}
	for _, f := range s.result.Findings {
		if !p.watchdog.hides(f) {
			f.HostStack = stackOf(l.event.created)
			p.Reporter.Report(f, s.job.Program.Source)
		}
	}
	if s.result.Stopped {
		return OutOfResources.Answer("the launch was stopped")
	}
	return nil
}

func (l *launch) record(e *Event) {
	footprints := e.platform.launching.result.Footprints
	if len(footprints) == 0 {
		return
	}
	who := e.actor()
	who.kernel = l.kernel.Code.Name
	for i := range l.args {
		view, b := e.platform.launching.Args[i].Buffer, l.args[i].buffer
		if view == nil || view.Allocation == nil {
			continue
		}
		start := view.Offset
		if b == nil {
			start = view.Allocation.Address()
		}
		who.parameter = l.kernel.Code.Params[i].Name
		written, read := shifted(footprints[i].Written, start), shifted(footprints[i].Read, start)
		e.platform.recordAccess(e, who, b, written, true)
		if !written.Contains(read) {
			e.platform.recordAccess(e, who, b, read, false)
		}
	}
}

// shifted moves sorted ranges.
func shifted(ranges []memory.Range, by uint64) (set order.Bytes) {
	for _, r := range ranges {
		set.Add(memory.Range{Start: r.Start + by, End: r.End + by})
	}
	return set
}

func (l *launch) release(e *Event) {
	p := e.platform
	if s := &p.launching; s.current == l {
		for _, b := range s.found {
			endUse(b)
		}
		s.dropCopies()
		s.current, s.found, s.adopted, s.result = nil, nil, nil, kernel.Result{}
		s.hostMemory, s.job = hostmemory.Finder{}, job.Job{}
		p.unwatch()
	}
	for b := range l.buffers {
		endUse(b)
	}
	endUse(l.kernel)
	l.args = nil
}

func (l *launch) mayWrite(addresses memory.Range) bool {
	for b := range l.buffers {
		if b.addresses().Overlaps(addresses) {
			return true
		}
	}
	return l.reach == reachAll
}

func (l *launch) touchesHost() bool {
	for b := range l.buffers {
		if b.Flags&UseHostPtr != 0 {
			return true
		}
	}
	return l.reach == reachAll
}

// leadsIntoLaunch reports whether the host has no handle on a command, and a launch that is not timed waits for it alone.
// Nobody can then tell when it ends, other than by what follows.
func (e *Event) leadsIntoLaunch() bool {
	if e.References > 0 || len(e.callbacks) > 0 || e.awaited || len(e.followers) != 1 {
		return false
	}
	next := e.followers[0].event
	_, launches := next.work.(*launch)
	return launches && next.blockers == 1 && !next.doomed && !next.profiled()
}
