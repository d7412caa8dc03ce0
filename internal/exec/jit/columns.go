package jit

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/jit/simd"
)

// bestDirection chooses the dimension of the group along which the lanes run. It returns rows, the usual layout,
// unless the second or third dimension needs less than half as many gathers and scatters. That is so in the many
// kernels that access m[get_global_id(0) * n + get_global_id(1)].
func bestDirection(f *ir.Function, rows simd.Layout, lanes uint64) simd.Layout {
	const minLength = 4  // of the dimension
	const maxSize = 1000 // of the kernel, which is planned once more for each dimension
	if max(rows.Local[1], rows.Local[2]) < minLength || f.Size() > maxSize || orderShows(f) {
		return rows
	}
	best := rows
	limit := gatherCost(f, rows) / 2
	for dimension := 1; dimension < len(rows.Local) && limit > 0; dimension++ {
		if rows.Local[dimension] < minLength {
			continue
		}
		columns := simd.NewColumnLayout(rows.Local, dimension, lanes)
		if cost := gatherCost(f, columns); cost < limit {
			best = columns
			limit = cost
		}
	}
	return best
}

// orderShows reports whether results or findings may depend on the order in which a group's work-items run.
// Another direction of the lanes would change that order.
func orderShows(f *ir.Function) bool {
	for o := range f.Accessed(ir.Read, ir.Write) {
		if o.Shadow != nil && o.Shadow.Field.ShowsOrder() {
			return true
		}
	}
	for v := range f.Values {
		if analysis.Communicates(v) || v.Op.IsAccess() && v.Int&ir.InOrder != 0 {
			return true
		}
	}
	return false
}

// gatherCost estimates how many reads and writes outside private memory a work-item makes whose lanes lie far apart.
func gatherCost(f *ir.Function, layout simd.Layout) (cost float64) {
	const iterations = 8 // assumed for every loop
	for _, region := range simd.NewPlan(f.Clone(), layout).Regions {
		for _, b := range region.Func.Blocks {
			weight := 1.0
			for loop := region.CFG.LoopOf(b); loop != nil; loop = loop.Parent {
				weight *= iterations
			}
			for v, r := range runsOf(region.Func, b) {
				if o := region.Func.StaticObject(r.object()); o != nil && o.Space == ir.Private {
					continue
				}
				shape := region.Shape(v.Args[1])
				if shape.Kind == simd.Varying || cover(layout.Lanes(), shape.Offsets, r.distances, r.size()) == nil {
					cost += weight * float64(len(r.members))
				}
			}
		}
	}
	return cost
}
