// Package install finds the files of the installation that the running code belongs to.
//
// An installation is two directories side by side. The clinic command is in bin, and everything else is in lib.
// The pair can be moved anywhere, because it is found from the file that holds the running code. That file is the
// command, one of the helper programs, or the library inside a host program.
package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"sync"

	"clinic/internal/sys/procmaps"
)

// The files and folders in lib.
const (
	// Library is the OpenCL platform, which an ICD loader opens.
	Library = "libclinic" + librarySuffix
	// HeapLibrary is preloaded into a host program, to learn the bounds of its blocks from malloc.
	HeapLibrary = "libclinic-heap" + librarySuffix
	// LoaderFolder holds clinic's own libOpenCL, and the library that leads other ICD loaders to clinic.
	LoaderFolder = "clinic-loader"
	// LibclcFolder holds clinic's copy of libclc, which has the built-in functions.
	LibclcFolder = "libclc"

	// Worker stands in for a host program, for the commands that need a compiler but have no host.
	Worker = "clinic-worker" + programSuffix
	// CodeGenerator runs LLVM on a module that is too large to be compiled inside the host's process.
	CodeGenerator = "clinic-codegen" + programSuffix
	// Vendor holds another vendor's driver.
	Vendor = "clinic-vendor" + programSuffix
	// SelfTest is the host program that 'clinic doctor' runs.
	SelfTest = "clinic-selftest" + programSuffix
)

// Find returns the absolute path of a file in lib, such as Library. If it is missing, the error says what to do.
func Find(name string) (string, error) {
	lib, err := libDirectory()
	if err != nil {
		return "", err
	}
	path := filepath.Join(lib, name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is missing: build it with 'make', and keep bin and lib side by side", path)
	}
	return path, nil
}

var libDirectory = sync.OnceValues(func() (string, error) {
	file, err := ownFile()
	if err != nil {
		return "", fmt.Errorf("cannot find clinic's own files: %w", err)
	}
	return libDirectoryOf(file), nil
})

// BuildID returns a text that differs between any two builds of the running code. It fails if that was linked without
// one, or if its file has been replaced since it was loaded.
var BuildID = sync.OnceValues(func() (string, error) {
	file, err := ownFile()
	if err != nil {
		return "", err
	}
	return buildIDOf(file)
})

var errNoBuildID = errors.New("clinic was linked without a build ID")

// libDirectoryOf returns the lib directory that belongs to one of an installation's programs or libraries.
// A directory that holds the library counts as lib under any name, such as lib64.
func libDirectoryOf(file string) string {
	directory := filepath.Dir(file)
	if _, err := os.Stat(filepath.Join(directory, Library)); err == nil {
		return directory
	}
	return filepath.Join(directory, "..", "lib")
}

// ownFile returns the file that this code was loaded from. Inside the library, os.Executable would name the host.
func ownFile() (string, error) {
	mappings, err := procmaps.Read()
	if err != nil {
		return "", err
	}
	address := reflect.ValueOf(libDirectoryOf).Pointer()
	code, _ := mappings.At(uint64(address))
	if !filepath.IsAbs(code.Name) {
		return "", fmt.Errorf("the code at %#x comes from no file", address)
	}
	return code.Name, nil
}
