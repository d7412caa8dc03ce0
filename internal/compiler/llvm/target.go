package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
*/
import "C"

import (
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
	return Target{
		Triple:   takeMessage(C.LLVMGetDefaultTargetTriple()),
		CPU:      takeMessage(C.LLVMGetHostCPUName()),
		Features: strings.Join(features, ","),
	}
})

// Has reports whether the processor has a feature.
func (t Target) Has(feature string) bool {
	return slices.Contains(strings.Split(t.Features, ","), "+"+feature)
}

// Lacks reports whether the processor is an x86 one without a feature of that family.
func (t Target) Lacks(feature string) bool {
	return strings.HasPrefix(t.Triple, "x86_64") && !t.Has(feature)
}
