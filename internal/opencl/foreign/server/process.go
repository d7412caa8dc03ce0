package server

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void die_of(int number) { signal(number, SIG_DFL); }
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"clinic/internal/opencl/foreign/wire"
)

func prepareProcess() {
	// Go would print its own stacks for a driver's crash, and hide the signal behind an exit status.
	for _, signal := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT, unix.SIGTRAP} {
		C.die_of(C.int(signal))
	}
	// A linker that the driver runs must not keep the client waiting for the end of the stream.
	unix.CloseOnExec(wire.SocketDescriptor)
	unix.CloseOnExec(wire.WindowDescriptor)
	go dieWithParent(os.Getppid())
}

// dieWithParent ends the process even if the driver hangs. The socket alone would not tell, as a forked host
// shares it, and the kernel's own signal for this follows the thread that forked, not the process.
func dieWithParent(parent int) {
	const napMilliseconds = 500
	for socket := []unix.PollFd{{Fd: wire.SocketDescriptor}}; socket[0].Revents == 0 && os.Getppid() == parent; {
		_, _ = unix.Poll(socket, napMilliseconds) // an interruption only shortens the nap
	}
	unix.Exit(0)
}

// load makes a library the only one that the ICD loader knows. It opens it first, as loaders do not say why they cannot.
func load(library string) error {
	path, entry := C.CString(library), C.CString("clGetExtensionFunctionAddress")
	defer C.free(unsafe.Pointer(path))
	defer C.free(unsafe.Pointer(entry))
	handle := C.dlopen(path, C.RTLD_LAZY|C.RTLD_LOCAL)
	if handle == nil {
		return errors.New(C.GoString(C.dlerror()))
	}
	if C.dlsym(handle, entry) == nil {
		return fmt.Errorf("%s is not an OpenCL driver", library)
	}
	// The first is for ocl-icd, and the second for Khronos's loader, which then finds no directory to add.
	return errors.Join(os.Setenv("OCL_ICD_VENDORS", library), os.Setenv("OCL_ICD_FILENAMES", library))
}

// flushOutput writes out what a kernel printed through the C library.
func flushOutput() { C.fflush(C.stdout) }
