package check

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// packing is what carries the bits of a read to a compare-exchange, as when that takes the two halves of a float2.
var packing = []ir.Op{ir.Phi, ir.Bitcast, ir.Recall, ir.ZExt, ir.Trunc, ir.Shl, ir.LShr, ir.And, ir.Or}

// inPlaceOfAtomics returns the plain accesses that count as atomic. OpenCL C 1.2 has no atomic load or store, so programs
// start a compare-exchange from an ordinary read, spin on a volatile one, and signal by a volatile write after a fence.
func inPlaceOfAtomics(f *ir.Function, accesses []*access, awaited map[*ir.Value]bool) map[*ir.Value]bool {
	cfg, lenient, seen := ir.NewCFG(f), map[*ir.Value]bool{}, map[*ir.Value]bool{}
	var expected func(v *ir.Value)
	expected = func(v *ir.Value) {
		if lenient[v] = v.Op == ir.Read; slices.Contains(packing, v.Op) && !seen[v] {
			seen[v] = true
			for _, arg := range v.Args {
				expected(arg)
			}
		}
	}
	for _, a := range accesses {
		if a.Op == ir.Update && a.Aux.(ir.Atomicity).Kind == ir.AtomicCompareExchange {
			expected(a.Args[4])
		}
	}
	var signals []*access
	signalled := map[*ir.Value]bool{} // objects
	for _, a := range accesses {
		if a.Op == ir.Write && a.extent.Volatile && followsFence(cfg, a.Value, awaited[a.object()]) {
			signals = append(signals, a)
		} else if a.Op != ir.Update {
			continue
		}
		signalled[a.object()] = true
	}
	watched := map[*ir.Value]bool{} // objects that somebody may wait on, unlike a counter
	for _, a := range accesses {
		if a.Op == ir.Read && a.extent.Volatile && (endsLoop(cfg, a.Value) || signalled[a.object()] && polls(cfg, a)) {
			lenient[a.Value] = true
		}
		watched[a.object()] = watched[a.object()] || lenient[a.Value] ||
			len(signals) > 0 && a.Op == ir.Update && isRepeatable(a) && steers(a.Value, f.Blocks)
	}
	for _, a := range signals {
		lenient[a.Value] = watched[a.object()]
	}
	return lenient
}

// awaitedObjects returns the global objects on which a work-item spins, trying the same thing until another acts.
// Such a kernel synchronises its groups, and may have nothing but its barriers for fences.
func awaitedObjects(f *ir.Function, accesses []*access) map[*ir.Value]bool {
	cfg, awaited := ir.NewCFG(f), map[*ir.Value]bool{}
	for _, a := range accesses {
		if loop := cfg.LoopOf(a.Block); loop != nil && isRepeatable(a) && hasSteadyOperands(loop, a.Value) && polls(cfg, a) {
			awaited[a.object()] = true
		}
	}
	return awaited
}

func hasSteadyOperands(loop *ir.Loop, of *ir.Value) bool {
	changing := map[*ir.Value]bool{}
	followsChange := func(v *ir.Value) bool {
		return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return changing[arg.Unmarked()] })
	}
	for _, b := range loop.Blocks {
		for _, v := range b.Values {
			changing[v] = v.Op == ir.Phi || v.Op.IsAccess() || followsChange(v)
		}
	}
	return !followsChange(of)
}

// isRepeatable reports whether an access sees what others write, and changes nothing when it is made again.
func isRepeatable(a *access) bool {
	if a.Op != ir.Update {
		return a.Op == ir.Read && a.extent.Volatile
	}
	kind := a.Aux.(ir.Atomicity).Kind
	return kind != ir.AtomicAdd && kind != ir.AtomicSub && kind != ir.AtomicXor || a.Args[3].IsConst(0)
}

// polls reports whether an access to global memory steers a loop, in which it may come again with nothing done in between.
func polls(cfg *ir.CFG, a *access) bool {
	loop := cfg.LoopOf(a.Block)
	if loop == nil || a.extent.Space == ir.Local || !steers(a.Value, loop.Blocks) {
		return false
	}
	visits := 0
	for v := range a.Onwards(func(v *ir.Value) bool { return isBarrier(v) || v.Op == ir.Fence || isOwnWrite(v) }) {
		if v == a.Value {
			visits++
		}
	}
	return visits > 1
}

// isOwnWrite leaves out the writes to shadows, which earlier checks have added.
func isOwnWrite(v *ir.Value) bool { return v.Op == ir.Write && v.Args[0].Op != ir.Info }

// isGlobalBarrier reports whether v is a barrier that may fence global memory.
func isGlobalBarrier(v *ir.Value) bool {
	if !isBarrier(v) {
		return false
	}
	flags, known := analysis.Constant(v.Args[0])
	return !known || flags&ir.FenceGlobal != 0
}

func endsLoop(cfg *ir.CFG, read *ir.Value) bool {
	loop := cfg.LoopOf(read.Block)
	return loop != nil && slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
		leaves := slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !cfg.Contains(loop, succ) })
		return leaves && steers(read, []*ir.Block{b})
	})
}

// steers reports whether a value helps to decide the branch of one of some blocks.
func steers(v *ir.Value, blocks []*ir.Block) bool {
	return slices.ContainsFunc(blocks, func(b *ir.Block) bool { return dependsOn(b.Terminator(), v, 6) })
}

func dependsOn(v, source *ir.Value, depth int) bool {
	return v == source || depth > 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return dependsOn(arg.Unmarked(), source, depth-1) })
}

// followsFence reports whether every path to a write has a fence, and no other write since.
func followsFence(cfg *ir.CFG, write *ir.Value, barrierWillDo bool) bool {
	before := write.Block.Values[:slices.Index(write.Block.Values, write)]
	for b := write.Block; ; before = b.Values {
		for _, v := range slices.Backward(before) {
			if fences := v.Op == ir.Fence || barrierWillDo && isGlobalBarrier(v); fences || isOwnWrite(v) {
				return fences
			}
		}
		if b = cfg.Dominator(b); b == nil {
			return false
		}
	}
}
