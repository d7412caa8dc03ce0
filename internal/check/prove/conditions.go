package prove

import (
	"iter"
	"math"
	"slices"
	"sort"

	"clinic/internal/compiler/ir"
)

// A relation is what a branch has established about a value. Inside "if (i < n)", i has a relation to n in which
// only below is possible, and n has one to i in which only above is.
type relation struct {
	other              *ir.Value
	below, same, above bool // the outcomes that remain possible
	unsigned           bool
	from               *ir.Block // it holds in the blocks that this one dominates

	// outer is the next relation of the same value that holds wherever this one does, and depth is how many follow so.
	outer *relation
	depth int
	// around is like outer, but leaves none out; see maxRelations.
	around *relation
}

// findRelations records what each branch says. Every edge of a branch must lead to a block of its own.
func (p *Prover) findRelations() {
	p.relations = make([][]relation, p.f.ValueCount())
	for _, b := range p.f.Blocks {
		if branch := b.Terminator(); branch.Op == ir.Branch {
			for i, succ := range b.Succs {
				(&edge{Prover: p, to: succ}).assume(branch.Args[0], i == 0)
			}
		}
	}
	for _, relations := range p.relations {
		p.nest(relations)
	}
}

// maxRelations bounds the work for a value that very many nested branches test. Only the outermost ones count then, and
// the innermost.
const maxRelations = 32

// nest sorts the relations of one value as a walk over the dominator tree meets them, and links them.
func (p *Prover) nest(relations []relation) {
	slices.SortStableFunc(relations, func(x, y relation) int { return p.cfg.Preorder(x.from) - p.cfg.Preorder(y.from) })
	for i := 1; i < len(relations); i++ {
		r := &relations[i]
		r.around = p.holdingIn(r.from, &relations[i-1])
		r.outer = r.around
		if r.outer != nil && r.outer.depth == maxRelations {
			r.outer = r.outer.outer
		}
		if r.outer != nil {
			r.depth = r.outer.depth + 1
		}
	}
}

// holdingIn returns the innermost of a relation and those around it that holds in a block, or nil.
func (p *Prover) holdingIn(in *ir.Block, r *relation) *relation {
	for r != nil && !p.cfg.Dominates(r.from, in) {
		r = r.around
	}
	return r
}

// innermostRelation returns the last relation of v that holds in a block, or nil.
func (p *Prover) innermostRelation(v *ir.Value, in *ir.Block) *relation {
	relations := p.relations[v.ID]
	isLater := func(i int) bool { return p.cfg.Preorder(relations[i].from) > p.cfg.Preorder(in) }
	after := sort.Search(len(relations), isLater)
	if after == 0 {
		return nil
	}
	return p.holdingIn(in, &relations[after-1])
}

// relationsIn yields the relations of v that hold in a block.
func (p *Prover) relationsIn(v *ir.Value, in *ir.Block) iter.Seq[*relation] {
	return func(yield func(*relation) bool) {
		for r := p.innermostRelation(v, in); r != nil && yield(r); {
			r = r.outer
		}
	}
}

// An edge gathers what holds on one side of a branch.
type edge struct {
	*Prover
	to      *ir.Block
	assumed []*ir.Value
}

// maxAssumed bounds the work for a condition that is built from very many others.
const maxAssumed = 128

// assume records the relations that follow if a condition is true, or if it is false.
func (e *edge) assume(condition *ir.Value, holds bool) {
	if len(e.assumed) == maxAssumed || slices.Contains(e.assumed, condition) {
		return
	}
	e.assumed = append(e.assumed, condition)
	switch op := condition.Op; {
	case op == ir.And && holds, op == ir.Or && !holds:
		e.assume(condition.Args[0], holds)
		e.assume(condition.Args[1], holds)
	case op == ir.Xor && condition.Args[1].IsConst(1):
		e.assume(condition.Args[0], !holds)
	case op == ir.Phi:
		e.assumeWay(condition, holds)
	case op.IsIntegerComparison() && condition.Args[0].Type != ir.I1:
		r := relation{
			below:    (op != ir.Eq) == holds,
			same:     (op == ir.Eq || op == ir.SLe || op == ir.ULe) == holds,
			above:    (op == ir.Ne) == holds,
			unsigned: op == ir.ULt || op == ir.ULe,
			from:     e.to,
		}
		for i, v := range condition.Args {
			r.other = condition.Args[1-i]
			e.relate(v, r)
			r.below, r.above = r.above, r.below
		}
	}
}

// assumeWay handles && and ||, which are phis with constant arguments. If only one way into the phi can give the
// outcome, then that way was taken, and the conditions of the branches along it hold too.
func (e *edge) assumeWay(phi *ir.Value, holds bool) {
	possible := func(arg *ir.Value) bool { return arg.Op != ir.Const || arg.IsConst(1) == holds }
	way := slices.IndexFunc(phi.Args, possible)
	if way < 0 || slices.ContainsFunc(phi.Args[way+1:], possible) {
		return
	}
	// What was tested in an earlier round of a loop says nothing of this round's values.
	loop := e.cfg.LoopOf(phi.Block)
	if e.cfg.IsBackEdge(phi.Block.Preds[way], phi.Block) || loop != nil && loop.Irreducible {
		return
	}
	e.assume(phi.Args[way], holds)
	for b := phi.Block.Preds[way]; b != e.cfg.Dominator(phi.Block); b = e.cfg.Dominator(b) {
		if before := b.Preds[0]; len(b.Preds) == 1 && len(before.Succs) == 2 {
			e.assume(before.Terminator().Args[0], b == before.Succs[0])
		}
	}
}

func (p *Prover) relate(v *ir.Value, r relation) {
	if v.Op != ir.Const {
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

// without removes other from r, if other is a single number at either end of r.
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
	for r := range p.relationsIn(x, in) {
		if r.other == y && !r.below {
			if !r.same {
				return 1
			}
			least = 0
		}
	}
	return least
}
