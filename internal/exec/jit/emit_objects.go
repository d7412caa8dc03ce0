package jit

import (
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A location is the addressing of an object together with its start, which is a pointer or a vector of pointers.
type location struct {
	addressing
	start llvm.Value
}

// locate returns the location of whichever object a value of type Obj names.
func (e *emitter) locate(object *ir.Value) location {
	return location{e.plan.addressingOf(e.region, object), e.startOf(object)}
}

// startOf returns the start of whichever object a value of type Obj names.
func (e *emitter) startOf(object *ir.Value) llvm.Value {
	switch o := e.region.Func.StaticObject(object); {
	case e.plan.storage[o] != nil:
		return e.startOfStorage(o)
	case isEmbedded(o):
		if e.embedded[o].IsNil() {
			// The padding lets a gather read a whole word for the last byte.
			e.embedded[o] = e.context.AddConstant(e.module, slices.Concat(o.Data, make([]byte, wordSize)), cacheLine)
		}
		return e.embedded[o]
	}
	// The launch's bindings have the starts of all objects but the local and private ones.
	start := e.bindingWord(object, unsafe.Offsetof(engine.Binding{}.Memory), e.context.Pointer())
	targets, _ := e.region.Func.Targets(object)
	for _, o := range targets {
		if e.plan.storage[o] != nil {
			start = e.startIfNamed(object, o, start)
		}
	}
	return start
}

// startIfNamed returns the start of a lane's copy of o where object names o, and another start elsewhere.
func (e *emitter) startIfNamed(object *ir.Value, o *ir.Object, otherwise llvm.Value) llvm.Value {
	start := e.startOfStorage(o)
	laneOffsets := e.plan.storage[o].laneOffsets
	index := e.region.Func.Object(o).Int
	if isScalar(otherwise) {
		if laneOffsets == nil {
			return e.Select(e.Compare(llvm.TestEQ, e.base(object), e.constant(ir.Obj, index)), start, otherwise)
		}
		otherwise = e.Splat(otherwise, e.lanes)
	}
	named := e.Compare(llvm.TestEQ, e.vector(object), e.constantLike(otherwise, ir.Obj, index))
	return e.Select(named, e.advance(start, e.constantVector(ir.I64, laneOffsets)), otherwise)
}

// startOfStorage returns where the current vector's copies of a local or private object start.
func (e *emitter) startOfStorage(o *ir.Object) llvm.Value {
	s := e.plan.storage[o]
	if !s.onStack {
		return e.ofCurrentVector(s.perVector)
	}
	if e.onStack[o].IsNil() {
		e.onStack[o] = e.entry.Alloca(e.scalarType(ir.I8).Array(s.size+wordSize), cacheLine)
	}
	return e.onStack[o]
}

// clear zeroes the active lanes' copies of a private object.
func (e *emitter) clear(o *ir.Object) {
	s := e.plan.storage[o]
	start := e.startOfStorage(o)
	switch {
	case e.mask.IsNil() || e.mask == e.entryMask && !e.plan.DivergentBarriers: // no other lane has a work-item
		e.zero(start, s.size)
	case s.scale > 1: // the copies are interleaved
		elementSize := uint64(s.laneOffsets[1])
		vectorSize := elementSize * uint64(s.scale)
		t := e.context.Int(8 * uint(elementSize)).Vector(e.lanes)
		e.repeat(s.size/vectorSize, func(index llvm.Value) {
			at := e.advance(start, e.mul(index, e.i64(vectorSize)))
			e.Store(at, e.Select(e.mask, llvm.ConstZero(t), e.Load(t, at)))
		})
	default:
		size := s.size / uint64(e.lanes)
		e.forEachLane(e.mask, func(lane llvm.Value) { e.zero(e.advance(start, e.mul(lane, e.i64(size))), size) })
	}
}

// objectField returns what an ir.Info does: a fact that the launch supplies about an object.
func (e *emitter) objectField(object *ir.Value, field ir.Field, t ir.Type) llvm.Value {
	return e.bindingWord(object, unsafe.Offsetof(engine.Binding{}.Fields)+8*uintptr(field), e.scalarType(t))
}

func (e *emitter) objectSize(object *ir.Value) llvm.Value {
	return e.objectField(object, ir.FieldSize, ir.I64)
}

// bindingWord reads the word at an offset in an object's engine.Binding.
// The result is a scalar if the object is uniform, and otherwise a vector.
func (e *emitter) bindingWord(object *ir.Value, offset uintptr, t llvm.Type) llvm.Value {
	const size = uint64(unsafe.Sizeof(engine.Binding{}))
	bindings := e.framePointer(unsafe.Offsetof(frame{}.objects))
	if object.Op == ir.Const {
		return e.loadInvariant(t, bindings, object.Int*size+uint64(offset))
	}
	words := e.advance(bindings, e.i64(uint64(offset)))
	binding := e.scalarType(ir.I8).Array(size)
	if e.shape(object).Uniform() {
		return e.Load(t, e.Index(binding, words, e.base(object)))
	}
	return e.gather(t, e.Index(binding, words, e.vector(object)), e.mask)
}
