package race

import (
	"slices"
	"unsafe"

	"clinic/internal/check"
	"clinic/internal/check/race/order"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// This file has the notices by which a kernel lets the host follow its atomic operations, and asks about its conflicts.
// host.go receives them.

// An itemRecord is what a work-item has in private memory for each kind of memory that atomic operations may order.
type itemRecord struct {
	// answer is what the host has answered last: the old value of an atomic object, or the stamp of a race.
	answer uint64
	// These describe a release that the work-item has acquired, so that it can settle most conflicts without asking.
	// The first is like a stamp of the releasing work-item, with the bound of its own accesses for a time.
	releaser, groupBound uint64

	state order.ItemState
}

// presentArgs tell the host where a work-item stands, for one kind of memory.
type presentArgs struct {
	Record                                unsafe.Pointer // an itemRecord
	Clock                                 unsafe.Pointer // groupClock.now
	Now                                   uint64
	GroupBound, WavefrontBound, ItemBound uint64
}

var (
	// atomicTopic has the host make an atomic operation. That is how it learns which write each read has seen.
	// The further arguments are, for each ordering in its Detail, a presentArgs and the bounds of each kind of fence.
	atomicTopic = ir.NewVariadicTopic[atomicArgs]("atomic")
	// acquireFenceTopic announces an acquire fence. The further arguments are as for an atomicTopic, and its Detail is
	// an *acquireFence.
	acquireFenceTopic = ir.NewVariadicTopic[struct{ Bridges uint64 }]("acquire-fence")
	// releaseFenceTopic announces a release fence with --assume-lockstep, where it counts for lanes that have not passed
	// it. The arguments are a presentArgs and the bounds of each kind of fence, and the Detail is an *ordering.
	releaseFenceTopic = ir.NewVariadicTopic[struct{}]("release-fence")
	// copyCompleteTopic announces the time at which the copies with some number have been waited for.
	copyCompleteTopic = ir.NewTopic[struct{ Number, Time uint64 }]("copy-complete")
	// questionTopic asks whether an access is ordered after some rivals, whose stamps are the further arguments.
	// The answer is the stamp of one that it races with, or 0. The Detail is a *question.
	questionTopic = ir.NewVariadicTopic[questionArgs]("question")
)

type atomicArgs struct {
	Object, Location  unsafe.Pointer // the bytes of the atomic object, and its order.Location
	InLocalMemory     uint64
	Operand, Expected uint64
	Old               uint64 // see atomicOperation.isMade
}

// An atomicOperation is the Detail of an atomicTopic.
type atomicOperation struct {
	ir.Atomicity
	size   uint64
	update engine.Update
	// isMade says that the kernel has made the operation itself, and passes the old value. A debugger needs that, to see
	// the access. It is exact while no other thread runs.
	isMade bool

	orderings []followedBy
}

// followedBy says how one ordering follows an atomic operation.
type followedBy struct {
	*ordering
	site           uint16 // or 0 if the operation leaves no stamp in the ordering's memory
	fenceMayFollow bool
}

type acquireFence struct {
	*ordering
	scope ir.Scope
}

type questionArgs struct {
	check.MemoryArgs
	presentArgs
	Own   uint64
	Crowd unsafe.Pointer // see question.examinesCrowd
}

type question struct {
	memory memoryKind
	class  class
	// examinesCrowd says that the members of the granule's crowd are rivals too.
	examinesCrowd bool
}

func (c *clock) record() *ir.Value { return c.Func.Object(c.plan.records.items[c.memory]) }

// readRecord reads a word of the itemRecord.
func (c *clock) readRecord(field uintptr, condition *ir.Value, flags uint64) *ir.Value {
	return c.EmitInt(ir.Read, ir.I64, flags|ir.Hidden, c.record(), c.Const(ir.I64, uint64(field)), condition)
}

// present returns the operands of a presentArgs.
func (c *clock) present() []*ir.Value {
	now, wavefrontBound := c.read(ir.Hidden|ir.Volatile), c.bound(ir.WavefrontScope)
	if c.plan.AssumeLockstep {
		wavefrontBound = c.OpConst(ir.Add, now, 1)
	}
	record := c.Emit(ir.Locate, ir.I64, c.record(), c.Const(ir.I64, 0))
	return []*ir.Value{record, c.address(), now, c.bound(ir.GroupScope), wavefrontBound, c.bound(ir.ItemScope)}
}

// presentAndFences returns the operands of a presentArgs, and the bounds of each kind of fence.
func (c *clock) presentAndFences() []*ir.Value {
	operands := c.present()
	for _, kind := range c.ordering.fenceKinds {
		for scope := ir.GroupScope; scope <= ir.ItemScope; scope++ {
			operands = append(operands, c.get(c.fences[kind][scope]))
		}
	}
	return operands
}

// callHost emits a notice whose receiver changes the kernel's memory.
func (e *emitter) callHost(topic *ir.Topic, detail any, condition *ir.Value, operands ...*ir.Value) {
	ir.Notice{Topic: topic, Detail: detail}.Emit(e.Builder, condition, operands...)
	// The narrow scope makes the fence free. It only keeps reads from being moved or reused.
	e.EmitAux(ir.Fence, ir.Void, ir.Atomicity{Scope: ir.GroupScope}, e.Const(ir.I32, ir.FenceLocal|ir.FenceGlobal))
}

// delegateAtomic has the host make an atomic operation, which some clocks follow. It returns the operation's result.
func (e *emitter) delegateAtomic(v *ir.Value, following []*clock) *ir.Value {
	t := v.AccessType()
	object, offset, inside := v.Args[0], v.Args[1], v.Args[2]
	op := &atomicOperation{Atomicity: atomicityOf(v), size: t.Size(), isMade: e.evenly}
	op.update = op.Kind.Evaluator(t.AsInt())
	shadow, delegated := check.ShadowOf(e.Builder, object, locations, inside)

	// The kernel still makes the operation where a generic pointer leads to an object without a location.
	args := slices.Clone(v.Args)
	if !op.isMade {
		args[2] = e.All(inside, e.Not(delegated))
	}
	own := e.EmitAux(v.Op, v.Type, v.Aux, args...)
	own.Int = v.Int
	zero := e.Const(ir.I64, 0)
	operand, expected, old := zero, zero, zero
	switch v.Op {
	case ir.Update:
		operand, expected, old = v.Args[3], v.Args[4], own
	case ir.Read:
		old = own
	case ir.Write:
		operand, old = v.Args[3], e.Not(e.Reinterpret(v.Args[3], t.AsInt())) // the old value is not known
	}
	granule := e.plan.records.locationGranule
	at := e.OpConst(ir.Mul, e.OpConst(ir.And, offset, -granule), uint64(unsafe.Sizeof(order.Location{}))/granule)
	operands := []*ir.Value{
		e.Emit(ir.Locate, ir.I64, object, offset), e.Emit(ir.Locate, ir.I64, shadow, at),
		e.isLocal(v), operand, expected, old,
	}
	for _, c := range following {
		op.orderings = append(op.orderings, e.describeFollowing(v, c))
		operands = append(operands, c.presentAndFences()...)
	}
	e.callHost(atomicTopic.Topic, op, delegated, operands...)
	// The read of the answer takes over the operation's demands on the order of the work-items.
	flags := v.Int&(ir.InOrder|ir.InLockstep) | ir.Volatile
	answer := following[0].readRecord(unsafe.Offsetof(itemRecord{}.answer), delegated, flags)
	if v.Op == ir.Write {
		return nil
	}
	return e.Select(delegated, e.Reinterpret(e.Resize(answer, t.AsInt(), ir.ZExt), t), own)
}

// isLocal tests whether an atomic operation is on local memory.
func (e *emitter) isLocal(v *ir.Value) *ir.Value {
	isLocal := e.Func.Bool(false)
	for _, o := range e.uses.targets[v] {
		if o.Space == ir.Local {
			isLocal = e.any(isLocal, e.Op(ir.Eq, v.Args[0], e.Func.Object(o)))
		}
	}
	return isLocal
}

func (e *emitter) describeFollowing(v *ir.Value, c *clock) followedBy {
	f := followedBy{ordering: c.ordering, fenceMayFollow: c.ordering.beforeAcquireFence.has(v)}
	if f.fenceMayFollow && v.AccessMode()&ir.Reads != 0 {
		e.set(e.hasRead[c.memory], e.Func.Bool(true))
	}
	for _, placeholder := range e.uses.before[v] {
		if access := placeholderOf(placeholder); access.memory == c.memory {
			f.site = access.site.shortIndex()
		}
	}
	return f
}

func (e *emitter) announceAcquireFence(c *clock, fence *ir.Value) {
	acquires := e.hasFlags(fence, c.memory.flag())
	if !e.plan.AssumeLockstep { // where another lane may have made the read
		acquires = e.All(acquires, e.get(e.hasRead[c.memory]))
	}
	operands := append([]*ir.Value{e.bridges(fence)}, c.presentAndFences()...)
	e.callHost(acquireFenceTopic.Topic, &acquireFence{c.ordering, scopeOfFence(fence, false)}, acquires, operands...)
}

// announceCompleteCopy comes before the barrier of a wait. The first work-item of each wavefront advances the clock and
// tells the time, so the last of those times is later than any release that comes before the wait.
func (e *emitter) announceCompleteCopy(c *clock, number, completes *ir.Value) {
	format := e.emitFormat(localMemory)
	isFirst := e.OpConst(ir.Eq, e.Op(ir.And, format.identity, e.OpConst(ir.Sub, format.units[ir.WavefrontScope], 1)), 0)
	copyCompleteTopic.Emit(e.Builder, e.All(isFirst, completes), number, c.tick(isFirst))
}

// leaveWait lets any later release of the work-item cover the copies, as if it had just made their accesses.
func (e *emitter) leaveWait() {
	if c := e.clocks[globalMemory]; e.copies != nil && c != nil && c.ordering != nil {
		c.noteStamp(c.read(ir.Hidden | ir.Volatile))
	}
}

// ask lets the host decide on the rivals that barriers do not order, and announces the race that it finds.
func (s *stamper) ask(rivals []rival, unordered []*ir.Value, isAnyUnordered *ir.Value) {
	zero := s.Const(ir.I64, 0)
	q := &question{memory: s.memory, class: s.class, examinesCrowd: s.meetsCrowd()}
	crowdAddress, isCrowded := zero, s.Func.Bool(false)
	if q.examinesCrowd {
		crowdAddress, isCrowded = s.findCrowd()
	}
	s.onlyIf(s.All(s.active, s.any(isAnyUnordered, isCrowded)), func(active *ir.Value) {
		releaser := s.clock.readRecord(unsafe.Offsetof(itemRecord{}.releaser), active, 0)
		groupBound := s.clock.readRecord(unsafe.Offsetof(itemRecord{}.groupBound), active, 0)
		isOpen := isCrowded
		for i, r := range rivals {
			if !r.class.byCopy {
				bound := s.Select(s.format.within(ir.ItemScope, r.stamp, releaser), s.format.timeOf(releaser), groupBound)
				isEarlier := s.Op(ir.ULt, s.format.timeOf(r.stamp), bound)
				isCovered := s.All(s.format.within(ir.GroupScope, r.stamp, releaser), isEarlier)
				unordered[i] = s.Select(isCovered, zero, unordered[i])
			}
			isOpen = s.any(isOpen, s.NonZero(unordered[i]))
		}
		s.onlyIf(s.All(active, isOpen), func(active *ir.Value) {
			place := []*ir.Value{s.object, s.offset}
			operands := slices.Concat(place, s.clock.present(), []*ir.Value{s.own, crowdAddress}, unordered)
			s.callHost(questionTopic.Topic, q, active, operands...)
			s.announceRace(active, s.clock.readRecord(unsafe.Offsetof(itemRecord{}.answer), active, ir.Volatile))
		})
	})
}
