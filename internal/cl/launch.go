package cl

import (
	"slices"

	"clinic/internal/cl/order"
	"clinic/internal/engine"
	"clinic/internal/kernel"
	"clinic/internal/memory"
)

// A launch is a command that runs a kernel. It holds its own event, to be a single allocation.
type launch struct {
	event  Event
	kernel *Kernel
	grid   engine.Grid
	args   []argument

	unordered bool // the context allowed unordered commands when it was enqueued
}

// launchState belongs to the launch that is running, and is reused by the next.
type launchState struct {
	current *launch
	kernel.Launch
	views  []memory.View
	found  []*Buffer // that the kernel reached through an address
	result kernel.Result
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
	if refusal != nil {
		return nil, refusal.in(k)
	}
	if grid.Dimensions == 0 {
		return r.enqueue(&Event{Type: command}, nil)
	}
	l := &launch{kernel: k, grid: grid, unordered: context.allowsDisorder()}
	l.event.Type = command
	return r.enqueue(&l.event, l)
}

// buffers yields the arguments that the launch keeps alive, with their indices.
func (l *launch) buffers(yield func(int, *Buffer) bool) {
	for i := range l.args {
		if arg := &l.args[i]; arg.buffer != nil && !arg.released && !yield(i, arg.buffer) {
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
	for _, b := range l.buffers {
		use(b)
	}
}

func (l *launch) prepare(e *Event) {
	p := e.platform
	s := &p.launching
	s.current = l
	s.Grid = l.grid
	s.Unchecked = !l.kernel.checked
	s.WantFootprints = p.checksRaces() && l.kernel.checked && (l.unordered || e.Context.allowsDisorder())
	if s.Stop == nil || s.Stop.Requested() {
		s.Stop, s.Find = new(engine.Stop), p.findBuffer
	}
	s.Args, s.views = s.Args[:0], slices.Grow(s.views[:0], len(l.args))
	for i := range l.args {
		arg := &l.args[i]
		s.Args = append(s.Args, kernel.Arg{Value: arg.value, LocalSize: arg.localSize, Set: arg.at})
		switch {
		case arg.buffer == nil:
			continue
		case arg.released:
			s.views = append(s.views, arg.buffer.releasedView())
		default:
			s.views = append(s.views, arg.buffer.view())
		}
		s.Args[i].Buffer = &s.views[len(s.views)-1]
	}
	p.watch()
}

// findBuffer is kernel.Launch.Find. The buffer that it finds lives until the launch ends.
func (p *Platform) findBuffer(address uint64) *memory.View {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := &p.launching
	for b := range s.current.event.Context.buffers {
		if b.addresses().Overlaps(memory.Range{Start: address, End: address + 1}) {
			if !slices.Contains(s.found, b) {
				use(b)
				s.found = append(s.found, b)
			}
			return new(b.view())
		}
	}
	return nil
}

func (l *launch) run() (err error) {
	p := l.event.platform
	s := &p.launching
	if s.result, err = l.kernel.Code.Run(&s.Launch); err != nil {
		return err
	}
	if len(s.result.Output) > 0 {
		_, _ = p.Output.Write(s.result.Output) // as with printf, a closed output is not the kernel's failure
	}
	for _, f := range s.result.Findings {
		if !p.watchdog.hides(f) {
			f.HostStack = stackOf(l.event.created)
			p.Reporter.Report(f, l.kernel.executable.source)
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
	for i, b := range l.buffers {
		who.parameter = l.kernel.Code.Params[i].Name
		written, read := b.inStore(footprints[i].Written), b.inStore(footprints[i].Read)
		e.platform.recordAccess(e, who, b, written, true)
		if !written.Contains(read) {
			e.platform.recordAccess(e, who, b, read, false)
		}
	}
}

// inStore converts sorted ranges of a buffer to those of its store.
func (b *Buffer) inStore(ranges []memory.Range) (set order.Bytes) {
	for _, r := range ranges {
		set.Add(memory.Range{Start: r.Start + b.Offset, End: r.End + b.Offset})
	}
	return set
}

func (l *launch) release(e *Event) {
	p := e.platform
	if s := &p.launching; s.current == l {
		for _, b := range s.found {
			endUse(b)
		}
		s.current, s.found, s.result = nil, nil, kernel.Result{}
		p.unwatch()
	}
	for _, b := range l.buffers {
		endUse(b)
	}
	endUse(l.kernel)
	l.args = nil
}

func (l *launch) mayWrite(addresses memory.Range) bool {
	for _, b := range l.buffers {
		if b.addresses().Overlaps(addresses) {
			return true
		}
	}
	return false
}

func (l *launch) touchesHost() bool {
	for _, b := range l.buffers {
		if b.Flags&UseHostPtr != 0 {
			return true
		}
	}
	return false
}
