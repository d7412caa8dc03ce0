package jit

import (
	"unsafe"

	"clinic/internal/compiler/engine"
)

// A runner calls a program's code for ranges of groups, on one thread at a time, and answers the code's calls.
// The program keeps it, with its scratch memory, from one launch to the next.
type runner struct {
	program *Program
	launch  *engine.Launch
	host    engine.Host
	frame   frame
	code    *code // the one that is running
	scratch []byte
	args    []uint64 // those of the notice that is being delivered

	callees [2][]callee // for the main code and for that of single groups
	routed  []*callee   // those that have given a notice in this launch
}

// Start implements engine.Program. The launch must be one that the program's options describe.
func (p *Program) Start(launch *engine.Launch, host engine.Host) (engine.Runner, error) {
	r, reused := p.runners.Get().(*runner)
	if !reused {
		r = &runner{program: p}
	}
	r.launch = launch
	r.host = host
	r.frame = frame{
		groups:     launch.Grid.Groups(),
		offset:     launch.Grid.Offset,
		global:     launch.Grid.Global,
		dimensions: uint64(launch.Grid.Dimensions),
		objects:    unsafe.SliceData(launch.Objects),
		stop:       launch.Stop,
		lock:       &misalignedLock,
	}
	return r, nil
}

// Close implements engine.Runner.
func (r *runner) Close() {
	r.forgetRoutes()
	*r = runner{program: r.program, scratch: r.scratch, args: r.args, callees: r.callees, routed: r.routed}
	r.program.runners.Put(r)
}

// Run implements engine.Runner.
func (r *runner) Run(first, end uint64) bool {
	for first < end {
		c, next := r.nextPart(first, end)
		r.prepare(c, first, next)
		if !r.callCode() {
			return false
		}
		first = next
	}
	return true
}

// nextPart returns the code for the first groups of a range, and the group up to which it can run them.
//
// The main code runs whole vectors of groups, which must lie in one row of the grid. So it can go on to the next
// row only if a vector ends exactly where a row does. Groups that are left over get the code for single groups.
func (r *runner) nextPart(first, end uint64) (c *code, next uint64) {
	perVector, perRow := r.program.Granularity(), r.frame.groups[0]
	x := first % perRow
	if x%perVector != 0 || perRow%perVector != 0 {
		end = min(end, first-x+perRow)
	}
	if whole := (end - first) / perVector * perVector; whole > 0 {
		return r.program.main, first + whole
	}
	c, err := r.program.single()
	if err != nil {
		panic(err) // Prepare reports this error first, except for the ranges that a debugger chooses
	}
	return c, end
}

// prepare chooses the code and the range of groups for callCode.
func (r *runner) prepare(c *code, first, end uint64) {
	if uint64(len(r.scratch)) < c.scratch.size {
		padded := make([]byte, c.scratch.size+cacheLine)
		toAlignment := -uintptr(unsafe.Pointer(&padded[0])) % cacheLine
		r.scratch = padded[toAlignment:]
		touchMargins(r.scratch[:c.scratch.size])
	}
	r.code = c
	r.frame.callees = r.calleesOf(c)
	r.frame.first, r.frame.end = first, end
	r.frame.firstID = engine.Coordinates(first, r.frame.groups)
}

// callCode calls the chosen code, and returns false if the launch's Stop cut that short.
func (r *runner) callCode() bool {
	c := r.code
	if c.stack <= modestStack {
		return call(c.entry, &r.frame, r.scratch)
	}
	ended := false
	err := onLargeStack(func() error {
		ended = call(c.entry, &r.frame, r.scratch)
		return nil
	})
	if err != nil {
		panic(err)
	}
	return ended
}
