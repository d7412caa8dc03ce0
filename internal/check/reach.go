package check

import (
	"slices"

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

// ReachOfLine follows what a line of a kernel in object form computes.
func ReachOfLine(f *ir.Function, place finding.Frame) Reach {
	return reachOf(f, func(v *ir.Value) bool { return v.Pos != nil && v.Pos.File == place.File && v.Pos.Line == place.Line })
}

// ReachOfOrder follows what depends on the order in which work-items come to their atomic operations. That is
// each result, and what is left in memory unless all the operations on it commute.
func ReachOfOrder(f *ir.Function) Reach {
	kinds := map[*ir.Object]ir.AtomicKind{}
	signals := f.Has(ir.Update) || f.Has(ir.Fence) // and then a volatile read may stand for an atomic one
	return reachOf(f, func(v *ir.Value) bool {
		if signals && v.Op == ir.Read && v.Int == ir.Volatile || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op == ir.Update }) {
			return true
		}
		if v.Op != ir.Update {
			return false
		}
		kind := v.Aux.(ir.Atomicity).Kind
		switch kind {
		case ir.AtomicLoad:
			return false
		case ir.AtomicStore, ir.AtomicExchange, ir.AtomicCompareExchange:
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

// ReachOfAddresses follows the addresses of local and private memory that are stored as numbers. Comparing or subtracting two is harmless.
func ReachOfAddresses(f *ir.Function) Reach {
	addresses := map[*ir.Value]bool{}
	for v := range f.Values {
		if v.Op == ir.Info && ir.Field(v.Int) == ir.FieldAddress {
			o := f.StaticObject(v.Args[0])
			addresses[v] = o != nil && !o.IsBuffer() && o != f.Objects[0]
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

func reachOf(f *ir.Function, source func(*ir.Value) bool) Reach {
	in, cfg, reach := newInfluence(f), ir.NewCFG(f), Reach{Params: map[int]bool{}}
	in.spread(func(v *ir.Value) bool {
		return source(v) || (v.Op == ir.Update || v.Op == ir.Notify) && in.blocks[v.Block]
	})
	for o := range in.objects {
		if o.IsBuffer() {
			reach.Params[o.Param.Index] = true
		}
	}
	for v := range in.values {
		reach.Waits = reach.Waits || v.Op == ir.Branch && cfg.LoopOf(v.Block) != nil
		reach.Prints = reach.Prints || notifies(builtins.PrintfTopic.Topic)(v)
	}
	return reach
}
