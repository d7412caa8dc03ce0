package prove

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// A variance says what may differ between work-items that have the same local id, in any groups of any launches of
// a range. It has all that depends, through data or control, on a group's number, on the contents of memory, or on
// a parameter that has more than one value.
type variance struct {
	*launchAnalysis
	varying *analysis.Dependents
}

func (a *launchAnalysis) findVariance() *variance {
	r := &variance{a, analysis.NewDependents(a.f, analysis.Control)}
	r.varying.CFG = a.cfg
	r.varying.StopAt = r.isFixed
	r.varying.Spread(func(v *ir.Value) bool { return !r.isFixed(v) && r.variesItself(v) })
	return r
}

// isFixed reports whether v cannot vary, because it never runs or is an integer with only one possible value.
// An integer that no question depends on has an empty interval, and so counts as fixed too.
func (r *variance) isFixed(v *ir.Value) bool {
	known := r.intervals[v.ID]
	return isInteger(v.Type) && known.lo >= known.hi || v.Op == ir.Branch && !r.reached[v.Block.ID]
}

// variesItself reports whether v may vary even if its arguments do not.
func (r *variance) variesItself(v *ir.Value) bool {
	switch {
	case v.Op == ir.Branch:
		return false
	case !isInteger(v.Type): // the prover follows only integers
		return true
	case v.Op == ir.Phi:
		return r.varying.Controls(v.Block)
	case v.Op.IsGridQuery():
		return v.Op != ir.LocalID
	case !r.f.Repeatable(v):
		return true
	case v.Op == ir.Read:
		_, isParameter := r.readIndex[v]
		return isParameter
	case v.Op == ir.Info && ir.Field(v.Int) == ir.FieldSize:
		return !r.fixedSizes
	}
	return isAddress(v)
}
