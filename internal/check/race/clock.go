package race

import (
	"unsafe"

	"clinic/internal/check/race/order"
	"clinic/internal/compiler/ir"
)

// Each group has a clock for each kind of memory, which advances whenever something orders that memory. A stamp holds
// the clock's time. A work-item remembers the time of its last barrier, its bound: whatever another work-item of the
// group has done before that time happens before all that this one does now. So stamps never need to be cleared.
//
// Where only the group's barriers order the memory, all its work-items count the same, and the time is a variable. If a
// single work-item or wavefront can advance the clock too, the time is kept in local memory. That needs no atomic
// operation, since one thread runs the whole group.

// A groupClock is a clock in local memory.
type groupClock struct {
	now uint64
	// arrived has the time at which the last work-item came to a barrier. Two barriers in a row use different elements,
	// since one wavefront may reach the next before another has read this one's.
	arrived [2]uint64
}

// bounds are variables for an order.Bounds, by scope. The one for the device's scope is not used.
type bounds [ir.ItemScope + 1]*ir.Variable

func newBounds() (b bounds) {
	for scope := range b {
		b[scope] = &ir.Variable{Type: ir.I64}
	}
	return b
}

// A clock emits the code that keeps the time of one kind of memory.
type clock struct {
	*emitter
	memory   memoryKind
	inMemory bool
	// hasOwnFences says that the kernel has fences at which the clock advances without any atomic operation.
	hasOwnFences bool
	ordering     *ordering // nil unless atomic operations may order the memory

	// bounds are the work-item's. Its own is just after its last stamp, or for images at its last fence.
	bounds bounds
	fences map[order.FenceKind]bounds
	// element is the offset in groupClock.arrived that the next barrier uses.
	element *ir.Variable
}

func (e *emitter) newClock(memory memoryKind, o *ordering) *clock {
	c := &clock{
		emitter: e, memory: memory, ordering: o,
		bounds: newBounds(), fences: map[order.FenceKind]bounds{}, element: &ir.Variable{Type: ir.I64},
	}
	for v := range e.uses.f.Values {
		c.hasOwnFences = c.hasOwnFences || v.Op == ir.Fence && c.advancesAt(v)
	}
	c.inMemory = o != nil || c.hasOwnFences || e.lockstep.hasRounds(memory)
	if o != nil {
		for _, kind := range o.fenceKinds {
			c.fences[kind] = newBounds()
		}
	}
	return c
}

// advancesAt reports whether a fence orders the memory without any atomic operation.
func (c *clock) advancesAt(fence *ir.Value) bool {
	return (fence.IsWavefrontBarrier() || c.memory == imageMemory) && mayFence(fence, c.memory)
}

// offset returns where a field of the groupClock lies in its object.
func (c *clock) offset(field uintptr) *ir.Value {
	return c.Const(ir.I64, uint64(uintptr(c.memory)*unsafe.Sizeof(groupClock{})+field))
}

func (c *clock) object() *ir.Value { return c.Func.Object(c.plan.records.clocks) }

// address returns that of the time, for the host to advance it.
func (c *clock) address() *ir.Value {
	return c.Emit(ir.Locate, ir.I64, c.object(), c.offset(unsafe.Offsetof(groupClock{}.now)))
}

// now returns the time. A read that is reused may lag behind other work-items' advances, which does no harm in a stamp.
func (c *clock) now() *ir.Value { return c.read(ir.Hidden) }

func (c *clock) read(flags uint64) *ir.Value {
	if !c.inMemory {
		return c.get(c.bounds[ir.GroupScope])
	}
	return c.EmitInt(ir.Read, ir.I64, flags, c.object(), c.offset(unsafe.Offsetof(groupClock{}.now)), c.Func.Bool(true))
}

// tick advances the clock if a condition holds, and returns the time that results.
func (c *clock) tick(condition *ir.Value) *ir.Value {
	return c.tickIf(func(*ir.Value) *ir.Value { return condition })
}

// tickIf is tick for a condition that depends on the old time.
func (c *clock) tickIf(test func(old *ir.Value) *ir.Value) *ir.Value {
	old := c.read(ir.Hidden | ir.Volatile)
	condition, next := test(old), c.OpConst(ir.Add, old, 1)
	if c.inMemory {
		c.EmitInt(ir.Write, ir.Void, ir.Hidden, c.object(), c.offset(unsafe.Offsetof(groupClock{}.now)), condition, next)
	}
	return c.Select(condition, next, old)
}

// bound returns the time before which the accesses of the work-item's wavefront, or of its group, are ordered.
func (c *clock) bound(scope ir.Scope) *ir.Value {
	if !c.inMemory {
		scope = ir.GroupScope
	}
	return c.get(c.bounds[scope])
}

// noteStamp records that the work-item leaves a stamp with some time.
func (c *clock) noteStamp(time *ir.Value) {
	if c.ordering != nil {
		c.set(c.bounds[ir.ItemScope], c.OpConst(ir.Add, time, 1))
	}
}

// hasFlags tests whether a barrier or a fence has all of some flags.
func (e *emitter) hasFlags(v *ir.Value, flags uint64) *ir.Value {
	return e.OpConst(ir.Eq, e.OpConst(ir.And, v.Args[0], flags), flags)
}

// setBounds gives the time to the bounds of a scope and of the narrower ones, if a condition holds.
func (c *clock) setBounds(scope ir.Scope, condition, time *ir.Value) {
	narrowest := ir.WavefrontScope
	if c.memory == imageMemory {
		narrowest = ir.ItemScope
	}
	for ; scope <= narrowest; scope++ {
		c.setIf(condition, c.bounds[scope], time)
	}
}

// arriveAt emits what comes before a barrier of the group. It returns a function that emits what comes after it.
func (c *clock) arriveAt(barrier *ir.Value) (leave func()) {
	fences := c.hasFlags(barrier, c.memory.flag())
	time := c.tick(fences)
	if !c.inMemory {
		return func() { c.setBounds(ir.GroupScope, fences, time) }
	}
	element := c.get(c.element)
	arrived := c.Op(ir.Add, c.offset(unsafe.Offsetof(groupClock{}.arrived)), element)
	c.EmitInt(ir.Write, ir.Void, ir.Hidden, c.object(), arrived, fences, time)
	return func() {
		c.setBounds(ir.GroupScope, fences, c.EmitInt(ir.Read, ir.I64, ir.Hidden, c.object(), arrived, fences))
		c.setIf(fences, c.element, c.OpConst(ir.Xor, element, uint64(unsafe.Sizeof(groupClock{}.now))))
		c.passReleaseFence(barrier)
	}
}

// passFence emits all that a fence does to the clock.
func (c *clock) passFence(fence *ir.Value) {
	if c.advancesAt(fence) {
		scope := ir.ItemScope
		if fence.IsWavefrontBarrier() {
			scope = ir.WavefrontScope
		}
		fences := c.hasFlags(fence, c.memory.flag())
		c.setBounds(scope, fences, c.tick(fences))
	}
	c.passReleaseFence(fence)
}

// passReleaseFence remembers the work-item's bounds, which any later atomic write then releases.
func (c *clock) passReleaseFence(fence *ir.Value) {
	if c.ordering == nil || !c.ordering.releaseFences[fence] {
		return
	}
	fences := c.hasFlags(fence, c.memory.flag())
	var at [ir.ItemScope + 1]*ir.Value
	at[ir.GroupScope], at[ir.WavefrontScope] = c.bound(ir.GroupScope), c.bound(ir.WavefrontScope)
	// The time 0 would say that there has been no fence. Beyond that, the clock need only advance past a new stamp.
	at[ir.ItemScope] = c.tickIf(func(old *ir.Value) *ir.Value {
		if c.plan.AssumeLockstep {
			return fences
		}
		return c.All(fences, c.Op(ir.ULt, old, c.OpConst(ir.UMax, c.get(c.bounds[ir.ItemScope]), 1)))
	})
	if c.plan.AssumeLockstep {
		at[ir.WavefrontScope] = at[ir.ItemScope]
	}
	scope := scopeOfFence(fence, c.plan.legacy)
	for _, bridges := range []bool{false, true} {
		remembered, exists := c.fences[order.KindOfFence(scope, bridges)]
		if !exists {
			continue
		}
		applies := fences
		if bridges {
			applies = c.All(fences, c.bridges(fence))
		}
		for s := ir.GroupScope; s <= ir.ItemScope; s++ {
			c.setIf(applies, remembered[s], at[s])
		}
	}
	if c.plan.AssumeLockstep && fence.Op == ir.Fence && !fence.IsWavefrontBarrier() {
		c.callHost(releaseFenceTopic.Topic, c.ordering, fences, c.presentAndFences()...)
	}
}

// bridges tests whether a fence works by way of atomic objects in another memory.
func (e *emitter) bridges(fence *ir.Value) *ir.Value {
	if e.plan.legacy {
		return e.Func.Bool(fence.Op == ir.Fence)
	}
	return e.hasFlags(fence, ir.FenceLocal|ir.FenceGlobal)
}
