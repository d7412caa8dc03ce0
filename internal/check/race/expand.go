package race

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
)

// An emitter replaces the placeholders of a kernel by code.
type emitter struct {
	*ir.Builder
	plan *plan
	uses *uses
	// evenly forbids the branches that skip work; see check.Inserted.ExpandEvenly.
	evenly bool

	lockstep *lockstep // nil without --assume-lockstep

	ssa    ir.SSA
	clocks [memoryKinds]*clock // nil for memory without placeholders
	copies *copyTracker        // nil unless a copy has placeholders
	// hasRead says, for each kind of memory, whether the work-item has made an atomic read that a fence may acquire.
	hasRead [orderableKinds]*ir.Variable
	// afterWrite has the work of the stampers that go on after a Write.
	afterWrite map[*ir.Value][]func()
}

func expand(f *ir.Function, inserted *check.Inserted, evenly bool) (expanded bool) {
	f.Sort()
	e := &emitter{plan: planOf(inserted), evenly: evenly, ssa: ir.SSA{Func: f}, afterWrite: map[*ir.Value][]func(){}}
	e.uses = e.plan.findUses(f)
	if e.plan.AssumeLockstep {
		e.lockstep = findLockstep(e.uses)
	}
	for _, v := range e.uses.placeholders {
		e.prepareFor(placeholderOf(v))
	}
	for v := range f.Values {
		expanded = expanded || isCopyEvent(v) || placeholderOf(v) != nil
	}
	if expanded {
		f.Rewrite(e.visit)
		e.ssa.Finish()
	}
	return expanded
}

// prepareFor makes sure that the time of an access is kept.
func (e *emitter) prepareFor(access *granuleAccess) {
	if memory := access.memory; e.clocks[memory] == nil {
		var o *ordering
		if memory < orderableKinds {
			o = e.plan.findOrdering(e.uses, memory)
			e.hasRead[memory] = &ir.Variable{Type: ir.I1}
		}
		e.clocks[memory] = e.newClock(memory, o)
	}
	if access.class.byCopy && e.copies == nil {
		e.copies = e.newCopyTracker()
	}
}

// clocksWhere returns the clocks that pass a test.
func (e *emitter) clocksWhere(test func(*clock) bool) []*clock {
	return slices.DeleteFunc(slices.Clone(e.clocks[:]), func(c *clock) bool { return c == nil || !test(c) })
}

func (e *emitter) visit(b *ir.Builder, v *ir.Value) *ir.Value {
	e.Builder = b
	if e.lockstep != nil {
		e.startRound(v)
	}
	switch {
	case placeholderOf(v) != nil:
		e.newStamper(v).stamp()
		return nil
	case isCopyEvent(v):
		e.followCopy(v)
		return nil
	case v.Op == ir.Barrier:
		e.passBarrier(v)
	case v.Op == ir.Fence:
		e.passFence(v)
	case v.Op.IsAccess():
		return e.access(v)
	}
	return v
}

func (e *emitter) passBarrier(barrier *ir.Value) {
	var afterwards []func()
	for _, c := range e.clocksWhere(func(c *clock) bool { return mayFence(barrier, c.memory) }) {
		afterwards = append(afterwards, c.arriveAt(barrier))
	}
	e.Append(barrier)
	for _, leave := range afterwards {
		leave()
	}
	if barrier.Args[0].IsConst(ir.FenceCopies) {
		e.leaveWait()
	}
}

func (e *emitter) passFence(fence *ir.Value) {
	e.Append(fence)
	for _, c := range e.clocksWhere(func(c *clock) bool { return mayFence(fence, c.memory) }) {
		if c.ordering != nil && c.ordering.acquireFences[fence] {
			e.announceAcquireFence(c, fence)
		}
		c.passFence(fence)
	}
}

func (e *emitter) access(v *ir.Value) *ir.Value {
	following := e.clocksWhere(func(c *clock) bool { return c.ordering != nil && c.ordering.followed[v] })
	if len(following) > 0 {
		return e.delegateAtomic(v, following)
	}
	e.Append(v)
	for _, goOn := range e.afterWrite[v] {
		goOn()
	}
	return v
}

func (e *emitter) followCopy(v *ir.Value) {
	event := v.Args[1]
	switch {
	case e.copies == nil:
	case copyStartTopic.Matches(v):
		e.copies.start(event)
	default:
		number, completes := e.copies.await(event)
		if c := e.clocks[globalMemory]; c != nil && c.ordering != nil {
			e.announceCompleteCopy(c, number, completes)
		}
	}
}

func (e *emitter) get(variable *ir.Variable) *ir.Value { return e.ssa.Get(variable, e.Block) }

func (e *emitter) set(variable *ir.Variable, v *ir.Value) { e.ssa.Set(variable, e.Block, v) }

func (e *emitter) setIf(condition *ir.Value, variable *ir.Variable, v *ir.Value) {
	e.set(variable, e.Select(condition, v, e.get(variable)))
}

// any returns the disjunction of some conditions.
func (e *emitter) any(first *ir.Value, rest ...*ir.Value) *ir.Value {
	for _, condition := range rest {
		first = e.Op(ir.Or, first, condition)
	}
	return first
}

// onlyIf emits code that is seldom needed. All its effects must be under the condition that emit is given.
func (e *emitter) onlyIf(condition *ir.Value, emit func(active *ir.Value)) {
	e.resultsIf(condition, nil, func(active *ir.Value) []*ir.Value {
		emit(active)
		return nil
	})
}

// resultsIf is onlyIf for code with results of some types. They must be zero where the condition fails.
func (e *emitter) resultsIf(condition *ir.Value, types []ir.Type, emit func(active *ir.Value) []*ir.Value) []*ir.Value {
	if e.evenly {
		return emit(condition)
	}
	var zeros []*ir.Value
	for _, t := range types {
		zeros = append(zeros, e.Const(t, 0))
	}
	return e.If(condition, func() []*ir.Value { return emit(e.Func.Bool(true)) }, zeros...)
}

// resultIf is resultsIf for one result.
func (e *emitter) resultIf(condition *ir.Value, t ir.Type, emit func(active *ir.Value) *ir.Value) *ir.Value {
	return e.resultsIf(condition, []ir.Type{t}, func(active *ir.Value) []*ir.Value { return []*ir.Value{emit(active)} })[0]
}
