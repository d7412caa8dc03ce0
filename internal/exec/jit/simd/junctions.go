package simd

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// maxCopies is how many regions may have a copy of a block, but for those that come to it around a loop.
const maxCopies = 4

// addJunctions adds barriers that only end a region, and returns them. Each region has a copy of all that it can reach,
// so without them a row of conditional barriers would give code that grows with the square of their number.
func addJunctions(f *ir.Function) map[*ir.Value]bool {
	// Lanes that a junction parts meet only at the next barrier, which is too late for a wavefront in lockstep.
	if !f.Has(ir.Barrier) || f.NeedsLockstep() {
		return nil
	}
	cfg, junctions := f.Sort(), map[*ir.Value]bool{}
	isBarrier := func(v *ir.Value) bool { return v.Op == ir.Barrier }
	waits := map[*ir.Loop]bool{nil: true} // a junction would slow any other loop down
	for _, b := range cfg.Order {
		if slices.ContainsFunc(b.Values, isBarrier) {
			for loop := cfg.LoopOf(b); !waits[loop]; loop = loop.Parent {
				waits[loop] = true
			}
		}
	}
	starts := make([][]int, f.BlockCount()) // by block ID: those of the blocks in which the regions that leave it start
	for _, b := range cfg.Order {
		var reaching []int
		for _, pred := range b.Preds {
			reaching = append(reaching, starts[pred.ID]...)
		}
		slices.Sort(reaching)
		reaching = slices.Compact(reaching)
		if len(reaching) > maxCopies && waits[cfg.LoopOf(b)] && !isBarrier(b.Values[len(b.Phis())]) {
			f.Before(b.Values[len(b.Phis())], func(b *ir.Builder) { junctions[b.Emit(ir.Barrier, ir.Void, b.Const(ir.I32, 0))] = true })
		}
		if starts[b.ID] = reaching; len(b.Preds) == 0 || slices.ContainsFunc(b.Values, isBarrier) {
			starts[b.ID] = []int{b.ID}
		}
	}
	return junctions
}
