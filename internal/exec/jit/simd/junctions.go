package simd

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// maxCopies is how many regions may have a copy of a block, not counting those that reach it through a back edge.
const maxCopies = 4

// addJunctions adds junctions, which are barriers that end a region but at which nobody waits, and returns them.
//
// Each region has a copy of all the code that it can reach. In "if (a) barrier(); if (b) barrier(); ...", every
// region reaches the kernel's end, so the code would grow with the square of the number of barriers. A junction
// goes wherever too many regions flow together. They all end there, and one new region has the code that follows.
func addJunctions(f *ir.Function) map[*ir.Value]bool {
	// Lanes that a junction parts meet only at the next barrier, which is too late for a wavefront in lockstep.
	if !f.Has(ir.Barrier) || f.NeedsLockstep() {
		return nil
	}
	cfg := f.Sort()
	allowed := loopsWithBarriers(cfg) // a junction would slow any other loop down
	junctions := map[*ir.Value]bool{}
	// For each block, this has the regions that may be running at its end, by the IDs of the blocks where they start.
	regions := make([][]int, f.BlockCount())
	for _, b := range cfg.Order {
		var reaching []int
		for _, pred := range b.Preds {
			reaching = append(reaching, regions[pred.ID]...)
		}
		slices.Sort(reaching)
		reaching = slices.Compact(reaching)
		first := b.Values[len(b.Phis())]
		if len(reaching) > maxCopies && allowed[cfg.LoopOf(b)] && first.Op != ir.Barrier {
			f.Before(first, func(b *ir.Builder) { junctions[b.Emit(ir.Barrier, ir.Void, b.Const(ir.I32, 0))] = true })
		}
		regions[b.ID] = reaching
		if len(b.Preds) == 0 || hasBarrier(b) {
			regions[b.ID] = []int{b.ID}
		}
	}
	return junctions
}

// loopsWithBarriers returns the loops that contain a barrier, and nil, which stands for the code outside all loops.
func loopsWithBarriers(cfg *ir.CFG) map[*ir.Loop]bool {
	loops := map[*ir.Loop]bool{nil: true}
	for _, b := range cfg.Order {
		if hasBarrier(b) {
			for loop := cfg.LoopOf(b); !loops[loop]; loop = loop.Parent {
				loops[loop] = true
			}
		}
	}
	return loops
}

func hasBarrier(b *ir.Block) bool {
	return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Barrier })
}
