package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clinic/internal/dev/testbuild"
)

// TestWithDrivers runs the scripts of compare, --capture and --on. They have the host "launches", a real driver in $REAL,
// and in $FAULTY one that wraps it.
func TestWithDrivers(t *testing.T) {
	library, err := os.ReadFile(testbuild.RealDriver)
	if err != nil {
		t.Fatalf("the tests need Debian's pocl-opencl-icd: %v", err)
	}
	buildLaunchesHost(t)
	faulty := buildHost(t, "libfaulty.so", "gcc", "-shared", "-fPIC", "cmd/clinic/testdata/drivers/faulty.c",
		"-DREAL_LIBRARY="+strconv.Quote(strings.TrimSpace(string(library))))
	scripts, _ := filepath.Glob("testdata/compare/*.txtar") // the pattern is sound
	runScripts(t, testscript.Params{Files: append(scripts, "testdata/drivers/on.txtar")},
		"POCL_CACHE_DIR="+t.TempDir(), "REAL="+testbuild.RealDriver, "FAULTY="+faulty)
}
