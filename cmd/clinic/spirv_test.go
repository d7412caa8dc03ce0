package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clinic/internal/compiler/llvm"
	"clinic/internal/sys/helper"
)

// TestSPIRV runs the scripts that need the translator of LLVM's own release, whose directory they get in $TRANSLATOR.
func TestSPIRV(t *testing.T) {
	path, release, _ := helper.Translator(llvm.MajorVersion) // the release is 0 after an error
	if release != llvm.MajorVersion {
		t.Skipf("llvm-spirv-%d is missing; 'make test' installs it", llvm.MajorVersion)
	}
	runScripts(t, testscript.Params{Dir: "testdata/spirv"},
		"TRANSLATOR="+filepath.Dir(path), fmt.Sprint("LLVM=", llvm.MajorVersion))
}
