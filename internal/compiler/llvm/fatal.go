package llvm

/*
#include <llvm-c/ErrorHandling.h>

void clinicLLVMFatal(char *reason);
*/
import "C"

func init() { C.LLVMInstallFatalErrorHandler(C.LLVMFatalErrorHandler(C.clinicLLVMFatal)) }

// clinicLLVMFatal must not return, or LLVM aborts the host. The panic skips LLVM's frames, and leaks what they own.
//
//export clinicLLVMFatal
func clinicLLVMFatal(reason *C.char) { panic("LLVM: " + C.GoString(reason)) }
