package native

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static void use_default_action(int number) { signal(number, SIG_DFL); }

static size_t thread_stack_size(void) {
	pthread_attr_t attributes;
	size_t size = 0;
	pthread_attr_init(&attributes);
	pthread_attr_getstacksize(&attributes, &size);
	pthread_attr_destroy(&attributes);
	return size;
}
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

func loadLibrary(path, symbol string) (bool, error) {
	runtime.LockOSThread() // dlerror answers for the calling thread
	defer runtime.UnlockOSThread()
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	cSymbol := C.CString(symbol)
	defer C.free(unsafe.Pointer(cSymbol))
	handle := C.dlopen(cPath, C.RTLD_LAZY|C.RTLD_LOCAL)
	if handle == nil {
		return false, errors.New(C.GoString(C.dlerror()))
	}
	return C.dlsym(handle, cSymbol) != nil, nil
}

func dieOfFaults() {
	for _, signal := range []C.int{C.SIGSEGV, C.SIGBUS, C.SIGILL, C.SIGFPE, C.SIGABRT, C.SIGTRAP} {
		C.use_default_action(signal)
	}
}

func threadStackSize() uint64 { return uint64(C.thread_stack_size()) }
