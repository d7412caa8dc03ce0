package prove

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A kernel seldom tests an id itself. After "int i = get_global_id(0)" it tests i, which is a copy of the id with
// another width. This file carries what branches establish about such copies over to the id.

// idTerm returns an id, with the bounds that the branches before a block give it or a copy of it.
func (a *launchAnalysis) idTerm(which id, in *ir.Block) term {
	r := a.gridValue(which.op, which.dimension)
	if which.op == ir.GlobalID {
		r = a.withinRange(r, which.dimension, in)
	}
	for _, copied := range a.idCopies[which] {
		if a.cfg.Dominates(copied.Block, in) && a.equalsID(copied, which) {
			r = r.intersect(a.at(copied, in, 0))
		}
	}
	return term{id: which, factor: 1, lo: r.lo, hi: r.hi}
}

// idForm is idTerm as a form. If the branches show that a bit of the id is clear, it has one term for the bits above
// that one and one for those below.
func (a *launchAnalysis) idForm(which id, in *ir.Block) form {
	t := a.idTerm(which, in)
	for _, copied := range a.idCopies[which] {
		if bit := a.clearBit(copied, in); bit > 0 && a.equalsID(copied, which) {
			above, below := t.parts(2 * bit)
			above.factor = 2 * bit
			below.hi = min(below.hi, bit-1)
			return form{terms: []term{above, below}}
		}
	}
	return form{terms: []term{t}}
}

// equalsID reports whether the conversions that lead from an id to a copy change none of its values in this launch.
func (a *launchAnalysis) equalsID(copied *ir.Value, which id) bool {
	whole := a.gridValue(which.op, which.dimension)
	return whole.lo >= 0 && whole.hi <= narrowest(copied)
}

// narrowest returns the greatest number that passes unchanged through the conversions which lead to v.
func narrowest(v *ir.Value) int64 {
	if len(v.Args) == 0 {
		return anyOf(v.Type).hi
	}
	return min(anyOf(v.Type).hi, narrowest(v.Args[0]))
}

func (p *Prover) findIDCopies() {
	p.idCopies = map[id][]*ir.Value{}
	for _, b := range p.f.Blocks {
		for _, v := range p.relevant[b.ID] {
			source := v
			for analysis.Resizes(source) && source.Type != ir.I1 {
				source = source.Args[0]
			}
			if source.Op.IsID() && len(p.relations[v.ID]) > 0 {
				which := id{op: source.Op, dimension: source.Int}
				p.idCopies[which] = append(p.idCopies[which], v)
			}
		}
	}
}

// wholeIDs are all ids that are neither quotients nor remainders.
var wholeIDs = func() (ids [9]id) {
	for i := range ids {
		ids[i] = id{op: [...]ir.Op{ir.GlobalID, ir.LocalID, ir.GroupID}[i%3], dimension: uint64(i / 3)}
	}
	return ids
}()

// idBounds has the bounds of each of the wholeIDs.
type idBounds [len(wholeIDs)]struct{ lo, hi int64 }

// idBoundsIn returns the bounds that the ids have in a block.
func (a *launchAnalysis) idBoundsIn(in *ir.Block) idBounds {
	if a.boundsBlock != in {
		a.boundsBlock = in
		for i, which := range wholeIDs {
			t := a.idTerm(which, in)
			a.bounds[i].lo = t.lo
			a.bounds[i].hi = t.hi
		}
	}
	return a.bounds
}

func (b idBounds) union(other idBounds) idBounds {
	for i, theirs := range other {
		b[i].lo = min(b[i].lo, theirs.lo)
		b[i].hi = max(b[i].hi, theirs.hi)
	}
	return b
}
