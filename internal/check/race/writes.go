package race

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// Any two writes conflict, so the first slot of their class simply has the last one. A write that is displaced is either
// ordered before the new one, or the two are a race. But a race between writes of the same value is only a warning, and
// must not hide an error. Two more slots serve for that:
//
//   - The second slot keeps a write that raced with a later one. It shows the error when all clear a flag and the last
//     of them then sets it.
//   - earlierSlot keeps a write that another site, or a later round of a loop, has overwritten with a different value.
//     It shows the error when one work-item clears a flag and sets it, and then another sets it. It also keeps a read
//     whose own slot a write has emptied.
//
// Values with different digests differ. If the digests are equal, the memory itself decides. For that, a write stores its
// value before its stamp: whoever sees the stamp then finds that value in the memory, or that of a later write.

// stampWrite emits the part of a write's check that comes before the write, and arranges for the rest.
func (s *stamper) stampWrite() {
	_, second := s.class.slots()
	before := granuleBefore{last: s.readFirst(s.class)}
	write := s.uses.accessOf[s.placeholder]
	isWritten := s.All(s.active, s.NonZero(before.last))
	results := s.resultsIf(isWritten, []ir.Type{ir.I64, ir.I1}, func(active *ir.Value) []*ir.Value {
		differs := s.Func.Bool(false)
		if write != nil {
			differs = s.differsFromMemory(s.All(active, s.format.sameDigest(before.last, s.own)))
		}
		return []*ir.Value{s.read(second, active), differs}
	})
	before.second, before.differs = results[0], results[1]
	if write == nil {
		s.finishWrite(before, func(*ir.Value) *ir.Value { return s.Func.Bool(false) })
		return
	}
	s.afterWrite[write] = append(s.afterWrite[write], func() { s.finishWrite(before, s.differsFromMemory) })
}

// granuleBefore is what a write finds before it stores its value.
type granuleBefore struct {
	last, second *ir.Value // the stamps in the two slots of its class
	// differs says that the last has the same digest, and yet the memory holds another value.
	differs *ir.Value
}

// differsFromMemory tests that a condition holds, and that the granule does not hold the value of this write.
func (s *stamper) differsFromMemory(condition *ir.Value) *ir.Value {
	differs, offset := s.Func.Bool(false), s.offset
	for _, value := range s.values {
		held := s.EmitInt(ir.Read, value.Type, ir.Hidden, s.object, offset, condition)
		differs = s.any(differs, s.Op(ir.Ne, held, value))
		offset = s.OpConst(ir.Add, offset, value.Type.Size())
	}
	return s.All(condition, differs)
}

// finishWrite publishes the stamp, and judges the rivals. isOverwritten tests that a condition holds, and that the memory
// no longer has the value of this write.
func (s *stamper) finishWrite(before granuleBefore, isOverwritten func(condition *ir.Value) *ir.Value) {
	last, _ := s.class.slots()
	zero := s.Const(ir.I64, 0)
	displaced := s.publishWrite(before.last, before.second)
	readWinner := func(condition *ir.Value) *ir.Value {
		winner := s.read(last, condition)
		return s.Select(s.Op(ir.Eq, winner, s.own), zero, winner)
	}
	// Lanes that write together find the winner's stamp. In shared memory, each of them but the first has displaced
	// another's, so there it is needed only to tell the values apart, or the instructions.
	onlyForValues := s.format.shared && !s.plan.AssumeLockstep
	var winner, mayHaveLost *ir.Value
	if onlyForValues {
		mayHaveLost = isOverwritten(s.active)
	} else {
		winner = readWinner(s.active)
		mayHaveLost = s.NonZero(winner)
	}
	others, hasOthers := s.rivalsInOtherSlots()

	s.onlyIf(s.All(s.active, s.any(s.NonZero(displaced), mayHaveLost, hasOthers)), func(active *ir.Value) {
		s.active = active
		overwritten := s.All(active, mayHaveLost)
		if onlyForValues {
			winner = s.resultIf(overwritten, ir.I64, readWinner)
			winner = s.Select(s.format.sameDigest(winner, s.own), winner, zero)
		} else {
			overwritten = s.resultIf(overwritten, ir.I1, isOverwritten)
		}
		displacedDiffers := s.All(before.differs, s.Op(ir.Eq, displaced, before.last))
		writes := []rival{
			{stamp: s.withDifferentValue(before.second, before.differs), class: s.class},
			{stamp: s.withDifferentValue(displaced, displacedDiffers), class: s.class},
			{stamp: s.withDifferentValue(winner, overwritten), class: s.class, simultaneous: true},
		}
		s.keepRacingWrite(before.second, writes[1], winner)
		s.judge(slices.Concat(s.exchangeEarlierWrite(writes[1].stamp), writes, others))
		s.forgetOrderedReads(others)
	})
}

// publishWrite stores the stamp in the first slot, and returns the one that was there.
func (s *stamper) publishWrite(prior, other *ir.Value) *ir.Value {
	last, _ := s.class.slots()
	if !s.format.shared {
		s.write(last, s.active, s.own)
		return prior
	}
	// When every work-item sets one flag, the threads would fight over its stamp. But once the site has stamps of two
	// groups there, any access conflicts with one of them, and a further one adds nothing.
	addsNothing := s.Func.Bool(false)
	if s.clock.ordering == nil {
		inTwoGroups := s.All(s.NonZero(other), s.Not(s.format.within(ir.GroupScope, prior, other)))
		addsNothing = s.All(inTwoGroups, s.format.sameSite(prior, s.own))
	}
	exchanges := s.All(s.active, s.Not(addsNothing))
	return s.Select(addsNothing, prior, s.update(ir.AtomicExchange, last, exchanges, s.own, s.Const(ir.I64, 0)))
}

// withDifferentValue makes the digest of a stamp differ from this write's if a condition holds, and it is not empty.
func (s *stamper) withDifferentValue(stamp, condition *ir.Value) *ir.Value {
	flips := s.All(condition, s.NonZero(stamp), s.format.sameDigest(stamp, s.own))
	return s.Op(ir.Xor, stamp, s.Emit(ir.ZExt, ir.I64, flips))
}

// keepRacingWrite puts a write that has lost the first slot to an unordered one into the second, which holds other.
// The farther its work-item is from this one, the more it is worth, as fewer barriers can order it. So the farthest are
// written last, and are not overwritten by nearer ones.
func (s *stamper) keepRacingWrite(other *ir.Value, displaced rival, winner *ir.Value) {
	_, second := s.class.slots()
	raced := s.All(s.active, s.isUnordered(displaced))
	isFar := s.isFarFrom(s.own, displaced.stamp)
	keepsOther := s.All(s.isFarFrom(s.own, other), s.Not(isFar))
	if !s.format.shared {
		lost := s.All(s.NonZero(winner), s.Not(isFar))
		s.write(second, s.All(s.active, s.any(raced, lost), s.Not(keepsOther)), s.Select(lost, s.own, displaced.stamp))
		return
	}
	isForeign := func(stamp *ir.Value) *ir.Value {
		return s.All(s.NonZero(stamp), s.Not(s.format.within(ir.GroupScope, stamp, s.own)))
	}
	isNeeded := s.All(raced, s.Not(isForeign(other)), s.Not(keepsOther))
	s.onlyIf(isNeeded, func(active *ir.Value) {
		s.write(second, active, displaced.stamp)
		s.write(second, s.All(active, isFar), displaced.stamp)
		s.write(second, s.All(active, isForeign(displaced.stamp), s.Op(ir.Ne, displaced.stamp, other)), displaced.stamp)
	})
}

// exchangeEarlierWrite keeps a displaced write of another value. If this write has displaced one of the same
// value instead, it returns the access that was kept as a rival. That may be a read, which conflicts with this write
// just as a write of another value does.
func (s *stamper) exchangeEarlierWrite(displaced *ir.Value) []rival {
	isOtherSite := func(other *site) bool { return other != s.site }
	mayOverwrite := s.site.inLoop || slices.ContainsFunc(s.uses.sitesMeeting(s.placeholder, plainWrite), isOtherSite)
	if s.class != plainWrite || !mayOverwrite && !s.meetsCrowd() {
		return nil
	}
	displaces := s.All(s.active, s.NonZero(displaced))
	sameValue := s.format.sameDigest(displaced, s.own)
	// Different values from one site and two work-items are a race by themselves, unless something orders them.
	isOwn := s.format.within(ir.ItemScope, displaced, s.own)
	isWorthKeeping := s.any(isOwn, s.Not(s.format.sameSite(displaced, s.own)))
	if !s.format.shared {
		isWorthKeeping = s.All(isWorthKeeping, s.Op(ir.ULe, s.clock.bound(ir.GroupScope), s.format.timeOf(displaced)))
	}
	s.onlyIf(s.All(displaces, s.Not(sameValue), isWorthKeeping), func(active *ir.Value) {
		s.write(earlierSlot, active, displaced)
	})
	earlier := s.resultIf(s.All(displaces, sameValue), ir.I64, func(active *ir.Value) *ir.Value {
		return s.read(earlierSlot, active)
	})
	return []rival{{stamp: s.withDifferentValue(earlier, s.Func.Bool(true)), class: plainWrite}}
}

// forgetOrderedReads empties the slots of reads and atomic operations, where atomic operations order them. This write
// stands for them from now on, and they would otherwise keep all later ones out.
func (s *stamper) forgetOrderedReads(rivals []rival) {
	if !s.asks || s.class != plainWrite {
		return
	}
	for _, r := range rivals {
		if s.keepsCrowd(r.class) {
			isTaken := s.All(s.active, s.NonZero(r.stamp))
			s.write(earlierSlot, isTaken, r.stamp)
			s.write(r.slot, isTaken, s.Const(ir.I64, 0))
		}
	}
}
