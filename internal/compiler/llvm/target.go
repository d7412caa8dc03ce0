package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
*/
import "C"

import (
	"errors"
	"slices"
	"strings"
	"sync"
)

// A Target is a processor to generate code for.
type Target struct {
	Triple, CPU string
	Features    string // such as "+avx2,-avx512f"
}

// Host returns the processor that the program runs on.
var Host = sync.OnceValue(func() Target {
	C.LLVMInitializeNativeTarget()
	C.LLVMInitializeNativeAsmPrinter()
	features := strings.Split(takeMessage(C.LLVMGetHostCPUFeatures()), ",")
	slices.Sort(features) // LLVM's order varies, and this is part of cache keys
	return Target{takeMessage(C.LLVMGetDefaultTargetTriple()), takeMessage(C.LLVMGetHostCPUName()), strings.Join(features, ",")}
})

// Has reports whether the processor has a feature.
func (t Target) Has(feature string) bool {
	return slices.Contains(strings.Split(t.Features, ","), "+"+feature)
}

// Lacks reports whether the processor is an x86 one without a feature of that family.
func (t Target) Lacks(feature string) bool {
	return strings.HasPrefix(t.Triple, "x86_64") && !t.Has(feature)
}

// Compile runs a pipeline of passes, in the syntax of opt, over a module, and returns it as an object file.
func (t Target) Compile(m Module, passes string) ([]byte, error) {
	var target C.LLVMTargetRef
	var message *C.char
	if C.LLVMGetTargetFromTriple(cString(t.Triple), &target, &message) != 0 {
		return nil, errors.New(takeMessage(message))
	}
	machine := C.LLVMCreateTargetMachine(target, cString(t.Triple), cString(t.CPU), cString(t.Features),
		C.LLVMCodeGenLevelDefault, C.LLVMRelocPIC, C.LLVMCodeModelSmall)
	defer C.LLVMDisposeTargetMachine(machine)
	layout := C.LLVMCreateTargetDataLayout(machine)
	defer C.LLVMDisposeTargetData(layout)
	C.LLVMSetTarget(m.c, cString(t.Triple))
	C.LLVMSetModuleDataLayout(m.c, layout)

	options := C.LLVMCreatePassBuilderOptions()
	defer C.LLVMDisposePassBuilderOptions(options)
	if err := takeError(C.LLVMRunPasses(m.c, cString(passes), machine, options)); err != nil {
		return nil, err
	}
	var object C.LLVMMemoryBufferRef
	if C.LLVMTargetMachineEmitToMemoryBuffer(machine, m.c, C.LLVMObjectFile, &message, &object) != 0 {
		return nil, errors.New(takeMessage(message))
	}
	return takeBuffer(object), nil
}

func takeError(err C.LLVMErrorRef) error {
	if err == nil {
		return nil
	}
	message := C.LLVMGetErrorMessage(err)
	defer C.LLVMDisposeErrorMessage(message)
	return errors.New(C.GoString(message))
}
