package llvm

/*
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
*/
import "C"

import (
	"errors"
	"iter"
	"unsafe"
)

// ParseBitcode reads a whole module. Its debug records become calls of llvm.dbg.declare.
func (c Context) ParseBitcode(data []byte) (Module, error) {
	buffer := copyToBuffer(data)
	defer C.LLVMDisposeMemoryBuffer(buffer)
	var module C.LLVMModuleRef
	var message *C.char
	// The newer form of this call ends the process on an error.
	if C.LLVMParseBitcodeInContext(c.c, buffer, &module, &message) != 0 {
		return Module{}, errors.New(takeMessage(message))
	}
	C.LLVMSetIsNewDbgInfoFormat(module, 0)
	return Module{module}, nil
}

func copyToBuffer(data []byte) C.LLVMMemoryBufferRef {
	start := (*C.char)(unsafe.Pointer(unsafe.SliceData(data)))
	return C.LLVMCreateMemoryBufferWithMemoryRangeCopy(start, C.size_t(len(data)), noName)
}

// OpenBitcode reads a module from a file, but leaves each function's body to [Module.Materialize].
func (c Context) OpenBitcode(path string) (Module, error) {
	var buffer C.LLVMMemoryBufferRef
	var module C.LLVMModuleRef
	var message *C.char
	if C.LLVMCreateMemoryBufferWithContentsOfFile(cString(path), &buffer, &message) != 0 {
		return Module{}, errors.New(takeMessage(message))
	}
	if C.LLVMGetBitcodeModuleInContext(c.c, buffer, &module, &message) != 0 {
		C.LLVMDisposeMemoryBuffer(buffer)
		return Module{}, errors.New(takeMessage(message))
	}
	return Module{module}, nil
}

// Materialize reads the body of a function. The C API does that only as a side effect of running passes.
func (m Module) Materialize(function Value) {
	if C.LLVMCountBasicBlocks(function.c) != 0 {
		return
	}
	passes := C.LLVMCreateFunctionPassManagerForModule(m.c)
	defer C.LLVMDisposePassManager(passes)
	C.LLVMRunFunctionPassManager(passes, function.c)
}

// Triple returns the name of the module's target.
func (m Module) Triple() string { return C.GoString(C.LLVMGetTarget(m.c)) }

// SourceName returns the name of the file that the module was compiled from.
func (m Module) SourceName() string {
	var length C.size_t
	name := C.LLVMGetSourceFileName(m.c, &length)
	return C.GoStringN(name, C.int(length))
}

// Variables visits the module's variables.
func (m Module) Variables() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := C.LLVMGetFirstGlobal(m.c); v != nil && yield(Value{v}); {
			v = C.LLVMGetNextGlobal(v)
		}
	}
}

// Functions visits the module's functions.
func (m Module) Functions() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for f := C.LLVMGetFirstFunction(m.c); f != nil && yield(Value{f}); {
			f = C.LLVMGetNextFunction(f)
		}
	}
}

// FindFunction returns the function of that name, or nil.
func (m Module) FindFunction(name string) Value {
	return Value{C.LLVMGetNamedFunction(m.c, cString(name))}
}

// A Layout says how a module's types lie in memory.
type Layout struct{ c C.LLVMTargetDataRef }

// Layout returns the module's layout, which lives as long as the module.
func (m Module) Layout() Layout { return Layout{C.LLVMGetModuleDataLayout(m.c)} }

// Size returns the distance between neighbours in an array of t.
func (l Layout) Size(t Type) uint64 { return uint64(C.LLVMABISizeOfType(l.c, t.c)) }

// Align returns the alignment of t.
func (l Layout) Align(t Type) uint64 { return uint64(C.LLVMABIAlignmentOfType(l.c, t.c)) }

// Offset returns where part i of a struct, array or vector starts.
func (l Layout) Offset(t Type, i int) uint64 {
	if t.Kind() == StructKind {
		return uint64(C.LLVMOffsetOfElement(l.c, t.c, C.unsigned(i)))
	}
	return uint64(i) * l.Size(t.Part(0))
}

// A TypeKind classifies types.
type TypeKind int

// The kinds of type that OpenCL C gives rise to.
const (
	VoidKind    TypeKind = C.LLVMVoidTypeKind
	HalfKind    TypeKind = C.LLVMHalfTypeKind
	FloatKind   TypeKind = C.LLVMFloatTypeKind
	DoubleKind  TypeKind = C.LLVMDoubleTypeKind
	IntegerKind TypeKind = C.LLVMIntegerTypeKind
	PointerKind TypeKind = C.LLVMPointerTypeKind
	StructKind  TypeKind = C.LLVMStructTypeKind
	ArrayKind   TypeKind = C.LLVMArrayTypeKind
	VectorKind  TypeKind = C.LLVMVectorTypeKind
	OpaqueKind  TypeKind = C.LLVMTargetExtTypeKind // events, samplers and images
)

// IsNil reports whether the handle is null.
func (t Type) IsNil() bool { return t.c == nil }

// String returns the type in LLVM's text form.
func (t Type) String() string { return takeMessage(C.LLVMPrintTypeToString(t.c)) }

// Kind classifies the type.
func (t Type) Kind() TypeKind { return TypeKind(C.LLVMGetTypeKind(t.c)) }

// Width returns the bits of an integer type.
func (t Type) Width() uint { return uint(C.LLVMGetIntTypeWidth(t.c)) }

// AddressSpace returns the number of a pointer type's address space.
func (t Type) AddressSpace() int { return int(C.LLVMGetPointerAddressSpace(t.c)) }

// StructName returns the name of a struct type, which may be empty.
func (t Type) StructName() string { return C.GoString(C.LLVMGetStructName(t.c)) }

// ResultType returns what a function type returns.
func (t Type) ResultType() Type { return Type{C.LLVMGetReturnType(t.c)} }

// PartCount returns the number of members or elements of a struct, array or vector; otherwise 0.
func (t Type) PartCount() int {
	switch t.Kind() {
	case StructKind:
		return int(C.LLVMCountStructElementTypes(t.c))
	case ArrayKind:
		return int(C.LLVMGetArrayLength2(t.c))
	case VectorKind:
		return int(C.LLVMGetVectorSize(t.c))
	default:
		return 0
	}
}

// Part returns the type of member or element i.
func (t Type) Part(i int) Type {
	if t.Kind() == StructKind {
		return Type{C.LLVMStructGetTypeAtIndex(t.c, C.unsigned(i))}
	}
	return Type{C.LLVMGetElementType(t.c)}
}
