package check

import (
	"slices"

	"clinic/internal/ir"
)

// inPlaceOfAtomics returns the plain accesses that count as atomic. OpenCL C 1.2 has no atomic load or store, so programs
// start a compare-exchange from an ordinary read, spin on a volatile one, and signal by a volatile write after a fence.
func inPlaceOfAtomics(f *ir.Function, accesses []*access) map[*ir.Value]bool {
	cfg, lenient, seen := ir.NewCFG(f), map[*ir.Value]bool{}, map[*ir.Value]bool{}
	var expected func(v *ir.Value)
	expected = func(v *ir.Value) {
		if lenient[v] = v.Op == ir.Read; (v.Op == ir.Phi || v.Op == ir.Bitcast || v.Op == ir.Recall) && !seen[v] {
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
	watched := map[*ir.Value]bool{} // objects
	for _, a := range accesses {
		lenient[a.Value] = lenient[a.Value] || a.Op == ir.Read && a.extent.Volatile && endsLoop(cfg, a.Value)
		watched[a.object()] = watched[a.object()] || lenient[a.Value] || a.Op == ir.Update
	}
	for _, a := range accesses {
		if a.Op == ir.Write && a.extent.Volatile && watched[a.object()] {
			lenient[a.Value] = followsFence(cfg, a.Value)
		}
	}
	return lenient
}

func endsLoop(cfg *ir.CFG, read *ir.Value) bool {
	loop := cfg.LoopOf(read.Block)
	return loop != nil && slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
		leaves := slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !cfg.Contains(loop, succ) })
		return leaves && dependsOn(b.Terminator(), read, 6)
	})
}

func dependsOn(v, source *ir.Value, depth int) bool {
	return v == source || depth > 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return dependsOn(arg.Unmarked(), source, depth-1) })
}

// followsFence reports whether every path to a write has a fence, and no other write since.
func followsFence(cfg *ir.CFG, write *ir.Value) bool {
	before := write.Block.Values[:slices.Index(write.Block.Values, write)]
	for b := write.Block; ; before = b.Values {
		for _, v := range slices.Backward(before) {
			if v.Op == ir.Fence || v.Op == ir.Write {
				return v.Op == ir.Fence
			}
		}
		if b = cfg.Dominator(b); b == nil {
			return false
		}
	}
}
