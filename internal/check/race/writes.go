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
//   - earlierWriteSlot keeps a write that another site has overwritten with a different value. It shows the error when
//     one work-item clears a flag and sets it, and then another sets it.
//
// Values with different digests differ. If the digests are equal, the memory itself decides. For that, a write stores its
// value before its stamp: whoever sees the stamp then finds that value in the memory, or that of a later write.

// stampWrite emits the part of a write's check that comes before the write, and arranges for the rest.
func (s *stamper) stampWrite() {
	last, _ := s.class.slots()
	prior := s.read(last, s.active)
	write := s.uses.accessOf[s.placeholder]
	if write == nil {
		s.finishWrite(prior, s.Func.Bool(false), s.Func.Bool(false))
		return
	}
	changes := s.differsFromMemory(s.All(s.active, s.NonZero(prior), s.format.sameDigest(prior, s.own)))
	s.afterWrite[write] = append(s.afterWrite[write], func() {
		s.finishWrite(prior, changes, s.differsFromMemory(s.active))
	})
}

// differsFromMemory tests that a condition holds, and that the granule does not hold the value of this write.
func (s *stamper) differsFromMemory(condition *ir.Value) *ir.Value {
	t := ir.IntType(uint(8 * s.size))
	held := s.EmitInt(ir.Read, t, ir.Hidden, s.object, s.offset, condition)
	return s.All(condition, s.Op(ir.Ne, held, s.Resize(s.value, t, ir.ZExt)))
}

// finishWrite publishes the stamp, and judges the rivals. Prior is the stamp that was there before the write, and changes
// says that the memory then held another value. Overwritten says that it holds another now.
func (s *stamper) finishWrite(prior, changes, overwritten *ir.Value) {
	last, second := s.class.slots()
	other := s.read(second, s.All(s.active, s.NonZero(prior)))
	displaced := s.publishWrite(prior, other)
	// Lanes that write together find the winner's stamp. In shared memory, each of them but the first has displaced
	// another's, so there it is needed only to tell the values apart, or the instructions.
	wantsWinner := s.active
	if s.format.shared && !s.plan.AssumeLockstep {
		wantsWinner = overwritten
	}
	winner := s.read(last, wantsWinner)
	winner = s.Select(s.Op(ir.Eq, winner, s.own), s.Const(ir.I64, 0), winner)
	if s.format.shared && !s.plan.AssumeLockstep {
		winner = s.Select(s.format.sameDigest(winner, s.own), winner, s.Const(ir.I64, 0))
	}
	others := s.rivalsInOtherSlots()

	isAnyThere := s.NonZero(s.Op(ir.Or, displaced, winner))
	for _, r := range others {
		isAnyThere = s.any(isAnyThere, s.NonZero(r.stamp))
	}
	s.onlyIf(s.All(s.active, isAnyThere), func(active *ir.Value) {
		s.active = active
		writes := []rival{
			{stamp: s.withDifferentValue(other, changes), class: s.class},
			{stamp: s.withDifferentValue(displaced, s.All(changes, s.Op(ir.Eq, displaced, prior))), class: s.class},
			{stamp: s.withDifferentValue(winner, overwritten), class: s.class, simultaneous: true},
		}
		s.keepRacingWrite(other, writes[1], winner)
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
func (s *stamper) keepRacingWrite(other *ir.Value, displaced rival, winner *ir.Value) {
	_, second := s.class.slots()
	raced := s.All(s.active, s.isUnordered(displaced))
	if !s.format.shared {
		lost := s.NonZero(winner)
		s.write(second, s.All(s.active, s.any(raced, lost)), s.Select(lost, s.own, displaced.stamp))
		return
	}
	// One from another group is worth more, as no barrier can order it. So it is written last, and is not overwritten.
	isForeign := func(stamp *ir.Value) *ir.Value {
		return s.All(s.NonZero(stamp), s.Not(s.format.within(ir.GroupScope, stamp, s.own)))
	}
	isNeeded := s.All(raced, s.Not(isForeign(other)))
	s.write(second, isNeeded, displaced.stamp)
	s.write(second, s.All(isNeeded, isForeign(displaced.stamp), s.Op(ir.Ne, displaced.stamp, other)), displaced.stamp)
}

// exchangeEarlierWrite keeps a displaced write of another value and site. If this write has displaced one of the same
// value instead, it returns the one that was kept as a rival.
func (s *stamper) exchangeEarlierWrite(displaced *ir.Value) []rival {
	isOtherSite := func(other *site) bool { return other != s.site }
	if s.class != plainWrite || !slices.ContainsFunc(s.uses.sitesMeeting(s.placeholder, plainWrite), isOtherSite) {
		return nil
	}
	displaces := s.All(s.active, s.NonZero(displaced))
	sameValue := s.format.sameDigest(displaced, s.own)
	s.write(earlierWriteSlot, s.All(displaces, s.Not(s.any(sameValue, s.format.sameSite(displaced, s.own)))), displaced)
	earlier := s.read(earlierWriteSlot, s.All(displaces, sameValue))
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
			s.write(r.slot, s.All(s.active, s.NonZero(r.stamp)), s.Const(ir.I64, 0))
		}
	}
}
