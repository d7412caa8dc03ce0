package icd

// #include <stdlib.h>
import "C"

import (
	"os"
	"unsafe"

	"clinic/internal/core/options"
)

// In a process that has lost the variables of its run, clinic's libOpenCL sets them again before it loads this library
// (loader/run.c). Go knows only the environment that the process started with, so they are copied from C's.
func init() {
	if hostVariable(options.RunVariable) == "" {
		return
	}
	for _, name := range []string{options.RunVariable, options.Variable} {
		if value := hostVariable(name); value != "" && os.Getenv(name) == "" {
			_ = os.Setenv(name, value) // it fails only for a bad name
		}
	}
}

func hostVariable(name string) string {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	return C.GoString(C.getenv(cName))
}
