package opt

import (
	"math/big"

	"clinic/internal/compiler/ir"
)

// A pointer may outlive its variable, as when a function returns the address of its own array. This file finds the
// accesses that may come after the End of a variable and before its next Begin. Lift leaves such a variable in memory,
// and Resolve makes the access lie outside it, so that the check of bounds reports it.

// lifetimes says which objects may have ended at each Access of a function in pointer form.
type lifetimes struct {
	bits map[*ir.Object]int // numbers the objects that have an End
	// ended has a bit for each of those objects. Accesses at which none may have ended are left out.
	ended map[*ir.Value]*big.Int
}

// findLifetimes does the usual forward analysis of data flow. A set is never changed once it is made.
func findLifetimes(f *ir.Function) *lifetimes {
	l := &lifetimes{bits: map[*ir.Object]int{}, ended: map[*ir.Value]*big.Int{}}
	for v := range f.Values {
		if v.Op == ir.End && !l.canEnd(v.Aux.(*ir.Object)) {
			l.bits[v.Aux.(*ir.Object)] = len(l.bits)
		}
	}
	atExit := make([]big.Int, f.BlockCount())
	for changed := len(l.bits) > 0; changed; {
		changed = false
		for _, b := range f.Blocks {
			ended := new(big.Int)
			for _, pred := range b.Preds {
				ended.Or(ended, &atExit[pred.ID])
			}
			ended = l.passThrough(b, ended)
			changed = changed || ended.Cmp(&atExit[b.ID]) != 0
			atExit[b.ID].Set(ended)
		}
	}
	return l
}

// passThrough takes the objects that may have ended at the start of a block, and returns those at its end.
func (l *lifetimes) passThrough(b *ir.Block, ended *big.Int) *big.Int {
	for _, v := range b.Values {
		switch o, _ := v.Aux.(*ir.Object); {
		case v.Op == ir.End:
			ended = new(big.Int).SetBit(ended, l.bits[o], 1)
		case v.Op == ir.Begin && l.canEnd(o):
			ended = new(big.Int).SetBit(ended, l.bits[o], 0)
		case v.Op == ir.Access && ended.Sign() != 0:
			l.ended[v] = ended
		}
	}
	return ended
}

func (l *lifetimes) canEnd(o *ir.Object) bool {
	_, found := l.bits[o]
	return found
}

func (l *lifetimes) mayHaveEnded(o *ir.Object, access *ir.Value) bool {
	ended := l.ended[access]
	return ended != nil && l.canEnd(o) && ended.Bit(l.bits[o]) == 1
}

// setEnded records, at a Begin or an End, whether the life of its object is over.
func (r *resolver) setEnded(v *ir.Value) {
	if o := v.Aux.(*ir.Object); r.lifetimes.canEnd(o) {
		r.ssa.Set(r.endedVariable(o), r.Block, r.Func.Bool(v.Op == ir.End))
	}
}

func (r *resolver) endedVariable(o *ir.Object) *ir.Variable {
	if r.hasEnded[o] == nil {
		r.hasEnded[o] = &ir.Variable{Type: ir.I1}
	}
	return r.hasEnded[o]
}

// confineToLifetime makes an Access lie outside its object if the life of that is over.
func (r *resolver) confineToLifetime(access *ir.Value, p *pointer) {
	if r.lifetimes.ended[access] == nil || p.extent.Space != ir.Private && p.extent.Space != ir.Generic {
		return
	}
	var targets []*ir.Object
	switch {
	case p.object.Op == ir.Const:
		targets = append(targets, r.Func.Objects[p.object.Int])
	case r.untracked.Has(access):
		targets = append(roots([]*ir.Value{access}), r.escaped...)
	default:
		targets = roots([]*ir.Value{access})
	}
	for _, o := range targets {
		if r.lifetimes.mayHaveEnded(o, access) {
			dangles := r.All(r.ssa.Get(r.endedVariable(o), r.Block), r.Op(ir.Eq, p.object, r.Func.Object(o)))
			p.inside = r.All(p.inside, r.Not(dangles))
		}
	}
}
