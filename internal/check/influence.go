package check

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// An influence is all that a bug's wrong values can reach in the kernel, through operands, branches and memory.
type influence struct {
	f       *ir.Function
	values  map[*ir.Value]bool
	blocks  map[*ir.Block]bool // that run or not because of them
	objects map[*ir.Object]bool
	// astray has the values among them that come by a wrong path or from a wrong place.
	astray map[*ir.Value]bool
	// guessed says that the bug is a branch which may go either way.
	guessed bool
}

func samePlace(a, b *ir.Pos) bool {
	return a != nil && b != nil && a.File == b.File && a.Line == b.Line
}

// places returns the lines that a tally is about.
func (t *tally) places() []*ir.Pos {
	if t.kind == finding.DataRace {
		return []*ir.Pos{t.first.race[0].site.pos, t.first.race[1].site.pos}
	}
	return []*ir.Pos{t.first.pos}
}

func (t *tally) isAt(v *ir.Value) bool {
	return slices.ContainsFunc(t.places(), func(pos *ir.Pos) bool { return samePlace(pos, v.Pos) })
}

// spoils reports whether v gives a wrong value, or takes a wrong branch, because of the tally's bug.
func (t *tally) spoils(f *ir.Function, v *ir.Value) bool {
	if !t.isAt(v) {
		return false
	}
	reads := v.Op == ir.Read || v.Op == ir.Update
	switch t.kind {
	case finding.DivisionByZero:
		return ir.SDiv <= v.Op && v.Op <= ir.URem
	case finding.Uninitialized:
		return v.Pos == t.first.pos && (v.Op == ir.Branch && t.first.Text == branchUse || (v.Op == ir.Touch || v.Op.IsAccess()) && t.first.Text == addressUse)
	}
	return reads && (v.Args[0].Op != ir.Const || int(t.object) >= len(f.Objects) || f.StaticObject(v.Args[0]).MayAlias(f.Objects[t.object]) &&
		(t.kind == finding.DataRace || v.Args[0].Int == uint64(t.object)))
}

func newInfluence(f *ir.Function) *influence {
	return &influence{f: f, values: map[*ir.Value]bool{}, blocks: map[*ir.Block]bool{}, objects: map[*ir.Object]bool{}}
}

func influenceOf(f *ir.Function, cause *tally) *influence {
	in := newInfluence(f)
	in.guessed = cause.kind == finding.Uninitialized
	in.spread(func(v *ir.Value) bool { return cause.spoils(f, v) })
	in.astray = dependents(f, func(v *ir.Value) bool { return v.Op == ir.Phi && in.joins(v) || v.Op == ir.Read && in.any(v.Args[1]) })
	return in
}

func (in *influence) spread(spoilt func(*ir.Value) bool) {
	f, cfg := in.f, ir.NewCFG(in.f)
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			if in.values[v] || !spoilt(v) && !in.reaches(v) {
				continue
			}
			in.values[v], changed = true, true
			switch {
			case v.Op == ir.Branch && !in.blocks[v.Block]: // or an outer one has marked all that it controls
				for _, b := range cfg.Controlled(v.Block) {
					in.blocks[b] = true
				}
			case v.Op == ir.Write || v.Op == ir.Update:
				targets, _ := f.Targets(v.Args[0])
				for _, o := range targets {
					in.objects[o] = true
				}
			}
		}
	}
}

// dependents returns the values that pass a test, and all that are computed from those.
func dependents(f *ir.Function, test func(*ir.Value) bool) map[*ir.Value]bool {
	found := map[*ir.Value]bool{}
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			if !found[v] && (test(v) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return found[arg] })) {
				found[v], changed = true, true
			}
		}
	}
	return found
}

func (in *influence) any(values ...*ir.Value) bool {
	return slices.ContainsFunc(values, func(v *ir.Value) bool { return in.values[v] })
}

func (in *influence) joins(phi *ir.Value) bool {
	return slices.ContainsFunc(phi.Block.Preds, func(pred *ir.Block) bool { return in.blocks[pred] })
}

func (in *influence) reaches(v *ir.Value) bool {
	switch v.Op {
	case ir.Phi:
		if in.joins(v) {
			return true
		}
	case ir.Write:
		return in.blocks[v.Block] || in.any(v.Args...)
	case ir.Read, ir.Update:
		if targets, _ := in.f.Targets(v.Args[0]); slices.ContainsFunc(targets, func(o *ir.Object) bool { return in.objects[o] }) {
			return true
		}
	}
	return in.any(v.Args...)
}

// explains reports whether the wrong values may be all that is wrong at another tally's site.
func (in *influence) explains(effect *tally) bool {
	for v := range in.f.Values {
		if !effect.isAt(v) {
			continue
		}
		var explained bool
		switch effect.kind {
		case finding.BarrierDivergence, finding.AsyncCopy:
			explained = isBarrier(v) && in.blocks[v.Block]
		case finding.DivisionByZero:
			explained = ir.SDiv <= v.Op && v.Op <= ir.URem && in.any(v.Args[1])
		case finding.Overflow, finding.NaN:
			explained = v.Pos == effect.first.pos && in.any(v.Args...)
		case finding.Uninitialized: // only a wrong path or place leaves something unwritten, or reads that
			explained = v.Pos == effect.first.pos && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return in.astray[arg] })
		default:
			explained = v.Op == ir.Touch && (in.values[v] || in.guessed && in.blocks[v.Block]) &&
				(v.Args[0].Op != ir.Const || effect.kind == finding.DataRace || v.Args[0].Int == uint64(effect.object))
		}
		if explained {
			return true
		}
	}
	return false
}
