package race

import (
	"clinic/internal/check"
	"clinic/internal/compiler/ir"
)

// ConflictTopic announces a race.
var ConflictTopic = ir.NewTopic[ConflictArgs]("stamps")

// ConflictArgs are the arguments of a [ConflictTopic].
type ConflictArgs struct {
	check.MemoryArgs
	// Key has the other access's site, whether the two have the same digest, and how far apart their work-items are.
	Key        ir.KeyArg
	Own, Other uint64 // the stamp of this access, and the one that it races with
}

// A rival is a stamp that an access has found, and may conflict with. It may be empty.
type rival struct {
	stamp *ir.Value
	class class
	slot  slot
	// simultaneous says that the two accesses were made at once, so that lockstep does not order them.
	simultaneous bool
}

// rivalsInOtherSlots reads the stamps of all classes that conflict with the access, but for a write's own class.
// It also tests whether there is any to judge. Most granules have none, or only one of the same work-item.
func (s *stamper) rivalsInOtherSlots() (rivals []rival, isAnyThere *ir.Value) {
	isAnyThere = s.Func.Bool(false)
	for _, c := range s.uses.rivalClasses(s.placeholder) {
		if c == s.class && c.isExclusive() {
			continue
		}
		firstSlot, secondSlot := c.slots()
		first := s.readFirst(c)
		second := s.resultIf(s.NonZero(first), ir.I64, func(active *ir.Value) *ir.Value {
			return s.read(secondSlot, active)
		})
		rivals = append(rivals, rival{stamp: second, class: c, slot: secondSlot})
		rivals = append(rivals, rival{stamp: first, class: c, slot: firstSlot})

		firstMatters := s.NonZero(first)
		followsProgramOrder := !c.byCopy && !s.class.byCopy && s.memory != imageMemory
		if followsProgramOrder && !s.keepsCrowd(c) {
			firstMatters = s.All(firstMatters, s.Not(s.format.within(ir.ItemScope, first, s.own)))
		}
		isAnyThere = s.any(isAnyThere, firstMatters, s.NonZero(second))
	}
	return rivals, isAnyThere
}

// readFirst returns the stamp in the first slot of a class. In local memory, that counts as empty once a barrier of the
// group has ordered it, as the barrier has then ordered all accesses of the class. A kernel that reuses an array in each
// round of a loop thus has nothing to judge.
func (s *stamper) readFirst(c class) *ir.Value {
	first, _ := c.slots()
	stamp := s.read(first, s.active)
	if s.format.shared || c.byCopy {
		return stamp
	}
	isOrdered := s.Op(ir.ULt, stamp, s.Op(ir.Shl, s.clock.bound(ir.GroupScope), s.format.timeShift))
	return s.Select(isOrdered, s.Const(ir.I64, 0), stamp)
}

// barrierBound returns the time before which barriers order an access of another work-item of the group.
func (s *stamper) barrierBound(stamp *ir.Value) *ir.Value {
	if !s.clock.inMemory {
		return s.clock.bound(ir.GroupScope)
	}
	inWavefront := s.format.within(ir.WavefrontScope, stamp, s.own)
	if s.class.byCopy { // any work-item of the group may make the access
		inWavefront = s.OpConst(ir.ULe, s.format.groupSize, s.plan.Wavefront)
	}
	scope := ir.WavefrontScope
	if s.memory == imageMemory && !s.class.writes && s.plan.AssumeLockstep {
		scope = ir.ItemScope // a new round of a loop orders the wavefront, but is no fence that lets it read its pixels
	}
	return s.Select(inWavefront, s.clock.bound(scope), s.clock.bound(ir.GroupScope))
}

// isUnordered tests that a rival conflicts with the access, and that neither program order nor a barrier orders the two.
func (s *stamper) isUnordered(r rival) *ir.Value {
	time := s.format.timeOf(r.stamp)
	var inGroup *ir.Value // the answer if the rival is from the same group
	if r.class.byCopy {
		inGroup = s.All(s.copies.isInFlight(time), s.Op(ir.Ne, r.stamp, s.own))
	} else {
		scope, _ := s.class.conflictsWith(r.class)
		isRecent := s.Op(ir.ULe, s.barrierBound(r.stamp), time)
		inGroup = s.All(isRecent, s.Not(s.isInProgramOrder(r)))
		if scope != ir.ItemScope {
			inGroup = s.All(inGroup, s.Not(s.format.within(scope, r.stamp, s.own)))
		}
	}
	return s.All(s.NonZero(r.stamp), s.any(inGroup, s.Not(s.format.within(ir.GroupScope, r.stamp, s.own))))
}

// isInProgramOrder tests whether a rival of the same group is ordered before the access without any barrier.
func (s *stamper) isInProgramOrder(r rival) *ir.Value {
	ordered := s.format.within(ir.ItemScope, r.stamp, s.own)
	together := uint64(1) // how many work-items count as one
	if s.plan.AssumeLockstep && !r.simultaneous {
		ordered = s.any(ordered, s.isOrderedByLockstep(r))
		together = s.plan.Wavefront
	}
	switch {
	case s.class.byCopy:
		return s.All(ordered, s.OpConst(ir.ULe, s.format.groupSize, together))
	case s.memory == imageMemory && !s.class.writes:
		return s.All(ordered, s.Op(ir.ULt, s.format.timeOf(r.stamp), s.clock.bound(ir.ItemScope)))
	}
	return ordered
}

// judge announces a race with one of the rivals, if there is any. Of several it takes the last, except that a write of
// the same value never takes the place of another.
func (s *stamper) judge(rivals []rival) {
	zero := s.Const(ir.I64, 0)
	chosen := zero
	unordered := make([]*ir.Value, len(rivals))
	for i, r := range rivals {
		isUnordered := s.isUnordered(r)
		unordered[i] = s.Select(isUnordered, r.stamp, zero)
		if r.class == s.class && r.class.isExclusive() {
			isHarmful := s.Not(s.format.sameDigest(r.stamp, s.own))
			isUnordered = s.All(isUnordered, s.any(isHarmful, s.OpConst(ir.Eq, chosen, 0)))
		}
		chosen = s.Select(isUnordered, r.stamp, chosen)
	}
	if s.asks {
		s.ask(rivals, unordered, s.NonZero(chosen))
	} else {
		s.announceRace(s.active, chosen)
	}
}

// announceRace announces a race with a stamp, unless that is empty.
func (s *stamper) announceRace(active, other *ir.Value) {
	key := s.Op(ir.Or, s.format.siteOf(other), s.Emit(ir.ZExt, ir.I64, s.format.sameDigest(other, s.own)))
	for scope := ir.GroupScope; scope <= ir.ItemScope; scope++ {
		isWithin := s.Emit(ir.ZExt, ir.I64, s.format.within(scope, other, s.own))
		key = s.Op(ir.Or, key, s.OpConst(ir.Shl, isWithin, uint64(scope)))
	}
	ConflictTopic.Emit(s.Builder, s.All(active, s.NonZero(other)), s.object, s.offset, key, s.own, other)
}
