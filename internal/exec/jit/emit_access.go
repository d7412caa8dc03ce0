package jit

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A locatedAccess is an access of the plan while its code is emitted.
type locatedAccess struct {
	*access
	// start is that of the access's addressing.
	start llvm.Value
	// element is the type in which all members are moved: that of the first.
	element llvm.Type
}

func (a *locatedAccess) location() location { return location{a.addressing, a.start} }

// emitAccess makes an access by the method that the plan has chosen. The function for each method
// returns a vector for each member of a read, and nothing for a write.
func (e *emitter) emitAccess(planned *access) {
	first := planned.members[0]
	if analysis.IsVolatile(first) {
		e.CompilerFence()
	}
	a := &locatedAccess{access: planned, start: e.startOf(planned.object()), element: e.scalarType(first.AccessType())}
	var results []llvm.Value
	switch m := a.method.(type) {
	case scalar:
		for member, v := range a.members {
			e.define(v, e.readScalar(a, member))
		}
	case consecutive:
		results = e.accessConsecutive(a, m)
	case inRegisters:
		results = []llvm.Value{e.lookUp(a, m.bytes)}
	case streamed:
		results = e.accessStreamed(a, m)
	case scattered:
		results = e.accessScattered(a)
	}
	for member, result := range results {
		v := a.members[member]
		e.define(v, e.Cast(llvm.OpBitCast, result, e.vectorType(v.Type)))
	}
}

// readScalar reads a member that is the same in all lanes.
func (e *emitter) readScalar(a *locatedAccess, member int) llvm.Value {
	v := a.members[member]
	t := e.scalarType(v.Type)
	distance := uint64(a.distances[member])
	if e.region.Func.Repeatable(v) && a.offset().Op == ir.Const && a.condition().IsConst(1) {
		return e.loadInvariant(t, a.start, a.offset().Int+distance)
	}
	enabled, _ := e.allLanesAre(a.condition(), true)
	return e.eitherValue(enabled,
		func() llvm.Value { return e.Load(t, e.advance(a.start, e.add(e.base(a.offset()), e.i64(distance)))) },
		func() llvm.Value { return llvm.ConstZero(t) })
}

// enabled returns the mask of the active lanes for which a condition holds.
func (e *emitter) enabled(condition *ir.Value) llvm.Value {
	if condition.IsConst(1) {
		return e.mask
	}
	return e.and(e.mask, e.vector(condition))
}

// zeroUnless replaces what was read by zero in the lanes where the read's condition fails.
func (e *emitter) zeroUnless(condition *ir.Value, x llvm.Value) llvm.Value {
	if condition.IsConst(1) {
		return x
	}
	return e.Select(e.vector(condition), x, llvm.ConstZero(x.Type()))
}

// writtenVectors returns the vector that each member writes, with elements of the access's type.
func (e *emitter) writtenVectors(a *locatedAccess) (vectors []llvm.Value) {
	for _, v := range a.members {
		vectors = append(vectors, e.Cast(llvm.OpBitCast, e.vector(v.Args[3]), a.element.Vector(e.lanes)))
	}
	return vectors
}

// memberPointer turns a pointer, or a vector of pointers, for the first member into that for another.
func (e *emitter) memberPointer(a *locatedAccess, first llvm.Value, member int) llvm.Value {
	return e.advance(first, e.i64(uint64(a.distanceInMemory(member))))
}
