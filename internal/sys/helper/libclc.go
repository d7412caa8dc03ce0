package helper

import (
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"clinic/internal/sys/procmaps"
)

// LibclcPath is libclc's build for NVPTX, which is plain LLVM IR without a target's intrinsics.
// The builds for other targets lie beside it.
var LibclcPath = findLibclc()

// findLibclc prefers the copy that make puts in lib/libclc. The system's libclc may be of another release of LLVM,
// and serves only where there is no such copy, as on systems other than Debian and Ubuntu.
func findLibclc() string {
	const name = "nvptx64--.bc"
	own := filepath.Join(installation(), "lib", "libclc", name)
	if filepath.IsAbs(own) && exists(own) {
		return own
	}
	return filepath.Join("/usr/lib/clc", name)
}

// installation returns the directory that holds clinic's bin and lib, whichever of their files this code is part of.
// A package's tests are linked in a temporary directory, so for them it is the checkout.
func installation() string {
	if testing.Testing() {
		_, thisFile, _, _ := runtime.Caller(0)
		return filepath.Join(filepath.Dir(thisFile), "../../..")
	}
	mappings, _ := procmaps.Read() // without them the result is a relative path
	code, _ := mappings.At(uint64(reflect.ValueOf(Find).Pointer()))
	return filepath.Dir(filepath.Dir(code.Name))
}
