package cl

import (
	"slices"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/cl/order"
)

// A launch is a command that runs a kernel. It contains its event, so that enqueueing it takes one allocation.
type launch struct {
	event  Event
	kernel *Kernel
	grid   engine.Grid
	args   []argument // as they were when it was enqueued
	reach  reach
	listed listedBlocks

	// These are the kernel's. They outlast it, as the launch may be retraced after the kernel has been destroyed.
	code       *kernel.Kernel
	executable *executable

	unordered bool    // the context allowed unordered commands when it was enqueued
	untraced  bool    // it has run, and its footprint is not known; see footprints.go
	number    uint64  // the value of scheduler.started once it has started
	narrowed  []claim // nil until it may have a rival
	// foundClaims are on the buffers that an untraced launch has reached through stored pointers.
	foundClaims []claim

	loans []*loan // of the blocks from malloc that it reaches by pointers

	execution *execution // nil unless the launch is running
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
		return nil, refusal.inKernel(k)
	}
	k.noteLauncher(r.At)
	k.checkImageAccess(r.At)
	if grid.Dimensions == 0 {
		return r.enqueue(&Event{Type: command}, nil)
	}
	l := &launch{
		kernel: k, code: k.Code, executable: k.executable, grid: grid, reach: k.reach, listed: k.listed,
		unordered: context.allowsUnorderedCommands(),
	}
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
		// A released buffer stays released, so later launches may share the mark. Earlier ones must not see it.
		if b := k.args[i].buffer; b != nil && !k.args[i].released && (b.retired() || b.freedByHost() != nil) {
			k.args = slices.Clone(k.args)
			k.args[i].released = true
			if !b.retired() {
				k.args[i].freed = b.freedByHost()
			}
		}
	}
	l.args = k.args
	k.argsShared = true
	for b := range l.buffers {
		use(b)
	}
	if !l.listed.isEmpty() {
		k.platform.shared.listing[l] = true
	}
	if l.touchesHost() {
		for i := range l.args {
			l.useHostMemory(i)
		}
	}
}

func (l *launch) prepare(e *Event) {
	p, x := e.platform, l.beginExecution()
	checked := l.kernel.checked
	p.selection.note(checked, e.created)
	x.Grid = l.grid
	x.Unchecked = !checked
	x.Followed = e.onlyLeadsToLaunch()
	x.bindArguments()
	l.number = p.scheduler.started
	x.tracing = l.chooseTracing()
	x.WantFootprints = x.tracing == recorded
	if p.scheduler.polled {
		x.started = time.Now()
	}
	p.startWatchdog()
}

func (l *launch) run() (err error) {
	p, x := l.event.platform, l.execution
	l.checkTypes()
	x.job = job.Job{Launch: &x.Launch, Kernel: l.code, Program: l.executable.from, Call: l.event.created}
	x.result, err = p.Run(&x.job)
	p.showProgress("")
	if err != nil {
		return err
	}
	if len(x.result.Output) > 0 {
		_, _ = p.Output.Write(x.result.Output) // as with printf, a closed output is not the kernel's failure
	}
	if findings := slices.DeleteFunc(x.result.Findings, x.watch.hides); len(findings) > 0 {
		if finding.Count(findings, finding.Error) > 0 {
			p.ownership.sawError.Store(true)
		}
		describe := func(f *finding.Finding) { x.job.Describe(f, &p.Device) }
		p.Reporter.ReportLaunch(findings, l.event.created, describe, x.job.Program.Source)
	}
	if x.result.Stopped {
		return OutOfResources.Answer("the launch was stopped")
	}
	return nil
}

// record gives the bytes that the kernel has read and written to the check for races between commands.
func (l *launch) record(e *Event) error {
	p, x := e.platform, l.execution
	l.noteWritings()
	footprints := x.result.Footprints
	if err := l.meetRivalsOfFound(); err != nil {
		return err
	}
	switch x.tracing {
	case retracedAtOnce:
		var err error
		if footprints, err = l.askKernel(l.code.Retrace); err != nil {
			return err
		}
	case retracedIfNeeded:
		l.leaveUntraced()
	}
	l.eachAccess(footprints, func(history *order.History[commandInfo], a access) { p.recordAccess(e, history, a) })
	return nil
}

func (l *launch) appendClaims(claims []claim) []claim {
	for i := range l.args {
		if arg := &l.args[i]; arg.buffer != nil && !arg.released && arg.buffer.storage != nil {
			claims = append(claims, arg.buffer.wholeClaim(l.code.Writes(i)))
		}
	}
	return claims
}

func (l *launch) release(*Event) {
	if l.execution != nil {
		l.endExecution()
	}
	for b := range l.buffers {
		endUse(b)
	}
	for _, borrowed := range l.loans {
		l.event.platform.giveBack(borrowed)
	}
	l.loans = nil
	delete(l.kernel.platform.shared.listing, l)
	endUse(l.kernel)
	if !l.untraced {
		l.args = nil
	}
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

// onlyLeadsToLaunch reports whether nobody can tell when a command ends, except through the launch that comes next.
// That is so if the host has no event for it, and all that waits for it is one launch, which waits for nothing else and
// is not profiled. A real device may then still be running the command when that launch is sent to it.
func (e *Event) onlyLeadsToLaunch() bool {
	if e.References > 0 || len(e.callbacks) > 0 || e.awaited || len(e.dependents) != 1 {
		return false
	}
	next := e.dependents[0].event
	_, launches := next.work.(*launch)
	return launches && next.unmetDependencies == 1 && !next.waitListFailed && !next.profiled()
}
