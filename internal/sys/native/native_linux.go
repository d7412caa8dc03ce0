package native

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

static void use_default_action(int number) { signal(number, SIG_DFL); }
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
