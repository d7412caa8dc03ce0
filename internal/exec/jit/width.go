package jit

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/jit/simd"
)

// chooseLayout decides how many lanes a vector has, and which work-items share it.
func chooseLayout(f *ir.Function, options Options) simd.Layout {
	groups := groupsInVector(f, options)
	if f.NeedsLockstep() {
		return lockstepLayout(f, options, groups)
	}
	if options.Lanes != 0 {
		return bestDirection(f, simd.NewLayout(options.Local, options.Lanes, groups), max(options.Lanes, 2))
	}
	// More lanes than one register has pay only if they continue the row of work-items, and divide it evenly.
	// The work-items of other rows have distant addresses.
	lanes := featuresOf(options.Target).nativeLanes()
	row := simd.NewLayout([3]uint64{options.Local[0], 1, 1}, min(lanes*registersPerValue(f), MaxLanes), groups)
	if options.Local[0]%row.Tile[0] == 0 {
		lanes = max(lanes, uint64(row.Lanes()))
	}
	return bestDirection(f, simd.NewLayout(options.Local, lanes, groups), lanes)
}

// maxMergedLocal bounds the local memory of a group that shares a vector with others, as each needs its own.
const maxMergedLocal = 4096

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

// mayWait reports whether a work-item may wait for another, at a barrier or by polling memory in a loop.
// It would then hold back the other groups in its vector, for which it may be waiting.
func mayWait(f *ir.Function) bool {
	cfg := ir.NewCFG(f)
	for v := range f.Values {
		if v.Op == ir.Barrier || v.Op == ir.Yield || analysis.Communicates(v) && cfg.LoopOf(v.Block) != nil {
			return true
		}
	}
	return false
}

// lockstepLayout keeps each wavefront of the device in one vector, whatever the processor's registers hold.
// A group that is smaller than a wavefront needs no inactive lanes to fill it, unless sub-group functions count them.
func lockstepLayout(f *ir.Function, options Options, groups uint64) simd.Layout {
	if engine.Volume(options.Local) < options.Wavefront && !f.DependsOnWavefronts() {
		lanes := featuresOf(options.Target).nativeLanes() * registersPerValue(f)
		return simd.NewWholeGroupLayout(options.Local, lanes, groups)
	}
	// This cannot fail, as prepare has turned a group that has no such layout into one row.
	layout, _ := simd.NewWavefrontLayout(options.Local, options.Wavefront)
	return layout
}

// registersPerValue returns how many registers a vector of 32-bit values should span. The operations on several
// registers are independent, so they hide each other's latency, and they share the scalar work. But the code
// grows, and runs out of registers if it has many values.
func registersPerValue(f *ir.Function) uint64 {
	const tinyKernel, smallKernel = 80, 800 // in operations
	const smallPrivate = 1024               // in bytes
	var private uint64
	for _, o := range f.Objects {
		if o.Space == ir.Private {
			private += o.Size
		}
	}
	size := f.Size()
	noLoops := len(ir.NewCFG(f).Loops) == 0
	switch {
	case size > smallKernel || private > smallPrivate || noLoops && hasVectorTypes(f):
		return 1
	case size > tinyKernel || private > 0 || f.Has(ir.Barrier) || noLoops:
		return 2
	}
	return 4
}

// hasVectorTypes reports whether a kernel accesses many components at once, which are independent work already.
func hasVectorTypes(f *ir.Function) bool {
	for _, b := range f.Blocks {
		for v, r := range runsOf(f, b) {
			if len(r.members) >= longRun && v.Args[1].Op != ir.Const {
				return true
			}
		}
	}
	return false
}
