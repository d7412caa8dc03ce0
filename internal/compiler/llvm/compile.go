package llvm

/*
#include <stdlib.h>
#include <string.h>
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

struct emission {
	LLVMMemoryBufferRef object;
	unsigned long long frame; // the largest that was reported
	char *error;              // the first
};

static void note_diagnostic(LLVMDiagnosticInfoRef info, void *argument) {
	struct emission *e = argument;
	LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(info);
	if (severity == LLVMDSError && !e->error) {
		e->error = LLVMGetDiagInfoDescription(info);
	} else if (severity == LLVMDSWarning) {
		static const char before[] = "stack frame size (";
		char *text = LLVMGetDiagInfoDescription(info);
		const char *found = strstr(text, before);
		unsigned long long frame = found ? strtoull(found + strlen(before), NULL, 10) : 0;
		if (frame > e->frame)
			e->frame = frame;
		LLVMDisposeMessage(text);
	}
}

static struct emission emit(LLVMTargetMachineRef machine, LLVMModuleRef module) {
	struct emission e = {0};
	char *message = NULL;
	LLVMContextRef context = LLVMGetModuleContext(module);
	LLVMContextSetDiagnosticHandler(context, note_diagnostic, &e);
	if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &e.object))
		e.error = message;
	LLVMContextSetDiagnosticHandler(context, NULL, NULL);
	return e;
}
*/
import "C"

import (
	"encoding/binary"
	"errors"
	"unsafe"
)

// An Object is machine code that is not linked yet.
type Object struct {
	// File is an object file.
	File []byte
	// Frame is the size in bytes of the largest stack frame among its functions.
	Frame uint64
}

// Encode returns the object as bytes, for DecodeObject.
func (o Object) Encode() []byte { return append(binary.AppendUvarint(nil, o.Frame), o.File...) }

// DecodeObject undoes Object.Encode.
func DecodeObject(data []byte) (Object, error) {
	frame, length := binary.Uvarint(data)
	if length <= 0 || length == len(data) {
		return Object{}, errors.New("the machine code is cut short")
	}
	return Object{File: data[length:], Frame: frame}, nil
}

// A Level says how much effort the code generator makes.
type Level int

// The levels, with LLVM's numbers.
const (
	Unoptimised Level = C.LLVMCodeGenLevelNone
	Optimised   Level = C.LLVMCodeGenLevelDefault
)

// Compile is Optimise followed by Generate.
func (t Target) Compile(m Module, passes string) (Object, error) {
	if err := t.Optimise(m, passes); err != nil {
		return Object{}, err
	}
	return t.Generate(m, Optimised)
}

// Optimise runs a pipeline of passes over a module. The pipeline has the syntax of the option -passes of LLVM's opt.
func (t Target) Optimise(m Module, passes string) error {
	machine, err := t.machineFor(m, Optimised)
	if err != nil {
		return err
	}
	defer C.LLVMDisposeTargetMachine(machine)
	return m.runPasses(passes, machine)
}

// KeepOnly removes from a module all that one of its functions does not need.
func (m Module) KeepOnly(function string) error {
	return m.runPasses("internalize<preserve-gv="+function+">,globaldce", nil)
}

// runPasses needs no machine for passes that ask nothing about the processor.
func (m Module) runPasses(passes string, machine C.LLVMTargetMachineRef) error {
	options := C.LLVMCreatePassBuilderOptions()
	defer C.LLVMDisposePassBuilderOptions(options)
	return takeError(C.LLVMRunPasses(m.c, cString(passes), machine, options))
}

// Generate turns a module into machine code.
func (t Target) Generate(m Module, level Level) (Object, error) {
	machine, err := t.machineFor(m, level)
	if err != nil {
		return Object{}, err
	}
	defer C.LLVMDisposeTargetMachine(machine)
	// The C API cannot ask for the section .stack_sizes. But LLVM warns of each frame that is larger than
	// this attribute allows, and the warning gives the same number.
	context := Context{C.LLVMGetModuleContext(m.c)}
	for function := range m.Functions() {
		context.AddSetting(function, "warn-stack-size", "0")
	}
	emitted := C.emit(machine, m.c)
	file := takeBuffer(emitted.object) // there is one even after an error
	if emitted.error != nil {
		return Object{}, errors.New(takeMessage(emitted.error))
	}
	return Object{File: file, Frame: uint64(emitted.frame)}, nil
}

// machineFor makes a code generator for the target, and gives the module that target's name and data layout.
func (t Target) machineFor(m Module, level Level) (C.LLVMTargetMachineRef, error) {
	Host() // this registers the processor's family with LLVM
	var family C.LLVMTargetRef
	var message *C.char
	if C.LLVMGetTargetFromTriple(cString(t.Triple), &family, &message) != 0 {
		return nil, errors.New(takeMessage(message))
	}
	machine := C.LLVMCreateTargetMachine(family, cString(t.Triple), cString(t.CPU), cString(t.Features),
		C.LLVMCodeGenOptLevel(level), C.LLVMRelocPIC, C.LLVMCodeModelSmall)
	layout := C.LLVMCreateTargetDataLayout(machine)
	defer C.LLVMDisposeTargetData(layout)
	C.LLVMSetTarget(m.c, cString(t.Triple))
	C.LLVMSetModuleDataLayout(m.c, layout)
	return machine, nil
}

// SetOptions sets options of LLVM's command line, such as -disable-machine-licm. They hold for all of the process,
// so this is not for a host's, which may use LLVM itself. Call it once, before anything is compiled.
func SetOptions(options []string) {
	arguments := []*C.char{C.CString("clinic")}
	for _, option := range options {
		arguments = append(arguments, C.CString(option))
	}
	C.LLVMParseCommandLineOptions(C.int(len(arguments)), &arguments[0], arguments[0])
	for _, argument := range arguments {
		C.free(unsafe.Pointer(argument))
	}
}

func takeError(err C.LLVMErrorRef) error {
	if err == nil {
		return nil
	}
	message := C.LLVMGetErrorMessage(err)
	defer C.LLVMDisposeErrorMessage(message)
	return errors.New(C.GoString(message))
}
