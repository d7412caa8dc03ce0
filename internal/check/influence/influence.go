// Package influence says which results of a kernel may depend on some of its values. When a kernel gives other
// results on another device, that tells which differences a bug, or the order of atomic operations, can explain.
// All functions take a kernel in object form.
package influence

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A Reach is all that some values of a kernel may influence.
type Reach struct {
	Params map[int]bool // whose memory they may change
	// Waits says that they decide a branch in a loop, and Prints that they may change what is printed.
	Waits, Prints bool
}

// ReachOfLine follows what a line computes.
func ReachOfLine(f *ir.Function, place finding.Frame) Reach {
	return reachOf(f, func(v *ir.Value) bool {
		return v.Pos != nil && v.Pos.File == place.File && v.Pos.Line == place.Line
	})
}

// ReachOfOrder follows what depends on the order in which work-items come to their atomic operations. That is
// each result, and what is left in memory unless all the operations on it commute.
func ReachOfOrder(f *ir.Function) Reach {
	isUpdate := func(v *ir.Value) bool { return v.Op == ir.Update }
	// In a kernel that synchronises, a volatile read may stand for an atomic one.
	synchronises := f.Has(ir.Update) || f.Has(ir.Fence)
	kinds := map[*ir.Object]ir.AtomicKind{} // of the first operation on each object
	return reachOf(f, func(v *ir.Value) bool {
		if synchronises && v.Op == ir.Read && v.Int == ir.Volatile || slices.ContainsFunc(v.Args, isUpdate) {
			return true
		}
		if !isUpdate(v) {
			return false
		}
		kind := v.Aux.(ir.Atomicity).Kind
		switch kind {
		case ir.AtomicLoad:
			return false
		case ir.AtomicStore, ir.AtomicExchange, ir.AtomicCompareExchange, ir.AtomicFAdd:
			return true
		case ir.AtomicSub:
			kind = ir.AtomicAdd
		}
		targets, _ := f.Targets(v.Args[0])
		return slices.ContainsFunc(targets, func(o *ir.Object) bool {
			if _, seen := kinds[o]; !seen {
				kinds[o] = kind
			}
			return kinds[o] != kind
		})
	})
}

// ReachOfAddresses follows the addresses of local and private memory that are stored in a buffer as numbers.
// Comparing or subtracting two addresses gives the same on every device, so the result is no address.
func ReachOfAddresses(f *ir.Function) Reach {
	addresses := map[*ir.Value]bool{}
	for v := range f.Values {
		if v.Op == ir.Info && ir.Field(v.Int) == ir.FieldAddress {
			o := f.StaticObject(v.Args[0])
			addresses[v] = o != nil && !check.IsBuffer(f, o)
		} else if v.Op.Pure() && v.Type != ir.I1 && (v.Op != ir.Sub || !addresses[v.Args[1]]) {
			addresses[v] = slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return addresses[arg] })
		}
	}
	return reachOf(f, func(v *ir.Value) bool {
		if v.Op != ir.Write || !addresses[v.Args[3]] {
			return false
		}
		o := f.StaticObject(v.Args[0])
		return o != nil && o.IsBuffer()
	})
}

func reachOf(f *ir.Function, isSource func(*ir.Value) bool) Reach {
	cfg := ir.NewCFG(f)
	reached := analysis.NewDependents(f, analysis.Control|analysis.Memory)
	reached.CFG = cfg
	reached.Spread(func(v *ir.Value) bool {
		return isSource(v) || (v.Op == ir.Update || v.Op == ir.Notify) && reached.Controls(v.Block)
	})
	reach := Reach{Params: map[int]bool{}}
	for _, o := range f.Objects {
		if o.IsBuffer() && reached.HasObject(o) {
			reach.Params[o.Param.Index] = true
		}
	}
	for v := range f.Values {
		if reached.Has(v) {
			reach.Waits = reach.Waits || v.Op == ir.Branch && cfg.LoopOf(v.Block) != nil
			reach.Prints = reach.Prints || builtins.PrintfTopic.Matches(v)
		}
	}
	return reach
}
