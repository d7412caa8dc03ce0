package prove

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// withoutSharedValues returns copies of two accesses' terms, made tighter through the values that all
// work-items of a group have in common between two barriers, such as the stride of a tree reduction.
func (a *analysis) withoutSharedValues(x, y *contender, xTerms, yTerms []term, local bool) (own, theirs []term) {
	own, theirs = slices.Clone(xTerms), slices.Clone(yTerms)
	if !local {
		return own, theirs
	}
	shared := func(t term) bool { return t.value != nil && a.sharedBetween(t.value, x, y) }
	own = slices.DeleteFunc(own, func(t term) bool {
		i := slices.IndexFunc(theirs, func(other term) bool { return other.value == t.value && other.factor == t.factor && shared(t) })
		if i >= 0 {
			theirs = slices.Delete(theirs, i, i+1)
		}
		return i >= 0
	})
	theirs = a.foldLimits(own, x.Block, theirs, shared)
	return a.foldLimits(theirs, y.Block, own, shared), theirs
}

// foldLimits uses `if (id < limit)` before one access, where the other adds that limit to its offset.
// It turns the id's term into one for id - limit, and returns the other's terms without the limit's.
func (a *analysis) foldLimits(terms []term, in *ir.Block, others []term, shared func(term) bool) []term {
	for i, t := range terms {
		for j, limit := range others {
			if limit.value == nil || limit.factor != t.factor || a.at(limit.value, in, 0).zeros > 0 || !a.isBelow(t.id, limit.value, in) || !shared(limit) {
				continue
			}
			terms[i] = term{factor: t.factor, lo: t.lo - limit.hi, hi: -1}
			return slices.Delete(others, j, j+1)
		}
	}
	return others
}

func (a *analysis) isBelow(which id, limit *ir.Value, in *ir.Block) bool {
	if which == (id{}) || which.divisor != 0 || a.intervals[limit.ID].lo < 0 {
		return false
	}
	whole := a.gridValue(which.op, which.dimension)
	return slices.ContainsFunc(a.idCopies[which], func(copied *ir.Value) bool {
		return whole.lo >= 0 && whole.hi <= narrowest(copied) && slices.ContainsFunc(a.relations[copied.ID], func(r relation) bool {
			return sameNumber(r.other, limit) && !r.same && !r.above && a.cfg.Dominates(r.from, in)
		})
	})
}

// sameNumber reports whether one value is the other, or an extension of it. That one is not negative.
func sameNumber(v, of *ir.Value) bool {
	return v == of || (v.Op == ir.SExt || v.Op == ir.ZExt) && v.Args[0] == of
}

// sharedBetween reports whether v is the same in any two work-items of a group that make the two accesses
// between the same barriers. That holds for the counter of a loop with a barrier in every round, since work-items that
// pass different barriers are reported for that, and their races are not.
func (a *analysis) sharedBetween(v *ir.Value, x, y *contender) bool {
	loop := a.cfg.LoopOf(x.Block)
	if loop == nil || loop.Irreducible || x.Block != y.Block || len(loop.Header.Preds) != 2 || !a.countsRounds(v, loop) {
		return false
	}
	latch := loop.Header.Preds[slices.IndexFunc(loop.Header.Preds, func(b *ir.Block) bool { return a.cfg.Contains(loop, b) })]
	// Every round must pass the same barriers, or work-items in different rounds could meet at one.
	barriers := 0
	for _, b := range loop.Blocks {
		if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Barrier }) {
			if !a.cfg.Dominates(b, latch) || a.cfg.LoopOf(b) != loop {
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
func adjacent(x, y *contender) bool {
	i, j := slices.Index(x.Block.Values, x.Value), slices.Index(x.Block.Values, y.Value)
	return !slices.ContainsFunc(x.Block.Values[min(i, j):max(i, j)], fencesLocal)
}

// countsRounds reports whether v depends on nothing but the launch and the number of the loop's round.
func (a *analysis) countsRounds(v *ir.Value, loop *ir.Loop) bool {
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
		return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !follows(arg, counter, min(depth+1, maxDepth)) })
	}
	return follows(v, nil, 0)
}
