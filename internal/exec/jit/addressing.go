package jit

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/jit/simd"
)

// maxSmall is the size of the largest object whose offsets, and those just outside it, fit in 31 bits.
const maxSmall = 1<<31 - 1<<20

// HasSmallBuffers reports whether no buffer of a launch needs offsets of more than 32 bits.
func HasSmallBuffers(f *ir.Function, launch *engine.Launch) bool {
	for i, o := range f.Objects {
		if o.IsBuffer() && launch.Objects[i].Fields[ir.FieldSize] > maxSmall {
			return false
		}
	}
	return true
}

// An addressing says how the lanes find the bytes of an object. Byte n of a lane's copy is at
//
//	start + n×scale + laneOffsets[lane]
//
// where start is a pointer that is known only when the code runs. For a buffer, which all lanes share, scale is 1
// and there are no lane offsets. See storage for the objects of which there are several copies.
type addressing struct {
	scale       int64
	laneOffsets simd.Offsets
	// startPerLane says that start is a vector of pointers, as the lanes may name different objects.
	startPerLane bool
	// owned says that the memory belongs to the runner or to the code. Reading the bytes next to an element,
	// or writing them back unchanged, then does no harm.
	owned bool
	// padded says that at least scratchMargin bytes of such memory lie on both sides of the object.
	padded bool
	// small says that the offset fits in 31 bits in each lane that makes the access.
	small bool
}

// addressingOf returns the addressing of whichever object a value of type Obj names.
func (p *plan) addressingOf(region *simd.Region, object *ir.Value) addressing {
	o := region.Func.StaticObject(object)
	switch s := p.storage[o]; {
	case s != nil:
		return addressing{scale: s.scale, laneOffsets: s.laneOffsets, owned: true, padded: !s.onStack, small: true}
	case isEmbedded(o):
		return addressing{scale: 1, owned: true, small: true}
	case o != nil:
		return addressing{scale: 1, small: p.smallBuffers && o.IsBuffer() || 0 < o.Size && o.Size <= maxSmall}
	}
	targets, _ := region.Func.Targets(object)
	hasCopies := func(o *ir.Object) bool { return p.storage[o] != nil && p.storage[o].laneOffsets != nil }
	return addressing{scale: 1, startPerLane: !region.Shape(object).Uniform() || slices.ContainsFunc(targets, hasCopies)}
}

// offsetsInMemory returns how many bytes lie between the lanes' elements, given the affine shape of their offset.
func (a addressing) offsetsInMemory(offset simd.Shape) simd.Offsets {
	return a.laneOffsets.Plus(offset.Offsets, a.scale, ir.I64)
}

// distanceInMemory returns how many bytes lie between a lane's elements for the first member and for another.
func (a *access) distanceInMemory(member int) int64 { return a.distances[member] * a.scale }
