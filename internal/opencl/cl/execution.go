package cl

import (
	"slices"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/hostmemory"
)

// An execution is the state that a launch needs only while it runs.
//
// It is kept apart from the launch because it is large, and thousands of launches may be waiting in queues. Only one
// runs at a time, so a launch that ends hands its execution on to the next, which then allocates nothing.
type execution struct {
	launch *launch

	kernel.Launch
	job     job.Job
	views   []memory.View // the memory that Launch.Args point to
	result  kernel.Result
	tracing tracing

	// foundBuffers are those that the kernel has reached through an address, and not through an argument.
	foundBuffers   []*Buffer
	toldOfUnlisted bool // see checkListed
	hostMemory     hostmemory.Finder
	// hostRegions are the regions of the host's own memory that the kernel uses.
	hostRegions map[memory.Range]*memory.Allocation
	// copies maps each read-only allocation that the kernel might write to the copy that the kernel gets instead.
	copies map[*memory.Allocation]*memory.Allocation

	watch   launchWatch
	started time.Time // zero unless the host polls
}

// runningLaunch returns the launch that is running, or nil.
func (p *Platform) runningLaunch() *launch {
	if e := p.scheduler.running; e != nil {
		if l, ok := e.work.(*launch); ok && l.execution != nil {
			return l
		}
	}
	return nil
}

// beginExecution gives a launch its execution.
func (l *launch) beginExecution() *execution {
	p := l.event.platform
	x := p.spareExecution
	p.spareExecution = nil
	if x == nil {
		x = new(execution)
	}
	if x.Find == nil {
		x.Find = x.findMemory
	}
	if x.Stop == nil || x.Stop.Requested() { // a request cannot be taken back
		x.Stop = new(engine.Stop)
	}
	x.launch = l
	l.execution = x
	return x
}

// endExecution frees what the launch has used while it ran, and keeps the execution for the next launch.
func (l *launch) endExecution() {
	p, x := l.event.platform, l.execution
	l.execution = nil
	for _, b := range x.foundBuffers {
		endUse(b)
	}
	for _, copied := range x.copies {
		copied.Free()
	}
	if !x.started.IsZero() {
		l.executable.brief[l.code] = time.Since(x.started) <= briefLaunch
	}
	p.endWatch(&x.watch)
	*x = execution{Launch: x.Launch, views: x.views}
	p.spareExecution = x
}

// withoutMemory returns the argument as a kernel gets it, except for its buffer.
func (arg argument) withoutMemory() kernel.Arg {
	return kernel.Arg{Value: arg.value, Offset: arg.offset, LocalSize: arg.localSize, Set: arg.at}
}

// bindArguments turns the launch's arguments into the values and the memory that the kernel gets.
func (x *execution) bindArguments() {
	l := x.launch
	x.Args = x.Args[:0]
	x.views = slices.Grow(x.views[:0], len(l.args)) // it must not move, as Args point into it
	for i := range l.args {
		arg := &l.args[i]
		x.Args = append(x.Args, arg.withoutMemory())
		bound := &x.Args[i]
		switch {
		case arg.host != 0:
			view, offset := x.pointerView(arg.host)
			x.views = append(x.views, view)
			bound.Offset = offset
		case arg.buffer == nil:
			continue
		case arg.released:
			view := arg.buffer.releasedView()
			if arg.freed != nil {
				view.Released = arg.freed
				view.HostFreed = true
			}
			x.views = append(x.views, view)
		default:
			x.views = append(x.views, arg.buffer.viewFor(&l.event))
		}
		bound.Buffer = &x.views[len(x.views)-1]
		inHostMemory := arg.host != 0 || arg.buffer.Flags&UseHostPtr != 0
		if inHostMemory && l.kernel.Code.Writes(i) {
			x.copyIfReadOnly(bound.Buffer)
		}
	}
}
