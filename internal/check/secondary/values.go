package secondary

import (
	"clinic/internal/check"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// wrongValues are the values that a bug makes wrong, and all that depends on them
// through operands, branches and memory.
type wrongValues struct {
	f     *ir.Function
	slice *analysis.Dependents
	// misdirected has the values among them that come by a wrong path or from a wrong place.
	misdirected *analysis.Dependents
	// arbitrary says that the bug is a branch on an uninitialised value, which may go either way.
	arbitrary bool
}

func wrongValuesOf(f *ir.Function, cause *check.Tally) *wrongValues {
	slice := analysis.DependentsOf(f, analysis.Control|analysis.Memory, func(v *ir.Value) bool {
		return goesWrong(f, v, cause)
	})
	return newWrongValues(f, slice, cause.Kind == finding.Uninitialized)
}

// valuesFromLocalMemory takes all local memory for wrong, as it may be when a group's barriers have failed.
func valuesFromLocalMemory(f *ir.Function) *wrongValues {
	slice := analysis.NewDependents(f, analysis.Control|analysis.Memory)
	for _, o := range f.Objects {
		if o.Space == ir.Local {
			slice.AddObject(o)
		}
	}
	slice.Spread(func(*ir.Value) bool { return false })
	return newWrongValues(f, slice, false)
}

func newWrongValues(f *ir.Function, slice *analysis.Dependents, arbitrary bool) *wrongValues {
	misdirected := analysis.DependentsOf(f, analysis.Data, func(v *ir.Value) bool {
		return v.Op == ir.Phi && slice.Chooses(v) || v.Op == ir.Read && slice.Has(v.Args[1])
	})
	return &wrongValues{f: f, slice: slice, misdirected: misdirected, arbitrary: arbitrary}
}

// isOnLineOf reports whether v stands on a line that a tally is about. A race is about two.
func isOnLineOf(v *ir.Value, t *check.Tally) bool {
	return check.SameLine(t.First.Pos, v.Pos) || check.SameLine(t.First.Other.Pos, v.Pos)
}

// goesWrong reports whether v itself gives a wrong value, or takes a wrong branch, because of a bug.
func goesWrong(f *ir.Function, v *ir.Value, bug *check.Tally) bool {
	switch {
	case !isOnLineOf(v, bug):
		return false
	case bug.Kind == finding.DivisionByZero:
		return v.Op.IsDivision()
	case bug.Kind == finding.Uninitialized:
		return uninit.IsDecidedBy(v, bug)
	case v.Op != ir.Read && v.Op != ir.Update:
		return false
	}
	// The bug is a race or a read outside an object, and v reads on its line. It remains to compare the objects.
	object := f.StaticObject(v.Args[0])
	switch {
	case object == nil || int(bug.Object) >= len(f.Objects):
		return true
	case bug.Kind == finding.DataRace:
		return object.MayAlias(f.Objects[bug.Object])
	}
	return object == f.Objects[bug.Object]
}

// explain reports whether the wrong values may be all that is wrong at the site of another tally.
func (w *wrongValues) explain(effect *check.Tally) bool {
	for v := range w.f.Values {
		if isOnLineOf(v, effect) && w.explainAt(v, effect) {
			return true
		}
	}
	return false
}

// explainAt reports whether v may be the instruction of the effect, and depends on the wrong values where it matters.
func (w *wrongValues) explainAt(v *ir.Value, effect *check.Tally) bool {
	if effect.BlamesOperands() {
		return v.Pos == effect.First.Pos && w.slice.HasAny(v.Args...)
	}
	switch effect.Kind {
	case finding.BarrierDivergence, finding.AsyncCopy:
		return check.IsBarrier(v) && w.slice.Controls(v.Block)
	case finding.DivisionByZero:
		return v.Op.IsDivision() && w.slice.Has(v.Args[1])
	case finding.Uninitialized: // only a wrong path or place leaves something unwritten, or reads that
		return v.Pos == effect.First.Pos && w.misdirected.HasAny(v.Args...)
	}
	// The remaining kinds are about an access.
	if v.Op != ir.Touch {
		return false
	}
	object := v.Args[0]
	mayBeItsObject := object.Op != ir.Const || effect.Kind == finding.DataRace || object.Int == uint64(effect.Object)
	return mayBeItsObject && (w.slice.Has(v) || w.arbitrary && w.slice.Controls(v.Block))
}
