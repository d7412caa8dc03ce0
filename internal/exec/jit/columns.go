package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/jit/simd"
)

// bestDirection returns a layout whose lanes run along the group's second or third dimension, if that gathers far less
// than one along its rows. It does in the many kernels that take get_global_id(0) for a matrix's row.
func bestDirection(f *ir.Function, rows simd.Layout, lanes uint64) simd.Layout {
	const shortest, largest = 4, 1000 // planning again is felt in a large kernel
	if max(rows.Local[1], rows.Local[2]) < shortest || f.Size() > largest || orderShows(f) {
		return rows
	}
	best, limit := rows, gatherCost(f, rows)/2
	for dimension := 1; dimension < len(rows.Local) && limit > 0; dimension++ {
		if rows.Local[dimension] < shortest {
			continue
		}
		columns := simd.NewColumnLayout(rows.Local, dimension, lanes)
		if cost := gatherCost(f, columns); cost < limit {
			best, limit = columns, cost
		}
	}
	return best
}

// orderShows reports whether results or findings may tell in which order a group's work-items run.
func orderShows(f *ir.Function) bool {
	for o := range f.Accessed(ir.Read, ir.Write) {
		if o.Shadow != nil && o.Shadow.Field.ShowsOrder() {
			return true
		}
	}
	for v := range f.Values {
		if v.Op == ir.Update || v.Op == ir.Fence || isVolatile(v) || v.Op.IsAccess() && v.Int&ir.InOrder != 0 {
			return true
		}
	}
	return false
}

// gatherCost counts the accesses outside private memory whose lanes lie far apart, each loop as some rounds.
func gatherCost(f *ir.Function, layout simd.Layout) (cost float64) {
	const rounds = 8
	for _, region := range simd.NewPlan(f.Clone(), layout).Regions {
		for _, b := range region.Func.Blocks {
			weight := 1.0
			for loop := region.CFG.LoopOf(b); loop != nil; loop = loop.Parent {
				weight *= rounds
			}
			runs := findRuns(region.Func, b.Values)
			for _, v := range b.Values {
				r := runs[v]
				if r == nil {
					continue
				}
				o, shape := region.Func.StaticObject(v.Args[0]), region.Shape(v.Args[1])
				if (o == nil || o.Space != ir.Private) &&
					(shape.Kind == simd.Varying || cover(layout.Lanes(), shape.Offsets, r.distances, int64(v.AccessType().Size())) == nil) {
					cost += weight * float64(len(r.members))
				}
			}
		}
	}
	return cost
}
