package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>

static void keepFirstError(LLVMDiagnosticInfoRef info, void *slot) {
	char **message = slot;
	if (LLVMGetDiagInfoSeverity(info) == LLVMDSError && !*message)
		*message = LLVMGetDiagInfoDescription(info);
}

// Without a handler, LLVM ends the process on an error.
static char *linkModules(LLVMModuleRef to, LLVMModuleRef from) {
	LLVMContextRef context = LLVMGetModuleContext(to);
	char *message = NULL;
	LLVMContextSetDiagnosticHandler(context, keepFirstError, &message);
	LLVMBool failed = LLVMLinkModules2(to, from);
	LLVMContextSetDiagnosticHandler(context, NULL, NULL);
	return failed && !message ? LLVMCreateMessage("the modules cannot be linked") : message;
}
*/
import "C"

import "errors"

// Link moves the contents of other, which it destroys, into m.
func (m Module) Link(other Module) error {
	if message := C.linkModules(m.c, other.c); message != nil {
		return errors.New(takeMessage(message))
	}
	return nil
}

// MakeWeak lets a definition give way to another of the same name.
func (v Value) MakeWeak() { C.LLVMSetLinkage(v.c, C.LLVMWeakODRLinkage) }
