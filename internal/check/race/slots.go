package race

import (
	"math/bits"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
)

// Every access publishes its stamp before it reads those of its rivals, atomically where other threads see it. So of two
// accesses at least one sees the other, even as lanes of one instruction.
//
// Any number of reads, or of atomic operations, may be unordered with each other. But where only barriers order them,
// two stand for all. The first slot of their class keeps the earliest one that no barrier has ordered since. The second
// keeps one that is unordered with that, and by preference one from another group, which has foreignBit and so stays.
// Its next preference is one from another wavefront, where that makes a difference. Any later access that conflicts with
// one of them all is unordered with one of these two.

// A stamper emits the check of one access to one granule.
type stamper struct {
	*emitter
	*granuleAccess
	format      stampFormat
	clock       *clock
	placeholder *ir.Value

	active         *ir.Value   // the condition of the access
	object, offset *ir.Value   // the operands of the placeholder
	values         []*ir.Value // that a plain write puts in the granule
	packed         *ir.Value   // the offset that stands for the granule in the shadows of stamps
	own            *ir.Value   // the stamp of this access
	// asks says that atomic operations may order the access after its rivals.
	asks bool
}

func (e *emitter) newStamper(placeholder *ir.Value) *stamper {
	access := placeholderOf(placeholder)
	operand := func(name string) *ir.Value { return accessTopic.Operand(placeholder, name) }
	s := &stamper{
		emitter: e, granuleAccess: access, format: e.emitFormat(access.memory),
		clock: e.clocks[access.memory], placeholder: placeholder,
		active: placeholder.Args[0], object: operand("Object"), offset: operand("Offset"),
		values: placeholder.Args[3:],
	}
	s.packed = s.offset
	if access.memory.isShared() {
		s.packed = e.plan.Pack(e.Builder, s.object, s.offset, s.active)
	}
	s.asks = s.clock.ordering != nil && s.clock.ordering.asks[placeholder]
	var time *ir.Value
	if access.class.byCopy {
		time = e.get(e.copies.current)
	} else {
		time = s.clock.now()
		s.clock.noteStamp(time)
	}
	s.own = s.format.newStamp(access.site, time, s.format.digestOf(s.values))
	return s
}

func (s *stamper) stamp() {
	if s.class.isExclusive() {
		s.stampWrite()
		return
	}
	first, _ := s.class.slots()
	stored := s.stored(first, s.active)
	publishAndJudge := func(active *ir.Value) {
		s.active = active
		s.publishShared(stored)
		rivals, isAnyThere := s.rivalsInOtherSlots()
		if s.asks && s.meetsCrowd() {
			isAnyThere = s.Func.Bool(true) // a crowd may have members although the slots have been emptied
		}
		s.onlyIf(s.All(active, isAnyThere), func(active *ir.Value) {
			s.active = active
			s.judge(rivals)
		})
	}
	if s.format.shared && s.class == (class{}) && !s.keepsCrowd(s.class) {
		kept := s.current(first, stored)
		isReadByOther := s.All(s.NonZero(kept), s.Not(s.format.within(ir.ItemScope, kept, s.own)))
		s.onlyIf(s.All(s.active, s.Not(s.resultIf(isReadByOther, ir.I1, s.isWidelyRead))), publishAndJudge)
	} else {
		publishAndJudge(s.active)
	}
}

func (s *stamper) keepsCrowd(c class) bool {
	return s.clock.ordering.keepsCrowd(s.uses, s.placeholder, c)
}

// meetsCrowd reports whether the granule may have a crowd of accesses that conflict with this one.
func (s *stamper) meetsCrowd() bool {
	return slices.ContainsFunc(s.uses.rivalClasses(s.placeholder), s.keepsCrowd)
}

// isWidelyRead tests that two groups have read a granule, and that nobody has written it. A further read
// then has nothing to find, and nothing to add: any write will meet one of those two.
func (s *stamper) isWidelyRead(active *ir.Value) *ir.Value {
	_, second := s.class.slots()
	widely := s.Op(ir.ULe, s.OpConst(ir.Or, s.floor(second), foreignBit), s.stored(second, active))
	for _, c := range s.uses.rivalClasses(s.placeholder) {
		first, _ := c.slots()
		widely = s.All(widely, s.Op(ir.ULe, s.stored(first, active), s.floor(first)))
	}
	return widely
}

// publishShared stores the stamp of a read or an atomic operation, given what the first slot of its class has stored.
func (s *stamper) publishShared(stored *ir.Value) {
	first, second := s.class.slots()
	kept := s.current(first, stored)
	replaces := s.All(s.active, s.supersedes(kept))
	if s.format.shared {
		kept = s.Select(replaces, s.update(ir.AtomicCompareExchange, first, replaces, s.own, stored), kept)
	} else {
		s.write(first, replaces, s.own)
		kept = s.read(first, s.active) // it is another lane's, if that has won
	}
	isOwn := s.format.within(ir.ItemScope, kept, s.own)
	if s.class.byCopy {
		isOwn = s.Op(ir.Eq, kept, s.own)
	}
	leftOut := s.All(s.active, s.Not(s.any(isOwn, s.supersedes(kept))))
	if s.tellsWavefronts() {
		// One vector may hold several wavefronts. The lanes from another wavefront than that of the first slot's stamp
		// go first, so that the remaining lanes see their stamp and do not overwrite it.
		isFar := s.isFarFrom(kept, s.own)
		s.publishSecond(second, s.All(leftOut, isFar), kept)
		s.publishSecond(second, s.All(leftOut, s.Not(isFar)), kept)
	} else {
		s.publishSecond(second, leftOut, kept)
	}
	if s.keepsCrowd(s.class) {
		s.joinCrowd(leftOut)
	}
}

// publishSecond stores the stamp in the second slot, unless that has one which is preferred.
func (s *stamper) publishSecond(second slot, wanted, first *ir.Value) {
	if s.format.shared {
		s.onlyIf(wanted, func(active *ir.Value) { s.updateSecond(second, active, first) })
		return
	}
	keepsOther := s.All(s.isFarFrom(first, s.read(second, wanted)), s.Not(s.isFarFrom(first, s.own)))
	s.write(second, s.All(wanted, s.Not(keepsOther)), s.own)
}

// updateSecond is publishSecond for shared memory. It skips the atomic operation if the slot has a stamp that is as
// good, which keeps a widely read granule cheap.
func (s *stamper) updateSecond(second slot, wanted, first *ir.Value) {
	marked := s.Select(s.format.within(ir.GroupScope, first, s.own), s.own, s.OpConst(ir.Or, s.own, foreignBit))
	stored := s.stored(second, wanted)
	other := s.current(second, stored)
	// A stamp without foreignBit has a time below that of any stamp with it.
	isBetter := s.Op(ir.ULt, s.format.timeOf(other), s.format.timeOf(marked))
	isBetter = s.All(s.OpConst(ir.ULt, other, foreignBit), s.any(isBetter, s.OpConst(ir.Eq, other, 0)))
	if s.tellsWavefronts() {
		isFar := s.isFarFrom(first, s.own)
		isOtherFar := s.isFarFrom(first, other)
		s.update(ir.AtomicCompareExchange, second, s.All(wanted, isFar, s.Not(s.any(isOtherFar, isBetter))), s.own, stored)
		isBetter = s.All(isBetter, s.any(isFar, s.Not(isOtherFar)))
	}
	s.update(ir.AtomicUMax, second, s.All(wanted, isBetter), marked, s.Const(ir.I64, 0))
}

// tellsWavefronts reports whether an access like this one may be harmless to its own wavefront, and yet race with the
// rest of its group.
func (s *stamper) tellsWavefronts() bool {
	isNarrow := func(c class) bool { return c.scope == ir.WavefrontScope }
	hasNarrowAtomics := isNarrow(s.class) || slices.ContainsFunc(s.uses.rivalClasses(s.placeholder), isNarrow)
	return !s.class.byCopy && (s.plan.AssumeLockstep || s.clock.hasOwnFences || hasNarrowAtomics)
}

// isFarFrom tests that a stamp is from another wavefront than a reference, and that no barrier of this work-item's group
// has ordered it. It is false in a kernel where wavefronts make no difference.
func (s *stamper) isFarFrom(reference, stamp *ir.Value) *ir.Value {
	if !s.tellsWavefronts() {
		return s.Func.Bool(false)
	}
	isRecent := s.Op(ir.ULe, s.clock.bound(ir.GroupScope), s.format.timeOf(stamp))
	isUnordered := s.any(isRecent, s.Not(s.format.within(ir.GroupScope, stamp, s.own)))
	return s.All(s.NonZero(stamp), isUnordered, s.Not(s.format.within(ir.WavefrontScope, stamp, reference)))
}

// supersedes tests whether a slot of this access's class is empty, or has an earlier access that happens before this.
// Whatever is unordered with that one is then unordered with this one too.
func (s *stamper) supersedes(stamp *ir.Value) *ir.Value {
	time := s.format.timeOf(stamp)
	var isEarlier *ir.Value
	if s.class.byCopy {
		isEarlier = s.Not(s.copies.isInFlight(time))
	} else {
		bound := s.barrierBound(stamp)
		if s.clock.inMemory {
			bound = s.Select(s.format.within(ir.ItemScope, stamp, s.own), s.format.timeOf(s.own), bound)
		}
		isEarlier = s.Op(ir.ULt, time, bound)
	}
	return s.any(s.OpConst(ir.Eq, stamp, 0), s.All(s.format.within(ir.GroupScope, stamp, s.own), isEarlier))
}

// placeOf returns the shadow of a slot, the offset of the granule's stamp in it, and whether that may be accessed.
func (s *stamper) placeOf(at slot, condition *ir.Value) (shadow, offset, usable *ir.Value) {
	shadow, usable = check.ShadowOf(s.Builder, s.object, at.field, condition)
	return shadow, s.OpConst(ir.Add, s.scale(s.packed, at.count*stampSize), at.index*stampSize), usable
}

// scale returns where a shadow with so many bytes for each granule has those of the granule at an offset.
func (s *stamper) scale(offset *ir.Value, width uint64) *ir.Value {
	if width >= s.granule {
		return s.OpConst(ir.Mul, offset, width/s.granule)
	}
	return s.OpConst(ir.AShr, offset, uint64(bits.TrailingZeros64(s.granule/width)))
}

// floor returns the StampFloor of a slot's shadow in this launch.
func (s *stamper) floor(at slot) *ir.Value {
	if !s.format.shared {
		return s.Const(ir.I64, 0)
	}
	return s.OpConst(ir.And, s.Info(s.Info(s.object, at.field), ir.FieldAddress), StampFloor(StampGenerations-1))
}

// current takes the generation off a stamp as it is stored.
func (s *stamper) current(at slot, stored *ir.Value) *ir.Value {
	if !s.format.shared {
		return stored
	}
	floor := s.floor(at)
	return s.Op(ir.Sub, s.Op(ir.UMax, stored, floor), floor)
}

func (s *stamper) stored(at slot, condition *ir.Value) *ir.Value {
	shadow, offset, usable := s.placeOf(at, condition)
	return s.Emit(ir.Read, ir.I64, shadow, offset, usable)
}

// read returns the stamp in a slot, without foreignBit. It is 0 if the slot is empty, or the condition fails.
func (s *stamper) read(at slot, condition *ir.Value) *ir.Value {
	stamp := s.current(at, s.stored(at, condition))
	if s.format.shared && (at.field == OtherReader || at.index%2 == 1) {
		return s.OpConst(ir.And, stamp, foreignBit-1)
	}
	return stamp
}

func (s *stamper) write(at slot, condition, stamp *ir.Value) {
	shadow, offset, usable := s.placeOf(at, condition)
	s.Emit(ir.Write, ir.Void, shadow, offset, usable, s.Op(ir.Or, stamp, s.floor(at)))
}

func (s *stamper) update(kind ir.AtomicKind, at slot, condition, stamp, expected *ir.Value) *ir.Value {
	shadow, offset, usable := s.placeOf(at, condition)
	stamp = s.Op(ir.Or, stamp, s.floor(at))
	return s.current(at, s.EmitAux(ir.Update, ir.I64, ir.Atomicity{Kind: kind}, shadow, offset, usable, stamp, expected))
}
