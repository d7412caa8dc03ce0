package analysis

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A Loop answers questions about how values change from one round of a loop to the next. A round is one pass
// through its body. It is stale when its CFG is.
type Loop struct {
	*ir.Loop
	cfg *ir.CFG
}

// maxLoopDepth is how many operations back a Loop looks.
const maxLoopDepth = 10

// NewLoop takes one of the CFG's loops.
func NewLoop(cfg *ir.CFG, loop *ir.Loop) Loop { return Loop{loop, cfg} }

// Values visits the values of the loop's blocks, in order.
func (l Loop) Values(yield func(*ir.Value) bool) { (&ir.Function{Blocks: l.Blocks}).Values(yield) }

// Size returns the number of the loop's values.
func (l Loop) Size() int { return (&ir.Function{Blocks: l.Blocks}).Size() }

// Contains reports whether a block is in the loop.
func (l Loop) Contains(b *ir.Block) bool { return l.cfg.Contains(l.Loop, b) }

// Defines reports whether v is computed in the loop.
func (l Loop) Defines(v *ir.Value) bool { return v.Op != ir.Const && l.Contains(v.Block) }

// IsInnermost reports whether there is no other loop inside this one.
func (l Loop) IsInnermost() bool {
	return !slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool { return l.cfg.LoopOf(b) != l.Loop })
}

// Entry returns the block from which the loop is entered, or nil if there are several ways in.
func (l Loop) Entry() *ir.Block {
	entry := l.cfg.Dominator(l.Header)
	isOther := func(pred *ir.Block) bool { return pred != entry && !l.Contains(pred) }
	if l.Irreducible || slices.ContainsFunc(l.Header.Preds, isOther) {
		return nil
	}
	return entry
}

// Latch returns the block that goes back to the header. The loop must have only one.
func (l Loop) Latch() *ir.Block { return l.Header.Preds[slices.IndexFunc(l.Header.Preds, l.Contains)] }

// Exits returns the loop's blocks that may leave it.
func (l Loop) Exits() (exits []*ir.Block) {
	for _, b := range l.Blocks {
		if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !l.Contains(succ) }) {
			exits = append(exits, b)
		}
	}
	return exits
}

// InEveryRound reports whether no round goes back to the header without running a block.
func (l Loop) InEveryRound(b *ir.Block) bool {
	bypasses := func(pred *ir.Block) bool { return l.Contains(pred) && !l.cfg.Dominates(b, pred) }
	return !slices.ContainsFunc(l.Header.Preds, bypasses)
}

// Invariant reports whether v is the same in every round: it comes from outside the loop, or is computed from such
// values by a few pure operations.
func (l Loop) Invariant(v *ir.Value) bool { return l.invariant(v, maxLoopDepth) }

func (l Loop) invariant(v *ir.Value, depth int) bool {
	if !l.Defines(v) {
		return true
	}
	varies := func(arg *ir.Value) bool { return !l.invariant(arg, depth-1) }
	return depth > 0 && v.Op.Pure() && !slices.ContainsFunc(v.Args, varies)
}

// EndsWithin reports whether the loop surely ends before it has finished some number of rounds.
// It must have one way in and one way back.
func (l Loop) EndsWithin(rounds int) bool {
	return slices.ContainsFunc(l.Exits(), func(exit *ir.Block) bool {
		_, known := l.TripCount(exit, rounds-1)
		return known
	})
}

// TripCount returns how often the loop goes back to its header before it leaves by an exit, if constants decide that
// and it is at most the limit. Another exit may leave sooner. The loop must have one way in and one way back.
//
// It runs the loop's counters round by round, so it understands any arithmetic, such as `for (s = 64; s; s >>= 1)`.
func (l Loop) TripCount(exit *ir.Block, limit int) (rounds int, known bool) {
	if !l.InEveryRound(exit) {
		return 0, false
	}
	condition := exit.Terminator().Args[0]
	back := l.Header.PredIndex(l.Latch())
	counters := l.countersOf(condition, back)
	round := constants{}
	for _, phi := range counters {
		round[phi] = constants{}.of(phi.Args[1-back])
	}
	for ; rounds <= limit; rounds++ {
		outcome := round.of(condition)
		if !outcome.known || !l.Contains(exit.Succs[1-outcome.bits]) {
			return rounds, outcome.known
		}
		next := constants{}
		for _, phi := range counters {
			next[phi] = round.of(phi.Args[back])
		}
		round = next
	}
	return 0, false
}

// countersOf returns the header's phis from which arithmetic leads to v, in the same round or a later one.
// Back is the index of the latch among the header's predecessors.
func (l Loop) countersOf(v *ir.Value, back int) (counters []*ir.Value) {
	seen := map[*ir.Value]bool{}
	for work := []*ir.Value{v}; len(work) > 0; work = work[1:] {
		switch v := work[0]; {
		case seen[v] || !l.Defines(v):
		case v.Op == ir.Phi && v.Block == l.Header:
			counters = append(counters, v)
			work = append(work, v.Args[back])
		case v.Op.IsArithmetic():
			work = append(work, v.Args...)
		}
		seen[work[0]] = true
	}
	return counters
}

// constants holds what has been computed of one round's values.
type constants map[*ir.Value]maybeBits

func (c constants) of(v *ir.Value) maybeBits {
	result, seen := c[v]
	if !seen {
		result = evaluate(v, c.of)
		c[v] = result
	}
	return result
}
