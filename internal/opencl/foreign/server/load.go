package server

// #include <stdio.h>
import "C"

import (
	"errors"
	"fmt"
	"os"

	"clinic/internal/sys/native"
)

// load makes a library the only driver that the ICD loader knows.
// It opens the library itself first, because loaders do not say why they cannot.
func load(library string) error {
	isDriver, err := native.LoadLibrary(library, "clGetExtensionFunctionAddress")
	if err != nil {
		return err
	}
	if !isDriver {
		return fmt.Errorf("%s is not an OpenCL driver", library)
	}
	// The first is for ocl-icd, and the second for Khronos's loader, which then finds no directory to add.
	return errors.Join(os.Setenv("OCL_ICD_VENDORS", library), os.Setenv("OCL_ICD_FILENAMES", library))
}

// flushOutput writes out what a kernel printed through the C library.
func flushOutput() { C.fflush(C.stdout) }
