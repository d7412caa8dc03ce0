// Package llvm is a thin binding to LLVM's C API.
//
// The files read_*.go inspect the bitcode that Clang makes, and build_*.go make the modules of the JIT.
// compile.go turns a module into an object file, and jit.go links that into the process.
//
// A Context and all that is in it may be used by one goroutine at a time.
package llvm

// These flags are the one place that names LLVM's version; the Makefile reads it here.

/*
#cgo CFLAGS: -I/usr/lib/llvm-19/include
#cgo LDFLAGS: -lLLVM-19
#include <stdlib.h>
#include <llvm/Config/llvm-config.h>
#include <llvm-c/Core.h>
*/
import "C"

import "unsafe"

// The version of LLVM, which Clang and libclc must share.
const (
	MajorVersion = C.LLVM_VERSION_MAJOR
	Version      = C.LLVM_VERSION_STRING
)

// A Context owns types, constants and modules. Like the other handles it is comparable, and its zero value is null.
type Context struct{ c C.LLVMContextRef }

// A Module holds functions and variables.
type Module struct{ c C.LLVMModuleRef }

// A Type is one of LLVM's types.
type Type struct{ c C.LLVMTypeRef }

// A Value is a constant, an instruction, an argument, a function or a variable.
type Value struct{ c C.LLVMValueRef }

// A Block is a basic block.
type Block struct{ c C.LLVMBasicBlockRef }

// NewContext returns an empty context.
func NewContext() Context {
	c := C.LLVMContextCreate()
	heldByGo(unsafe.Pointer(c))
	return Context{c}
}

// Dispose frees the context and its modules.
func (c Context) Dispose() { C.LLVMContextDispose(c.c) }

// String returns the module in LLVM's text form.
func (m Module) String() string { return takeMessage(C.LLVMPrintModuleToString(m.c)) }

// String returns the value in LLVM's text form.
func (v Value) String() string { return takeMessage(C.LLVMPrintValueToString(v.c)) }

// IsNil reports whether the handle is null.
func (v Value) IsNil() bool { return v.c == nil }

// Type returns the type of the value.
func (v Value) Type() Type { return Type{C.LLVMTypeOf(v.c)} }

// takeMessage converts a string that LLVM allocated, and frees it.
func takeMessage(message *C.char) string {
	defer C.LLVMDisposeMessage(message)
	return C.GoString(message)
}

// cString returns s with a terminating zero. The result is Go's memory, so C must not keep it after a call.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }
