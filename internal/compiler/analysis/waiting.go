package analysis

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A work-item waits for another by going round a loop until memory that they share has changed:
//
//	while (atomic_load(ready) == 0) tries++;
//
// The accesses on which the end of such a loop depends are its polls. This file finds the loops that have polls, and
// what decides their course: the backward slice of their exits. Here that slice leaves out tries. A round that changes
// nothing in the slice is followed by rounds just like it, until another work-item writes what the loop reads.

// A Wait describes what a loop waits for.
type Wait struct {
	// Pos is that of the loop's most telling poll, and Object is what that poll reads, or nil if that may vary.
	Pos    *ir.Pos
	Object *ir.Object
	// Lock says that a poll may also write, as when it tries to take a lock.
	Lock bool
	// Unwritten says that the kernel has nothing which may change what the polls read.
	Unwritten bool
	// ForOtherGroups says that a poll comes to the same place of global memory in each round.
	// The other loops wait within their group, or search, as for a free slot of a hash table.
	ForOtherGroups bool
	// HasBarrier says that the loop contains a barrier.
	HasBarrier bool
}

// A WaitingLoop is a loop whose end depends on what other work-items write while it runs.
type WaitingLoop struct {
	Loop
	Wait
	// Polls has the reads and atomic operations by which it sees those writes.
	Polls []*ir.Value
	// Draws has the polls that take a number from a counter, as a persistent group does to get its next piece of work.
	Draws []*ir.Value
	// Arrivals has the operations before the loop that count in the place which it polls, as in a barrier of the grid.
	Arrivals []*ir.Value

	// State has the phis of the header that decide the loop's course, or what it does to the watched objects.
	State []*ir.Value
	// Effects has the loop's Writes, Updates and Clears that may change a watched object.
	Effects []*ir.Value
}

// Waiting has the waiting loops of a kernel.
type Waiting struct {
	Loops []*WaitingLoop // outer loops first
	// Watched has the objects whose contents decide the course of any of them.
	Watched ObjectSet
}

// An ObjectSet is a set of a kernel's objects. Object 0 stands for the memory that is found by its address.
type ObjectSet map[*ir.Object]bool

// MayWait is a quick test. If it fails, [FindWaiting] would find no loop.
func MayWait(f *ir.Function) bool {
	cfg := ir.NewCFG(f)
	return slices.ContainsFunc(cfg.Loops, func(loop *ir.Loop) bool { return mayWait(NewLoop(cfg, loop)) })
}

// mayWait reports whether a loop has an operation by which work-items signal, or has no counter to end it.
func mayWait(loop Loop) bool {
	const depth = 4
	for v := range loop.Values {
		if Communicates(v) {
			return true
		}
	}
	for _, exit := range loop.Exits() {
		for _, phi := range loop.Header.Phis() {
			if ComputedFrom(exit.Terminator(), phi, depth) {
				return false
			}
		}
	}
	return true
}

// Communicates reports whether v is one of the operations by which work-items signal to each other without a barrier.
func Communicates(v *ir.Value) bool { return v.Op == ir.Update || v.Op == ir.Fence || IsVolatile(v) }

// A waitFinder has the state of FindWaiting.
type waitFinder struct {
	f       *ir.Function
	slicer  *Slicer
	aliased bool
}

// FindWaiting analyses a simplified kernel in object form, whose loops each have one way in and one way back.
// Aliased says that its buffers may overlap. The kernel may have checks, as no loop's course depends on those.
func FindWaiting(f *ir.Function, aliased bool) Waiting {
	cfg := ir.NewCFG(f)
	finder := waitFinder{f: f, slicer: NewSlicer(f, Control), aliased: aliased}
	waiting := Waiting{Watched: ObjectSet{}}
	for _, loop := range cfg.Loops {
		if found := finder.examine(NewLoop(cfg, loop)); found != nil {
			found.findArrivals(cfg)
			waiting.Loops = append(waiting.Loops, found)
		}
	}
	// One loop may write what another waits for, so the slices grow together.
	for watched := -1; watched != len(waiting.Watched); {
		watched = len(waiting.Watched)
		for _, loop := range waiting.Loops {
			course := finder.courseOf(loop.Loop, waiting.Watched)
			loop.State = course.state
			loop.Effects = course.effects
		}
	}
	return waiting
}

// A course is the part of a loop that decides when it ends, and what it does to some watched objects.
type course struct {
	state, effects []*ir.Value // as in WaitingLoop
	reads          []*ir.Value // its Reads and Updates
}

// courseOf slices a loop, and adds the objects that the slice reads to watched.
func (w *waitFinder) courseOf(loop Loop, watched ObjectSet) (c course) {
	var ends []*ir.Value
	for _, exit := range loop.Exits() {
		ends = append(ends, exit.Terminator())
	}
	w.slicer.StopAt = func(v *ir.Value) bool { return !loop.Defines(v) }
	for known := -1; known != len(watched); {
		known = len(watched)
		c = course{}
		for v := range loop.Values {
			if w.mayChange(v, watched) {
				c.effects = append(c.effects, v)
			}
		}
		for v := range w.slicer.Slice(slices.Concat(ends, c.effects)...) {
			switch {
			case v.Op == ir.Phi && v.Block == loop.Header:
				c.state = append(c.state, v)
			case readsMemory(v) && loop.Defines(v):
				c.reads = append(c.reads, v)
				w.watch(v, watched)
			}
		}
	}
	return c
}

// watch adds what an access may read to a set.
func (w *waitFinder) watch(read *ir.Value, watched ObjectSet) {
	reached := Reached(w.f, read)
	for _, o := range w.f.Objects {
		if slices.Contains(reached, o) || w.aliased && slices.ContainsFunc(reached, o.MayAlias) {
			watched[o] = true
		}
	}
}

// mayChange reports whether v may change one of some objects. What a check writes to its shadows does not count.
func (w *waitFinder) mayChange(v *ir.Value, objects ObjectSet) bool {
	if !writesMemory(v) {
		return false
	}
	if object := v.Args[0]; object.Op == ir.Info && ir.Field(object.Int) != ir.FieldOrigins {
		return false
	}
	return slices.ContainsFunc(Reached(w.f, v), func(o *ir.Object) bool { return objects[o] })
}

// writesMemory reports whether v may change memory. Updates such as atomic_or(p, 0) only stand in for a load.
func writesMemory(v *ir.Value) bool {
	if v.Op != ir.Update {
		return v.Op == ir.Write || v.Op == ir.Clear
	}
	switch operand, expected := v.Args[3], v.Args[4]; atomicKind(v) {
	case ir.AtomicLoad:
		return false
	case ir.AtomicAdd, ir.AtomicSub, ir.AtomicOr, ir.AtomicXor, ir.AtomicUMax:
		return !operand.IsConst(0)
	case ir.AtomicCompareExchange:
		return operand != expected
	}
	return true
}

func atomicKind(update *ir.Value) ir.AtomicKind { return update.Aux.(ir.Atomicity).Kind }

// examine returns nil unless a loop may wait. It leaves the result's State and Effects to the caller.
func (w *waitFinder) examine(loop Loop) *WaitingLoop {
	if !mayWait(loop) || retriesExchange(loop) {
		return nil
	}
	polls := w.pollsOf(loop)
	movesOn := func(poll *ir.Value) bool {
		step, known := loop.ConstantStep(poll.Args[1])
		return known && step != 0
	}
	if !slices.ContainsFunc(polls, func(poll *ir.Value) bool { return !movesOn(poll) }) {
		return nil // it has no polls, or only walks through an array
	}
	found := &WaitingLoop{Loop: loop, Wait: w.describe(loop, polls), Polls: polls}
	for _, poll := range polls {
		if draws(loop, poll) {
			found.Draws = append(found.Draws, poll)
		}
	}
	return found
}

// pollsOf returns the polls of a loop. A plain read is one only if it is repeated around a fence,
// or if nothing else could end the loop.
func (w *waitFinder) pollsOf(loop Loop) (polls []*ir.Value) {
	c := w.courseOf(loop, ObjectSet{})
	hasFence := loop.has(ir.Fence)
	isStateless := len(c.state)+len(c.effects) == 0
	for _, read := range c.reads {
		looksAgain := Communicates(read) || isStateless || hasFence && loop.Invariant(read.Args[1])
		if looksAgain && (w.reaches(read, ir.Global) || w.reaches(read, ir.Local)) {
			polls = append(polls, read)
		}
	}
	return polls
}

func (l Loop) has(op ir.Op) bool { return (&ir.Function{Blocks: l.Blocks}).Has(op) }

func (w *waitFinder) reaches(access *ir.Value, space ir.Space) bool {
	return slices.ContainsFunc(Reached(w.f, access), func(o *ir.Object) bool { return o.Space == space })
}

func (w *waitFinder) describe(loop Loop, polls []*ir.Value) Wait {
	wait := Wait{HasBarrier: loop.has(ir.Barrier), Unwritten: true}
	telling := polls[0]
	polled := ObjectSet{}
	for _, poll := range polls {
		if writesMemory(poll) && !wait.Lock {
			wait.Lock = true
			telling = poll
		}
		if w.reaches(poll, ir.Global) && loop.Invariant(poll.Args[1]) {
			wait.ForOtherGroups = true
		}
		w.watch(poll, polled)
	}
	for v := range w.f.Values {
		if w.mayChange(v, polled) {
			wait.Unwritten = false
		}
	}
	wait.Pos = telling.Pos
	wait.Object = w.f.StaticObject(telling.Args[0])
	return wait
}

// draws reports whether a poll counts up or down, and the loop does not take that back as it would for a semaphore.
func draws(loop Loop, poll *ir.Value) bool {
	if !counts(poll) {
		return false
	}
	for v := range loop.Values {
		if v.Op == ir.Update && writesMemory(v) && samePlace(v, poll) && !sameUpdate(v, poll) {
			return false
		}
	}
	return true
}

func counts(v *ir.Value) bool {
	return v.Op == ir.Update && writesMemory(v) && (atomicKind(v) == ir.AtomicAdd || atomicKind(v) == ir.AtomicSub)
}

func (l *WaitingLoop) findArrivals(cfg *ir.CFG) {
	for b := cfg.Dominator(l.Header); b != nil && l.ForOtherGroups; b = cfg.Dominator(b) {
		for _, v := range b.Values {
			if counts(v) && slices.ContainsFunc(l.Polls, func(poll *ir.Value) bool { return samePlace(v, poll) }) {
				l.Arrivals = append(l.Arrivals, v)
			}
		}
	}
}

func samePlace(a, b *ir.Value) bool { return slices.Equal(a.Args[:2], b.Args[:2]) }

func sameUpdate(a, b *ir.Value) bool { return atomicKind(a) == atomicKind(b) && a.Args[3] == b.Args[3] }

// retriesExchange reports whether each round of a loop tries a compare-exchange that expects the latest contents of
// its place, and ends the loop if it finds them. Such a loop goes on only while others make progress. It never waits:
//
//	do { old = *sum; } while (atomic_cmpxchg(sum, old, as_int(as_float(old) + x)) != old);
func retriesExchange(loop Loop) bool {
	for _, exit := range loop.Exits() {
		test := decidingTest(loop, exit)
		for passesOnTruth(test) {
			test = test.Args[0]
		}
		if !loop.InEveryRound(exit) || test.Op != ir.Eq && test.Op != ir.Ne && test.Op != ir.FEq {
			continue
		}
		for i := range test.Args {
			found, wanted := bitsOf(test.Args[i]), bitsOf(test.Args[1-i])
			exchanges := found.Op == ir.Update && atomicKind(found) == ir.AtomicCompareExchange
			if exchanges && bitsOf(found.Args[4]) == wanted && isLatest(loop, wanted, found, maxLoopDepth) {
				return true
			}
		}
	}
	return false
}

// passesOnTruth reports whether v may only widen or invert the truth value in its first argument.
func passesOnTruth(v *ir.Value) bool {
	return Resizes(v) || (v.Op == ir.Xor || v.Op == ir.Eq || v.Op == ir.Ne) && v.Args[1].Op == ir.Const
}

// decidingTest returns the condition of an exit. If that is a phi, as in "while (a && b)", and the loop ends whenever
// its other argument counts, it returns b.
func decidingTest(loop Loop, exit *ir.Block) *ir.Value {
	test := exit.Terminator().Args[0]
	if test.Op == ir.Phi && len(test.Args) == 2 {
		for i, arg := range test.Args {
			if arg.Op == ir.Const && !loop.Contains(exit.Succs[1-arg.Int]) {
				return test.Args[1-i]
			}
		}
	}
	return test
}

// bitsOf returns the value whose bits v has.
func bitsOf(v *ir.Value) *ir.Value {
	for v.Op == ir.Bitcast {
		v = v.Args[0]
	}
	return v
}

// isLatest reports whether v, from a loop's second round on, is what the loop has just read at an access's place.
func isLatest(loop Loop, v, access *ir.Value, depth int) bool {
	v = bitsOf(v)
	switch {
	case depth == 0 || !loop.Defines(v):
		return false
	case v.Op == ir.Phi && v.Block == loop.Header:
		return isLatest(loop, v.Args[loop.Header.PredIndex(loop.Latch())], access, depth-1)
	case v.Op == ir.Phi: // as when a compare-exchange of OpenCL C 2.0 replaces the expected value if it fails
		return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return bitsOf(arg) == access })
	}
	return readsMemory(v) && samePlace(v, access)
}
