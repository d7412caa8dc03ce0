package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// Reuse removes the reads whose values are at hand, such as the second a[i] in "a[i] < b[j] ? a[i] : b[j]".
//
// It goes through the blocks in order with a list of the available accesses: the plain ones that every way to this
// point has made, and that nothing has clobbered since. A read of the same place as one of them takes its value.
// Nothing is available at the top of a loop, because the loop's end has not been seen yet.
type Reuse struct {
	MemoryRules
	// AcrossJoins keeps an access available where ways join that all have made it.
	AcrossJoins bool
	// OutOfLoops keeps an access available after its loop. Without it, none enters or leaves a loop.
	OutOfLoops bool
	// When more than Capacity accesses are available, only the latest Kept stay. That keeps the pass linear.
	Capacity, Kept int
}

// ReuseReads is Reuse for the JIT: LLVM reuses neither gathers nor masked loads. It keeps the results of every kernel.
// No value leaves its loop, after which it would differ between lanes that left in different rounds.
func ReuseReads(f *ir.Function) {
	const capacity = 33
	rules := exactRules(f, func(o *ir.Object) bool { return o.Shadow == nil && o.Space != ir.Private })
	Reuse{MemoryRules: rules, AcrossJoins: true, Capacity: capacity, Kept: capacity}.Run(f)
}

// Run leaves the reads that it has replaced as dead code, for [Simplify].
func (r Reuse) Run(f *ir.Function) {
	cfg := f.Sort()
	var replaced ir.Replacements
	atEnd := make([][]*ir.Value, f.BlockCount())
	for _, b := range cfg.Order {
		available := r.availableOnEntry(cfg, b, atEnd)
		for _, v := range b.Values {
			replaced.ApplyTo(v)
			if mayClobber(v) {
				available = slices.DeleteFunc(available, func(access *ir.Value) bool { return r.Clobbers(v, access) })
			}
			if v.Op != ir.Read && v.Op != ir.Write || !r.Plain(v) {
				continue
			}
			if value := valueAtHand(available, v); value != nil {
				replaced.Set(v, value)
				continue
			}
			available = append(available, v)
			if len(available) > r.Capacity {
				available = available[len(available)-r.Kept:]
			}
		}
		atEnd[b.ID] = available
	}
	replaced.Apply(f)
}

// availableOnEntry returns the accesses that are available at the ends of all of a block's predecessors.
func (r Reuse) availableOnEntry(cfg *ir.CFG, b *ir.Block, atEnd [][]*ir.Value) []*ir.Value {
	if len(b.Preds) == 0 || len(b.Preds) > 1 && !r.AcrossJoins {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(atEnd[b.Preds[0].ID]), func(access *ir.Value) bool {
		lacks := func(pred *ir.Block) bool { return !slices.Contains(atEnd[pred.ID], access) }
		return !r.OutOfLoops && cfg.LoopOf(access.Block) != cfg.LoopOf(b) || slices.ContainsFunc(b.Preds[1:], lacks)
	})
}

// valueAtHand returns the value of v, if it is a Read and one of the available accesses gives that. Otherwise nil.
func valueAtHand(available []*ir.Value, v *ir.Value) *ir.Value {
	if v.Op != ir.Read {
		return nil
	}
	for _, access := range slices.Backward(available) {
		switch {
		case !slices.Equal(access.Args[:3], v.Args) || access.AccessType() != v.Type:
		case access.Op == ir.Read:
			return access
		case v.Args[2].IsConst(1): // a read whose condition fails gives zero
			return access.Args[3]
		}
	}
	return nil
}
