package jit

import (
	"unsafe"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/jit/simd"
)

// Each runner gives its code one block of scratch memory. That holds the local and private objects of the running
// groups, what their work-items keep across barriers, and the arguments of calls to the runner.

const (
	// cacheLine is the alignment of each part of the scratch memory.
	cacheLine = 64
	// scratchMargin bytes lie unused at both ends. A load or store of a whole vector may therefore include
	// the elements of inactive lanes, even if those are outside their object.
	scratchMargin = 4096
	// maxStackBytes bounds the private memory that goes on the stack, where LLVM may keep it in registers.
	maxStackBytes = 16 << 10
	// stateSize is the size of a work-item's state, which is an I16; see barrierPhase.
	stateSize = 2
	// argumentSize is the room for one lane of one argument of a call to the runner.
	argumentSize = 8
)

// A scratchLayout says where each part of the scratch memory starts.
type scratchLayout struct {
	size uint64
	// states has the state of each vector, or of each lane if the plan has divergent barriers.
	states uint64
	// slots has an array for each slot of the plan.
	slots []perVector
	// arguments has the arguments of a call to the runner.
	arguments uint64
	// pauses has a pauseRecord for each vector, if the kernel yields.
	pauses perVector
}

// A perVector is an array in the scratch memory with an element for each vector of a group.
// If its stride is 0, the vectors share one element.
type perVector struct{ start, stride uint64 }

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }

// reserve adds a part, and returns where it starts.
func (s *scratchLayout) reserve(size uint64) uint64 {
	start := max(s.size, scratchMargin)
	s.size = start + alignUp(size, cacheLine)
	return start
}

// touchMargins makes the system map the margins of new scratch memory. A masked access whose inactive lanes lie in an
// unmapped page does not fault, so the page would stay unmapped, and each such access would take hundreds of cycles.
func touchMargins(scratch []byte) {
	clear(scratch[:scratchMargin])
	clear(scratch[len(scratch)-scratchMargin:])
}

// placeState reserves the states, the pause records, the slots and the arguments.
func (s *scratchLayout) placeState(p *plan) {
	lanes, vectors := uint64(p.Layout.Lanes()), p.Layout.Vectors()
	s.states = s.reserve(stateSize * lanes * vectors)
	if p.yields {
		s.pauses.stride = uint64(unsafe.Sizeof(pauseRecord{}))
		s.pauses.start = s.reserve(s.pauses.stride * vectors)
	}

	s.slots = make([]perVector, len(p.Slots))
	arguments := 1
	for _, region := range p.Regions {
		for _, param := range region.Params {
			size := max(param.Slot.Type.Size(), 1)
			if param.Shape.Kind != simd.Affine {
				size *= lanes
			}
			slot := &s.slots[param.Slot.Index]
			slot.stride = max(slot.stride, size)
		}
		for v := range region.Func.Values {
			if v.Op == ir.Notify {
				arguments = max(arguments, len(v.Args))
			}
		}
	}
	for i := range s.slots {
		s.slots[i].start = s.reserve(s.slots[i].stride * vectors)
	}
	s.arguments = s.reserve(argumentSize * lanes * uint64(arguments))
}

// A storage says where the copies of a local or private object are: one for each group in a vector, or one for
// each lane. Its scale and lane offsets are those of an addressing.
//
// The copies of a private array are interleaved if all its accesses have one size. Element 0 of every lane then
// comes first, then element 1 of every lane, and so on. Lanes that use the same index thus access one whole vector.
type storage struct {
	// perVector says where the copies are in the scratch memory, unless they are on the stack.
	perVector
	onStack bool
	// size is that of all the copies that one vector uses.
	size        uint64
	scale       int64
	laneOffsets simd.Offsets
}

// A usage says how a kernel accesses an object.
type usage struct {
	// element is the size of the accesses, or 0 if the object is only cleared.
	element uint64
	// irregular says that the accesses differ in size, or that one may be misaligned or be to another object,
	// or that Go is given an address in the object.
	irregular bool
}

// isAligned reports whether the offset of an access is known to be a multiple of its size.
func isAligned(access *ir.Value) bool {
	return 1<<min(analysis.TrailingZeros(access.Args[1]), 3) >= access.AccessType().Size()
}

// findUsage returns an entry for each object that the kernel may access or clear.
func findUsage(p *simd.Plan) map[*ir.Object]usage {
	usages := map[*ir.Object]usage{}
	for _, region := range p.Regions {
		for v := range region.Func.Values {
			if !v.Op.IsAccess() && v.Op != ir.Clear && v.Op != ir.Locate {
				continue
			}
			targets, _ := region.Func.Targets(v.Args[0])
			for _, o := range targets {
				usages[o] = usages[o].with(v)
			}
		}
	}
	return usages
}

// with returns the usage after one more access, Clear or Locate.
func (u usage) with(v *ir.Value) usage {
	switch v.Op {
	case ir.Clear:
		return u
	case ir.Locate:
		return usage{element: u.element, irregular: true}
	}
	size := v.AccessType().Size()
	otherSize := u.element != 0 && u.element != size
	return usage{element: size, irregular: u.irregular || otherSize || v.Args[0].Op != ir.Const || !isAligned(v)}
}

// placeObjects gives storage to each local and private object that the kernel uses. See Options.Extents.
func (s *scratchLayout) placeObjects(p *plan, extents []uint64) map[*ir.Object]*storage {
	usages := findUsage(p.Plan)
	placed := map[*ir.Object]*storage{}
	var stackBytes uint64
	for i, o := range p.Regions[0].Func.Objects {
		use, used := usages[o]
		switch {
		case used && o.Space == ir.Local:
			local := &storage{size: extents[i] * p.Layout.Groups, scale: 1}
			local.laneOffsets = p.Layout.GroupOffsets().Times(int64(extents[i]), ir.I64)
			local.start = s.reserve(local.size)
			placed[o] = local
		case used && o.Space == ir.Private:
			private := arrangeCopies(o, use, p.Layout)
			switch {
			case len(p.Regions) > 1 || p.yields: // the contents must survive while the group's other vectors run
				private.stride = alignUp(private.size, cacheLine)
				private.start = s.reserve(private.stride * p.Layout.Vectors())
			case stackBytes+private.size <= maxStackBytes && !use.irregular:
				private.onStack = true
				stackBytes += private.size
			default:
				private.start = s.reserve(private.size)
			}
			placed[o] = private
		}
	}
	return placed
}

// arrangeCopies returns the storage of a private object, without a place yet.
func arrangeCopies(o *ir.Object, use usage, layout simd.Layout) *storage {
	lanes := uint64(layout.Lanes())
	laneStride := alignUp(o.Size, 8)
	s := &storage{size: laneStride * lanes, scale: 1}
	if !use.irregular && use.element > 0 {
		s.scale = int64(lanes)
		laneStride = use.element
	}
	s.laneOffsets = layout.LaneNumbers().Times(int64(laneStride), ir.I64)
	return s
}
