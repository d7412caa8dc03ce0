package llvm

/*
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
*/
import "C"

import (
	"errors"
	"unsafe"
)

// Int returns the integer type of a width.
func (c Context) Int(bits uint) Type { return Type{C.LLVMIntTypeInContext(c.c, C.uint(bits))} }

// Half returns the 16-bit floating-point type.
func (c Context) Half() Type { return Type{C.LLVMHalfTypeInContext(c.c)} }

// Float returns the 32-bit floating-point type.
func (c Context) Float() Type { return Type{C.LLVMFloatTypeInContext(c.c)} }

// Double returns the 64-bit floating-point type.
func (c Context) Double() Type { return Type{C.LLVMDoubleTypeInContext(c.c)} }

// Pointer returns the pointer type.
func (c Context) Pointer() Type { return Type{C.LLVMPointerTypeInContext(c.c, 0)} }

// Vector returns the type of a vector of t.
func (t Type) Vector(lanes int) Type { return Type{C.LLVMVectorType(t.c, C.uint(lanes))} }

// Array returns the type of an array of t.
func (t Type) Array(count uint64) Type { return Type{C.LLVMArrayType2(t.c, C.uint64_t(count))} }

// Lanes returns the length of a vector type, or 0 for any other.
func (t Type) Lanes() int {
	if t.Kind() != VectorKind {
		return 0
	}
	return t.PartCount()
}

// Function returns the type of a function that returns t.
func (t Type) Function(params ...Type) Type {
	return Type{C.LLVMFunctionType(t.c, typeList(params), C.uint(len(params)), 0)}
}

func typeList(types []Type) *C.LLVMTypeRef {
	return (*C.LLVMTypeRef)(unsafe.Pointer(unsafe.SliceData(types)))
}

func valueList(values []Value) *C.LLVMValueRef {
	return (*C.LLVMValueRef)(unsafe.Pointer(unsafe.SliceData(values)))
}

// ConstInt returns an integer constant of a scalar type.
func ConstInt(t Type, bits uint64) Value { return Value{C.LLVMConstInt(t.c, C.ulonglong(bits), 0)} }

// ConstZero returns the constant of any type whose bits are all zero.
func ConstZero(t Type) Value { return Value{C.LLVMConstNull(t.c)} }

// ConstPoison returns the value that stands for one that is never used.
func ConstPoison(t Type) Value { return Value{C.LLVMGetPoison(t.c)} }

// ConstVector returns a vector of constants.
func ConstVector(lanes []Value) Value {
	return Value{C.LLVMConstVector(valueList(lanes), C.uint(len(lanes)))}
}

// NewModule returns an empty module, whose values have no names.
func (c Context) NewModule() Module {
	C.LLVMContextSetDiscardValueNames(c.c, 1)
	return Module{C.LLVMModuleCreateWithNameInContext(cString(""), c.c)}
}

// AddFunction adds a function without a body.
func (m Module) AddFunction(name string, t Type) Value {
	return Value{C.LLVMAddFunction(m.c, cString(name), t.c)}
}

// AddRoutine adds a function without a body, which only this module can call, and which returns nothing.
func (c Context) AddRoutine(m Module, name string, params ...Type) Value {
	function := m.AddFunction(name, Type{C.LLVMVoidTypeInContext(c.c)}.Function(params...))
	C.LLVMSetLinkage(function.c, C.LLVMInternalLinkage)
	return function
}

// AddConstant adds read-only bytes, and returns their address.
func (c Context) AddConstant(m Module, bytes []byte, align uint64) Value {
	start := (*C.char)(unsafe.Pointer(unsafe.SliceData(bytes)))
	contents := C.LLVMConstStringInContext2(c.c, start, C.size_t(len(bytes)), 1)
	global := C.LLVMAddGlobal(m.c, C.LLVMTypeOf(contents), cString(""))
	C.LLVMSetInitializer(global, contents)
	C.LLVMSetGlobalConstant(global, 1)
	C.LLVMSetLinkage(global, C.LLVMPrivateLinkage)
	return aligned(global, align)
}

// Rename changes the name of a function.
func (v Value) Rename(name string) { C.LLVMSetValueName2(v.c, cString(name), C.size_t(len(name))) }

// AddBlock appends a block to a function.
func (c Context) AddBlock(function Value) Block {
	return Block{C.LLVMAppendBasicBlockInContext(c.c, function.c, cString(""))}
}

// AddFlag gives a function an attribute such as "nounwind". A parameter counts from 1; the function itself is -1.
func (c Context) AddFlag(function Value, parameter int, name string) {
	attribute := C.LLVMCreateEnumAttribute(c.c, attributeKindNamed(name), 0)
	C.LLVMAddAttributeAtIndex(function.c, C.LLVMAttributeIndex(parameter), attribute)
}

// AddSetting gives a function an attribute that has a text as its value.
func (c Context) AddSetting(function Value, name, value string) {
	attribute := C.LLVMCreateStringAttribute(c.c, cString(name), C.uint(len(name)), cString(value), C.uint(len(value)))
	C.LLVMAddAttributeAtIndex(function.c, ^C.LLVMAttributeIndex(0), attribute)
}

// Verify returns what is wrong with the module, or nil.
func (m Module) Verify() error {
	var message *C.char
	broken := C.LLVMVerifyModule(m.c, C.LLVMReturnStatusAction, &message) != 0
	text := takeMessage(message)
	if broken {
		return errors.New(text)
	}
	return nil
}

// Bitcode returns the module in LLVM's binary form.
func (m Module) Bitcode() []byte { return takeBuffer(C.LLVMWriteBitcodeToMemoryBuffer(m.c)) }

func takeBuffer(buffer C.LLVMMemoryBufferRef) []byte {
	defer C.LLVMDisposeMemoryBuffer(buffer)
	return C.GoBytes(unsafe.Pointer(C.LLVMGetBufferStart(buffer)), C.int(C.LLVMGetBufferSize(buffer)))
}
