package jit

import (
	"cmp"

	"clinic/internal/engine/jit/simd"
	"clinic/internal/ir"
	"clinic/internal/llvm"
)

// maxMergedLocal bounds the local memory of a group that shares a vector with others, as each needs its own.
const maxMergedLocal = 4096

// nativeLanes returns how many 32-bit values fit in one of the target's registers.
func nativeLanes(target llvm.Target) uint64 {
	switch {
	case target.Has("avx512f"):
		return 16
	case target.Has("avx2"):
		return 8
	}
	return 4
}

// chooseLayout decides which work-items share a vector.
func chooseLayout(f *ir.Function, options Options) simd.Layout {
	if f.SeesWavefronts() {
		return simd.Layout{Local: options.Local, Tile: [3]uint64{options.Wavefront, 1, 1}, Groups: 1}
	}
	groups := max(options.MaxGroups, 1)
	var local uint64
	for _, extent := range options.Extents {
		local += extent
	}
	if local > maxMergedLocal || mayWait(f) {
		groups = 1
	}
	return simd.NewLayout(options.Local, cmp.Or(options.Lanes, nativeLanes(options.Target)), groups)
}

// mayWait reports whether a work-item may wait for another. In lockstep with a later group, it would hold that back.
func mayWait(f *ir.Function) bool {
	cfg := ir.NewCFG(f)
	for v := range f.Values {
		watches := v.Op == ir.Update || v.Op == ir.Fence || isVolatile(v)
		if v.Op == ir.Barrier || watches && cfg.LoopOf(v.Block) != nil {
			return true
		}
	}
	return false
}
