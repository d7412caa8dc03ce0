package analysis

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// Varying returns the values that may differ between the work-items of a group. Its [Dependents.Controls] tells the
// blocks that they may not all run equally often. All else is uniform. The function must be in object form.
//
// Only the work-items that stay in the kernel are compared: a branch of which leaves holds sends some away for good,
// and does not divide the others.
//
// A plain read of shared memory at a uniform address counts as uniform, since the work-items could only get different
// values from it by a race. An atomic or volatile one does not.
func Varying(f *ir.Function, cfg *ir.CFG, leaves func(branch *ir.Value) bool) *Dependents {
	d := NewDependents(f, Control|Memory)
	d.CFG = cfg
	d.StopAt = func(v *ir.Value) bool {
		if v.Op == ir.Branch {
			return leaves(v)
		}
		return v.Op == ir.Read && !d.HasAny(v.Args...) && !mayReadPrivate(f, v)
	}
	d.Spread(func(v *ir.Value) bool {
		switch v.Op {
		case ir.LocalID, ir.GlobalID, ir.Shuffle, ir.Ballot, ir.Update:
			return true
		}
		return v.Op == ir.Read && v.Int&ir.Volatile != 0
	})
	return d
}

func mayReadPrivate(f *ir.Function, read *ir.Value) bool {
	targets, _ := f.Targets(read.Args[0])
	return slices.ContainsFunc(targets, func(o *ir.Object) bool { return o.Space == ir.Private })
}
