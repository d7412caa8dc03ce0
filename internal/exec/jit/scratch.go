package jit

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/jit/simd"
)

const (
	// cacheLine is the alignment of each part of the scratch memory.
	cacheLine = 64
	// scratchMargin lies unused at both ends, so that an access may take in the places of idle lanes.
	scratchMargin = 4096
	// maxStackBytes bounds the private memory that goes on the stack, where LLVM may keep it in registers.
	maxStackBytes = 16 << 10
)

// A scratchLayout divides the memory that a runner gives to its code.
type scratchLayout struct {
	size uint64
	// states has the next region of each vector, or of each lane in a scattered plan, as 16 bits.
	states uint64
	// arguments has the arguments of a call to the host, each with room for 8 bytes a lane.
	arguments uint64
}

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }

func (s *scratchLayout) reserve(size uint64) uint64 {
	start := max(s.size, scratchMargin)
	s.size = start + alignUp(size, cacheLine)
	return start
}

// A home says where the lanes' copies of a local or private object are:
// byte n of a lane's copy is at start + n×scale + lanes[lane].
type home struct {
	start   uint64 // in the scratch memory, unless onStack
	onStack bool
	size    uint64 // of all copies that one vector uses
	stride  uint64 // from one vector's copies to the next's
	scale   int64
	lanes   simd.Offsets
}

// A usage says how a kernel accesses an object.
type usage struct {
	element uint64 // the size of every access, if those are aligned and name the object directly
	mixed   bool
}

func findUsage(plan *simd.Plan) map[*ir.Object]usage {
	usages := map[*ir.Object]usage{}
	for _, region := range plan.Regions {
		for v := range region.Func.Values {
			if !v.Op.IsAccess() && v.Op != ir.Clear {
				continue
			}
			targets, _ := region.Func.Targets(v.Args[0])
			for _, o := range targets {
				use, size := usages[o], v.AccessType().Size()
				if v.Op != ir.Clear {
					use.mixed = use.mixed || v.Args[0].Op != ir.Const || use.element != 0 && use.element != size ||
						1<<min(analysis.TrailingZeros(v.Args[1]), 3) < size
					use.element = size
				}
				usages[o] = use
			}
		}
	}
	return usages
}

// placeObjects gives a home to each local and private object that the kernel uses.
func (s *scratchLayout) placeObjects(plan *simd.Plan, extents []uint64) map[*ir.Object]*home {
	layout, usages, homes := plan.Layout, findUsage(plan), map[*ir.Object]*home{}
	lanes, stack := uint64(layout.Lanes()), uint64(0)
	for i, o := range plan.Regions[0].Func.Objects {
		use, used := usages[o]
		h := &home{scale: 1}
		switch {
		case !used:
			continue
		case o.Space == ir.Local:
			h.size, h.lanes = extents[i]*layout.Groups, layout.GroupOffsets().Times(int64(extents[i]), ir.I64)
			h.start = s.reserve(h.size)
		case o.Space == ir.Private:
			// Interleaved, the lanes' copies of one element make a vector.
			laneStride := alignUp(o.Size, 8)
			h.size = laneStride * lanes
			if !use.mixed && use.element > 0 {
				h.scale, laneStride = int64(lanes), use.element
			}
			h.lanes = layout.LaneNumbers().Times(int64(laneStride), ir.I64)
			switch {
			case len(plan.Regions) > 1:
				h.stride = alignUp(h.size, cacheLine)
				h.start = s.reserve(h.stride * layout.Vectors())
			case stack+h.size <= maxStackBytes && !use.mixed:
				h.onStack, stack = true, stack+h.size
			default:
				h.start = s.reserve(h.size)
			}
		default:
			continue
		}
		homes[o] = h
	}
	return homes
}
