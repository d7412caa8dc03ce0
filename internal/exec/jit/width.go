package jit

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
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
	groups := groupsInVector(f, options)
	if f.NeedsLockstep() {
		return lockstepLayout(f, options, groups)
	}
	if options.Lanes != 0 {
		return bestDirection(f, simd.NewLayout(options.Local, options.Lanes, groups), max(options.Lanes, 2))
	}
	// Further lanes pay only if they continue the row. Those from other rows have distant addresses.
	lanes := nativeLanes(options.Target)
	row := simd.NewLayout([3]uint64{options.Local[0], 1, 1}, min(lanes*registersInFlight(f), MaxLanes), groups)
	if options.Local[0]%row.Tile[0] == 0 {
		lanes = max(lanes, uint64(row.Lanes()))
	}
	return bestDirection(f, simd.NewLayout(options.Local, lanes, groups), lanes)
}

// groupsInVector returns how many groups may share a vector.
func groupsInVector(f *ir.Function, options Options) uint64 {
	var local uint64
	for _, extent := range options.Extents {
		local += extent
	}
	if local > maxMergedLocal || mayWait(f) {
		return 1
	}
	return max(options.MaxGroups, 1)
}

// lockstepLayout keeps each wavefront of the device in one vector, whatever the processor's registers hold.
// A group that is smaller than a wavefront needs no idle lanes, unless sub-group functions count on them.
func lockstepLayout(f *ir.Function, options Options, groups uint64) simd.Layout {
	if engine.Volume(options.Local) < options.Wavefront && !f.SeesWavefronts() {
		return simd.NewWholeGroupLayout(options.Local, nativeLanes(options.Target)*registersInFlight(f), groups)
	}
	layout, _ := simd.NewWavefrontLayout(options.Local, options.Wavefront) // prepare has flattened a group that has none
	return layout
}

// registersInFlight returns how many registers a value should span. Independent ones hide the latency
// of a chain of operations and share the scalar work, but the code grows, and spills if it has many values.
func registersInFlight(f *ir.Function) uint64 {
	const tiny, small, smallPrivate = 80, 800, 1024
	var private uint64
	for _, o := range f.Objects {
		if o.Space == ir.Private {
			private += o.Size
		}
	}
	switch size, straight := f.Size(), len(ir.NewCFG(f).Loops) == 0; {
	case size > small || private > smallPrivate || straight && hasVectorTypes(f):
		return 1
	case size > tiny || private > 0 || f.Has(ir.Barrier) || straight:
		return 2
	}
	return 4
}

// hasVectorTypes reports whether a kernel accesses many components at once, which are independent work already.
func hasVectorTypes(f *ir.Function) bool {
	for _, b := range f.Blocks {
		for v, r := range findRuns(f, b.Values) {
			if len(r.members) >= longRun && v.Args[1].Op != ir.Const {
				return true
			}
		}
	}
	return false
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
