package llvm

/*
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/OrcEE.h>

static LLVMOrcObjectLayerRef listening_layer(void *listener, LLVMOrcExecutionSessionRef session, const char *triple) {
	LLVMOrcObjectLayerRef layer = LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
	LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener(layer, listener);
	return layer;
}

static LLVMOrcLLJITBuilderRef listening_builder(LLVMJITEventListenerRef listener) {
	LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
	LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, listening_layer, listener);
	return builder;
}
*/
import "C"

import (
	"errors"
	"sync"
	"unsafe"
)

// A Listener is a program that is told of the code that is linked.
type Listener uint8

// The listeners.
const (
	Nobody Listener = iota
	GDB
	Perf
)

// linkers has one of LLVM's ORC linkers for each listener. Each is made when it is first needed.
var linkers = map[Listener]func() (C.LLVMOrcLLJITRef, error){
	Nobody: sync.OnceValues(func() (C.LLVMOrcLLJITRef, error) { return newLinker(nil) }),
	GDB: sync.OnceValues(func() (C.LLVMOrcLLJITRef, error) {
		return listeningLinker(C.LLVMCreateGDBRegistrationListener())
	}),
	Perf: sync.OnceValues(func() (C.LLVMOrcLLJITRef, error) {
		return listeningLinker(C.LLVMCreatePerfJITEventListener())
	}),
}

func listeningLinker(listener C.LLVMJITEventListenerRef) (C.LLVMOrcLLJITRef, error) {
	if listener == nil {
		return nil, errors.New("this LLVM was built without support for perf")
	}
	return newLinker(C.listening_builder(listener))
}

func newLinker(builder C.LLVMOrcLLJITBuilderRef) (jit C.LLVMOrcLLJITRef, err error) {
	Host() // this registers the processor's family with LLVM
	if err = takeError(C.LLVMOrcCreateLLJIT(&jit, builder)); err != nil {
		return nil, err
	}
	heldByGo(unsafe.Pointer(jit))
	return jit, defineMathFunctions(jit)
}
