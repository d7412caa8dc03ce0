package prove

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// In a tree reduction the stride changes from round to round, but between two barriers it is the same in all
// work-items of a group:
//
//	for (s = 32; s > 0; s /= 2) {
//	    if (id < s) t[id] += t[id + s];
//	    barrier(CLK_LOCAL_MEM_FENCE);
//	}
//
// Intervals alone would let one work-item write t[4] with s = 32 while another reads it with s = 4. This file finds
// such shared values, and uses them to make the equation of two accesses tighter.

// withoutSharedValues returns copies of two clusters' terms, without the shared and the invariant values that cancel in
// the difference of their offsets. Local says that both work-items are in one group.
func (a *launchAnalysis) withoutSharedValues(x, y *cluster, xTerms, yTerms []term, local bool) (own, theirs []term) {
	own, theirs = slices.Clone(xTerms), slices.Clone(yTerms)
	twoInGroup := local && x.size == 1 && y.size == 1
	isShared := func(t term) bool {
		return t.value != nil &&
			(a.isInvariant(t.value) || twoInGroup && a.sharedBetween(t.value, &x.candidate, &y.candidate))
	}
	own = slices.DeleteFunc(own, func(t term) bool {
		cancels := func(other term) bool { return other.value == t.value && other.factor == t.factor && isShared(t) }
		i := slices.IndexFunc(theirs, cancels)
		if i >= 0 {
			theirs = slices.Delete(theirs, i, i+1)
		}
		return i >= 0
	})
	if !twoInGroup {
		return own, theirs
	}
	theirs = a.foldLimits(own, x.Block, theirs, isShared)
	return a.foldLimits(theirs, y.Block, own, isShared), theirs
}

// foldLimits uses `if (id < limit)` before one access, where the other adds that limit to its offset.
// It turns the id's term into one for id - limit, and returns the other's terms without the limit's.
func (a *launchAnalysis) foldLimits(terms []term, in *ir.Block, others []term, isShared func(term) bool) []term {
	for i, t := range terms {
		for j, limit := range others {
			// The term of an aligned value counts in multiples of its alignment, unlike that of the id.
			sameUnit := limit.value != nil && limit.factor == t.factor && a.at(limit.value, in, 0).zeros == 0
			if !sameUnit || !a.isBelow(t.id, limit.value, in) || !isShared(limit) {
				continue
			}
			terms[i] = term{factor: t.factor, lo: t.lo - limit.hi, hi: -1}
			return slices.Delete(others, j, j+1)
		}
	}
	return others
}

// isBelow reports whether the branches before a block show that an id is less than a limit.
func (a *launchAnalysis) isBelow(which id, limit *ir.Value, in *ir.Block) bool {
	bounds := a.intervals[limit.ID]
	if !which.op.IsID() || which != which.whole() || bounds.lo < 0 || bounds.hi >= maxMagnitude {
		return false
	}
	for _, copied := range a.idCopies[which] {
		for r := range a.relationsIn(copied, in) {
			if sameNumber(r.other, limit) && !r.same && !r.above && a.equalsID(copied, which) {
				return true
			}
		}
	}
	return false
}

// sameNumber reports whether v is another value or an extension of it.
// They are then the same number, provided that the other is not negative.
func sameNumber(v, of *ir.Value) bool {
	return v == of || (v.Op == ir.SExt || v.Op == ir.ZExt) && v.Args[0] == of
}

// sharedBetween reports whether v is the same in any two work-items of a group that make the two accesses
// between the same barriers. That holds for the counter of a loop with a barrier in every round, since work-items that
// pass different barriers are reported for that, and their races are not.
func (a *launchAnalysis) sharedBetween(v *ir.Value, x, y *candidate) bool {
	loop := a.cfg.LoopOf(x.Block)
	if loop == nil || loop.Irreducible || len(loop.Header.Preds) != 2 {
		return false
	}
	if x.Block != y.Block || !a.countsRounds(v, loop) {
		return false
	}
	rounds := analysis.NewLoop(a.cfg, loop)
	// Every round must pass the same barriers, or work-items in different rounds could meet at one.
	barriers := 0
	for _, b := range loop.Blocks {
		if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Barrier }) {
			if !rounds.InEveryRound(b) || a.cfg.LoopOf(b) != loop {
				return false
			}
		}
		if slices.ContainsFunc(b.Values, fencesLocal) {
			barriers++
		}
	}
	// In an enclosing loop one work-item could start this one anew while another is still in it.
	return loop.Parent == nil && barriers > 0 && adjacent(x, y)
}

// adjacent reports whether the accesses, which are in one block, have no barrier between them.
func adjacent(x, y *candidate) bool {
	i, j := slices.Index(x.Block.Values, x.Value), slices.Index(x.Block.Values, y.Value)
	return !slices.ContainsFunc(x.Block.Values[min(i, j):max(i, j)], fencesLocal)
}

// countsRounds reports whether v depends on nothing but the launch and the number of the loop's round.
func (a *launchAnalysis) countsRounds(v *ir.Value, loop *ir.Loop) bool {
	const maxDepth = 6
	var follows func(v, counter *ir.Value, depth int) bool
	follows = func(v, counter *ir.Value, depth int) bool {
		switch {
		case v == counter || v.Op == ir.Const:
			return true
		case v.Op == ir.Phi && counter == nil && v.Block == loop.Header:
			counter = v
		case depth == maxDepth || !a.f.Repeatable(v) || v.Op == ir.GlobalID || v.Op == ir.LocalID:
			return false
		}
		strays := func(arg *ir.Value) bool { return !follows(arg, counter, min(depth+1, maxDepth)) }
		return !slices.ContainsFunc(v.Args, strays)
	}
	return follows(v, nil, 0)
}
