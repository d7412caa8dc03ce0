package oracle

import "slices"

// This file says which accesses conflict, and which conflicts are races.

// A verdict is the worst that is true of the accesses to an object.
type verdict int

const (
	noConflict verdict = iota
	ordered            // there are conflicts, and none is a race
	sameValue          // all races are between plain writes of the same value, which is a warning
	racy
)

func (v verdict) String() string {
	return []string{"no conflict", "ordered", "same-value warning", "race"}[v]
}

// A race is a pair of accesses to a place.
type race struct {
	place
	first, second *access
	verdict       verdict
	// optional says that one access is a copy's, and that some work-items of its group have acquired the other. The
	// check asks only the one that carries out that part of the copy.
	optional bool
}

// A judgement is what the rule says about one object.
type judgement struct {
	verdict verdict
	races   []race
	// lenient says that a conflict between groups is ordered only by the leniency for OpenCL C 1.x.
	lenient bool
}

// judge compares all pairs of accesses of a trace. An object that has no accesses is absent from the result.
func (m model) judge(trace []*event) map[*object]judgement {
	h := m.follow(trace)
	judgements := map[*object]judgement{}
	for _, at := range h.places {
		j := judgements[at.object]
		for i, second := range h.accesses[at] {
			for _, first := range h.accesses[at][:i] {
				v := m.judgePair(first, second)
				j.verdict = max(j.verdict, v)
				if v > ordered {
					j.races = append(j.races, race{at, first, second, v, isAcquiredByACaller(first, second) || isAcquiredByACaller(second, first)})
				}
				// Nothing else in OpenCL C 1.x orders the accesses of different groups.
				if v == ordered && m.legacy && m.group(first.item) != m.group(second.item) {
					j.lenient = true
				}
			}
		}
		judgements[at.object] = j
	}
	return judgements
}

// judgePair takes two accesses to one place, in the order of the trace.
func (m model) judgePair(first, second *access) verdict {
	switch {
	case m.readsUnfencedPixel(first, second):
		return racy
	case !m.conflict(first, second):
		return noConflict
	case m.areOrdered(first, second):
		return ordered
	case first.op == plainWrite && second.op == plainWrite && first.written == second.written:
		return sameValue
	}
	return racy
}

// readsUnfencedPixel reports whether a thread reads what it has written to an image, with no fence between.
func (m model) readsUnfencedPixel(first, second *access) bool {
	readsBack := first.writes && !second.writes && m.threadOf(first.item).has(second.item)
	return first.object.memory == images && readsBack && first.imageFences == second.imageFences
}

func (m model) conflict(a, b *access) bool {
	switch {
	case !a.writes && !b.writes:
		return false
	case a.op == startCopy || b.op == startCopy:
		return true
	case a.op.isAtomic() && b.op.isAtomic() && m.inclusive(a.item, a.scope, b.item, b.scope):
		return false
	}
	return a.item != b.item
}

func (m model) areOrdered(a, b *access) bool {
	inOneThread := a.op != startCopy && b.op != startCopy && m.threadOf(a.item).has(b.item)
	if inOneThread && (a.instruction == b.instruction || onOppositeSides(a, b)) {
		return false // not even lockstep orders these
	}
	return happensBefore(a, b) || happensBefore(b, a)
}

func happensBefore(a, b *access) bool { return slices.ContainsFunc(a.epochs, b.before.knows) }

func isAcquiredByACaller(earlier, copying *access) bool {
	for caller, known := range copying.callers {
		mayHaveAcquired := caller.actor != earlier.epochs[0].actor || len(caller.atomicReads) > 0
		if mayHaveAcquired && slices.ContainsFunc(earlier.epochs, known.knows) {
			return true
		}
	}
	return false
}

// required returns the worst verdict that the check must not miss.
func (j judgement) required() (worst race) {
	for _, r := range j.races {
		if !r.optional && r.verdict > worst.verdict {
			worst = r
		}
	}
	return worst
}

func onOppositeSides(a, b *access) bool {
	for branch, side := range a.taken {
		if other, inside := b.taken[branch]; inside && other != side {
			return true
		}
	}
	return false
}
