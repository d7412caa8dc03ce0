package jit

import (
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// An emitter follows a plan to write the one function that a module exports:
//
//	i64 kernel(frame *launch, byte *scratch)
//
// That function runs the frame's range of groups. It returns 0 if it was stopped, and otherwise 1. In outline it is
//
//	for each group, or each set of groups that share a vector   (emit_groups.go)
//		for each region that its work-items come to             (emit_barriers.go)
//			for each vector of the group                        (emit_groups.go)
//				the region's blocks, under masks                (emit_flow.go)
type emitter struct {
	builder
	plan  *plan
	lines *lineTable // nil unless the options ask for line information
	// sites has the places that call the runner, so far.
	sites []site

	// These are the function's parameters.
	frame, scratch llvm.Value

	// These are made when they are first needed, and then serve the whole function.
	invariants map[invariant]llvm.Value
	onStack    map[*ir.Object]llvm.Value // the private objects that are on the stack
	embedded   map[*ir.Object]llvm.Value // the constant objects that are part of the code
	routines   map[transfer]llvm.Value
	discarded  llvm.Value // a place on the stack for what inactive lanes write; see scatterMembers

	// These say where the loops of the outline stand.
	group       llvm.Value    // the number of the first lane's group
	groupID     [3]llvm.Value // the coordinates of that group
	phase       barrierPhase
	vectorIndex llvm.Value    // the number of the vector within the group
	tileStart   [3]llvm.Value // the first lane's local id

	keptVariables []keptVariable

	regionEmitter
}

// emit adds the kernel's function to a module. It returns the function, and what its callers must know about it.
func emit(context llvm.Context, module llvm.Module, p *plan, options Options) (llvm.Value, *code) {
	pointer := context.Pointer()
	function := module.AddFunction("kernel", context.Int(64).Function(pointer, pointer))
	context.AddFlag(function, 2, "noalias") // on the second parameter
	e := &emitter{
		builder:    newBuilder(context, module, function, p.features, p.Layout.Lanes()),
		plan:       p,
		frame:      function.Parameters()[0],
		scratch:    function.Parameters()[1],
		invariants: map[invariant]llvm.Value{},
		onStack:    map[*ir.Object]llvm.Value{},
		embedded:   map[*ir.Object]llvm.Value{},
		routines:   map[transfer]llvm.Value{},
	}
	defer e.dispose()
	if p.features.avx512 && e.lanes > registerWords && !p.movesSmallElements() {
		// With the instructions for bytes come masks of 64 bits, which LLVM would join and split at every use.
		context.AddSetting(function, "target-features", options.Target.Features+",-avx512bw")
	}
	if options.Lines != nil {
		e.startLines(options.Lines)
		defer e.lines.Finish()
	}
	e.defineBody(e.runGroups)

	result := newCode(p, e.sites)
	if options.Describe {
		result.description = p.String()
	}
	return function, result
}

// movesSmallElements reports whether the kernel reads or writes vectors whose elements are smaller than words.
func (p *plan) movesSmallElements() bool {
	for _, a := range p.accesses {
		if _, isScalar := a.method.(scalar); !isScalar && a.size() < wordSize {
			return true
		}
	}
	return false
}

// An invariant is a place in memory that keeps its value throughout a launch.
type invariant struct {
	pointer llvm.Value
	offset  uint64
	typ     llvm.Type
}

// loadInvariant reads such a place once, in the function's first block. The pointer must be known there.
func (e *emitter) loadInvariant(t llvm.Type, pointer llvm.Value, offset uint64) llvm.Value {
	key := invariant{pointer, offset, t}
	if e.invariants[key].IsNil() {
		e.invariants[key] = e.entry.Load(t, e.advanceOnEntry(pointer, offset))
	}
	return e.invariants[key]
}

// advanceOnEntry adds bytes to a pointer in the function's first block, so that all code can use the result.
func (e *emitter) advanceOnEntry(pointer llvm.Value, bytes uint64) llvm.Value {
	return e.entry.Index(e.scalarType(ir.I8), pointer, e.i64(bytes))
}

// frameWord reads the field of the frame that lies at an offset or, if that is an array, one of its elements.
func (e *emitter) frameWord(offset uintptr, index int) llvm.Value {
	return e.loadInvariant(e.scalarType(ir.I64), e.frame, uint64(offset)+8*uint64(index))
}

// framePointer reads a field of the frame that is a pointer.
func (e *emitter) framePointer(offset uintptr) llvm.Value {
	return e.loadInvariant(e.context.Pointer(), e.frame, uint64(offset))
}

// mayContinue tests that nobody has asked the launch to stop.
func (e *emitter) mayContinue() llvm.Value {
	requested := e.LoadVolatile(e.scalarType(ir.I32), e.framePointer(unsafe.Offsetof(frame{}.stop)))
	return e.Compare(llvm.TestEQ, requested, e.i32(0))
}
