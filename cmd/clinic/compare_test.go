package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clinic/internal/testbuild"
)

// TestWithDrivers runs the scripts of compare, --capture and --on. They have the host "launches", a real driver in $REAL,
// and in $FAULTY one that wraps it.
func TestWithDrivers(t *testing.T) {
	library, err := os.ReadFile(testbuild.RealDriver)
	if err != nil {
		t.Fatalf("the tests need Debian's pocl-opencl-icd: %v", err)
	}
	bin := filepath.Dir(buildHost(t, "launches", "gcc", "-g", "cmd/clinic/testdata/hosts/launches.c", "-lOpenCL"))
	faulty := buildHost(t, "libfaulty.so", "gcc", "-shared", "-fPIC", "cmd/clinic/testdata/drivers/faulty.c",
		"-DREAL_LIBRARY="+strconv.Quote(strings.TrimSpace(string(library))))
	driverCache := t.TempDir()
	scripts, _ := filepath.Glob("testdata/compare/*.txtar") // the pattern is sound
	testscript.Run(t, testscript.Params{
		Files:               append(scripts, "testdata/drivers/on.txtar"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("POCL_CACHE_DIR", driverCache)
			env.Setenv("ROOT", testbuild.Root(t))
			env.Setenv("REAL", testbuild.RealDriver)
			env.Setenv("FAULTY", faulty)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": execWithStatus},
	})
}
