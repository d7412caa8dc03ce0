package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
*/
import "C"

import "path/filepath"

// Lines describes where a module's code comes from.
type Lines struct {
	c       C.LLVMDIBuilderRef
	context Context
}

// A Scope is a function of the source.
type Scope struct{ c C.LLVMMetadataRef }

// A Location is a place in a Scope, or null.
type Location struct{ c C.LLVMMetadataRef }

// NewLines starts the line information of a module, whose main file is given.
func (c Context) NewLines(m Module, file string) Lines {
	const flag = "Debug Info Version"
	version := C.LLVMValueAsMetadata(ConstInt(c.Int(32), uint64(C.LLVMDebugMetadataVersion())).c)
	C.LLVMAddModuleFlag(m.c, C.LLVMModuleFlagBehaviorWarning, cString(flag), C.size_t(len(flag)), version)
	l := Lines{C.LLVMCreateDIBuilder(m.c), c}
	C.LLVMDIBuilderCreateCompileUnit(l.c, C.LLVMDWARFSourceLanguageOpenCL, l.file(file),
		noName, 0, 1, noName, 0, 0, noName, 0, C.LLVMDWARFEmissionFull, 0, 0, 0, noName, 0, noName, 0)
	return l
}

func (l Lines) file(path string) C.LLVMMetadataRef {
	directory := filepath.Dir(path)
	return C.LLVMDIBuilderCreateFile(l.c, cString(path), C.size_t(len(path)), cString(directory), C.size_t(len(directory)))
}

// Function returns a new scope.
func (l Lines) Function(name, path string) Scope {
	file := l.file(path)
	signature := C.LLVMDIBuilderCreateSubroutineType(l.c, file, nil, 0, C.LLVMDIFlagZero)
	return Scope{C.LLVMDIBuilderCreateFunction(l.c, file, cString(name), C.size_t(len(name)), noName, 0,
		file, 0, signature, 0, 1, 0, C.LLVMDIFlagZero, 1)}
}

// At returns a place in a scope. If the scope was inlined, inlinedAt is the place of the call; otherwise it is null.
func (l Lines) At(scope Scope, line, column int, inlinedAt Location) Location {
	return Location{C.LLVMDIBuilderCreateDebugLocation(l.context.c, C.uint(line), C.uint(column), scope.c, inlinedAt.c)}
}

// InFile returns a part of a scope that lies in another file.
func (l Lines) InFile(scope Scope, path string) Scope {
	return Scope{C.LLVMDIBuilderCreateLexicalBlockFile(l.c, scope.c, l.file(path), 0)}
}

// Finish completes the module's information, and frees l.
func (l Lines) Finish() {
	C.LLVMDIBuilderFinalize(l.c)
	C.LLVMDisposeDIBuilder(l.c)
}

// SetScope says which function of the source a function is.
func (v Value) SetScope(scope Scope) { C.LLVMSetSubprogram(v.c, scope.c) }

// Locate sets the place of the instructions that follow.
func (b Builder) Locate(at Location) { C.LLVMSetCurrentDebugLocation2(b.c, at.c) }
