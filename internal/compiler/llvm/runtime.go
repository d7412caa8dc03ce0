package llvm

/*
#cgo LDFLAGS: -lm
#define _GNU_SOURCE
#include <math.h>
#include <llvm-c/LLJIT.h>

// LLVM calls these where the processor has no instruction, as for rounding before SSE4.1.
#define MATH_FUNCTIONS(F) \
	F(fma) F(fmaf) F(floor) F(floorf) F(ceil) F(ceilf) F(trunc) F(truncf) F(roundeven) F(roundevenf)

static LLVMErrorRef define_math_functions(LLVMOrcLLJITRef jit) {
	LLVMJITSymbolFlags flags = {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0};
#define SYMBOL(name) {LLVMOrcLLJITMangleAndIntern(jit, #name), {(uintptr_t)name, flags}},
	LLVMOrcCSymbolMapPair symbols[] = {MATH_FUNCTIONS(SYMBOL)};
	LLVMOrcMaterializationUnitRef unit = LLVMOrcAbsoluteSymbols(symbols, sizeof symbols / sizeof *symbols);
	return LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit), unit);
}
*/
import "C"

// defineMathFunctions lets generated code call the C library's mathematical functions. The linker would look for them
// among the process's global symbols, which have them only if the host program itself links that library.
func defineMathFunctions(jit C.LLVMOrcLLJITRef) error {
	return takeError(C.define_math_functions(jit))
}
