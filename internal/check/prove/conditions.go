package prove

import (
	"math"
	"slices"

	"clinic/internal/ir"
)

// A relation is what a branch has established about a value: "it is less than other", say.
type relation struct {
	other              *ir.Value
	below, same, above bool // the outcomes that remain possible
	unsigned           bool
	from               *ir.Block // it holds in the blocks that this one dominates
}

// findRelations records what each branch says. Every edge of a branch must lead to a block of its own.
func (p *Prover) findRelations() {
	p.relations = make([][]relation, p.f.ValueCount())
	for _, b := range p.f.Blocks {
		if branch := b.Terminator(); branch.Op == ir.Branch {
			p.assume(branch.Args[0], true, b.Succs[0])
			p.assume(branch.Args[0], false, b.Succs[1])
		}
	}
}

func (p *Prover) assume(condition *ir.Value, holds bool, from *ir.Block) {
	switch op := condition.Op; {
	case op == ir.And && holds, op == ir.Or && !holds:
		p.assume(condition.Args[0], holds, from)
		p.assume(condition.Args[1], holds, from)
	case op == ir.Xor && condition.Args[1].IsConst(1):
		p.assume(condition.Args[0], !holds, from)
	case op == ir.Phi:
		p.assumeWay(condition, holds, from)
	case ir.Eq <= op && op <= ir.ULe && condition.Args[0].Type != ir.I1:
		r := relation{
			below:    (op != ir.Eq) == holds,
			same:     (op == ir.Eq || op == ir.SLe || op == ir.ULe) == holds,
			above:    (op == ir.Ne) == holds,
			unsigned: op == ir.ULt || op == ir.ULe,
			from:     from,
		}
		for i, v := range condition.Args {
			r.other = condition.Args[1-i]
			p.relate(v, r)
			r.below, r.above = r.above, r.below
		}
	}
}

// assumeWay handles && and ||: where only one way into a phi can give the outcome, all that is known on that way holds.
func (p *Prover) assumeWay(phi *ir.Value, holds bool, from *ir.Block) {
	possible := func(arg *ir.Value) bool { return arg.Op != ir.Const || arg.IsConst(1) == holds }
	way := slices.IndexFunc(phi.Args, possible)
	if way < 0 || slices.ContainsFunc(phi.Args[way+1:], possible) || p.cfg.IsBackEdge(phi.Block.Preds[way], phi.Block) {
		return
	}
	if loop := p.cfg.LoopOf(phi.Block); loop != nil && loop.Irreducible {
		return
	}
	p.assume(phi.Args[way], holds, from)
	for b := phi.Block.Preds[way]; b != p.cfg.Dominator(phi.Block); b = p.cfg.Dominator(b) {
		if before := b.Preds[0]; len(b.Preds) == 1 && len(before.Succs) == 2 {
			p.assume(before.Terminator().Args[0], b == before.Succs[0], from)
		}
	}
}

// maxRelations bounds the work for a value that very many branches test.
const maxRelations = 64

func (p *Prover) relate(v *ir.Value, r relation) {
	if v.Op != ir.Const && len(p.relations[v.ID]) < maxRelations {
		p.relations[v.ID] = append(p.relations[v.ID], r)
	}
}

// narrow keeps the numbers of x that stand in the relation to some number of other.
func (r *relation) narrow(t ir.Type, x, other interval) interval {
	if other.empty() {
		return never
	}
	strict := int64(1)
	if r.same {
		strict = 0
	}
	switch {
	case !r.below && !r.above:
		return x.intersect(other)
	case r.below && r.above:
		return x.without(other)
	case r.unsigned && r.below && other.lo >= 0:
		return x.intersect(interval{hi: other.hi - strict})
	case r.unsigned && (r.below || x.lo < 0 || other.lo < 0):
		return x
	case r.below && other.hi > math.MinInt64:
		return x.intersect(interval{lo: anyOf(t).lo, hi: other.hi - strict})
	case r.above && other.lo < math.MaxInt64:
		return x.intersect(interval{lo: other.lo + strict, hi: anyOf(t).hi})
	}
	return x
}

// without trims a single number from either end of r.
func (r interval) without(other interval) interval {
	switch {
	case other.lo != other.hi:
	case r.lo == other.lo && r.hi == other.hi:
		return never
	case r.lo == other.lo:
		r.lo++
	case r.hi == other.lo:
		r.hi--
	}
	return r.aligned(r.zeros)
}

// leastDifference returns the least that x - y can be in a block, as far as branches tell.
// It is how `if (id >= step) a[id - step]` is proved. Both values are non-negative.
func (p *Prover) leastDifference(x, y *ir.Value, in *ir.Block) int64 {
	least := int64(math.MinInt64)
	for _, r := range p.relations[x.ID] {
		if r.other == y && !r.below && p.cfg.Dominates(r.from, in) {
			if !r.same {
				return 1
			}
			least = 0
		}
	}
	return least
}
