package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clinic/internal/dev/testbuild"
)

func TestMain(m *testing.M) { testbuild.Main(m) }

// buildHost runs a compiler in the checkout, and puts its program beside the command.
func buildHost(t *testing.T, name string, compiler ...string) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(testbuild.Command(t)), name)
	if _, err := exec.LookPath(path); err == nil {
		return path
	}
	cmd := exec.Command(compiler[0], slices.Insert(compiler[1:], 1, "-o", path)...)
	cmd.Dir = testbuild.Root(t)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, output)
	}
	return path
}

func buildCHost(t *testing.T) string {
	t.Helper()
	return buildHost(t, "host", "gcc", "-g", "cmd/clinic/testdata/hosts/host.c", "-lOpenCL")
}

func buildLaunchesHost(t *testing.T) {
	t.Helper()
	buildHost(t, "launches", "gcc", "-g", "cmd/clinic/testdata/hosts/launches.c", "-lOpenCL")
}

func buildRadixSort(t *testing.T) string {
	t.Helper()
	return buildHost(t, "radixsort", "gcc", "-g", "examples/radixsort/main.c", "-lOpenCL")
}

// runScripts runs scripts with the command and the hosts in their PATH, and with further variables.
func runScripts(t *testing.T, scripts testscript.Params, variables ...string) {
	t.Helper()
	bin := filepath.Dir(testbuild.Command(t))
	variables = append(variables, "BIN="+bin, "LIBRARY="+testbuild.Library(t), "ROOT="+testbuild.Root(t))
	scripts.RequireExplicitExec = true
	scripts.Cmds = map[string]func(*testscript.TestScript, bool, []string){"status": execWithStatus, "type": typeTranscript}
	scripts.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
		env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
		env.Vars = append(env.Vars, variables...)
		return nil
	}
	testscript.Run(t, scripts)
}

func TestScripts(t *testing.T) {
	buildCHost(t)
	buildHost(t, "cpphost", "g++", "-g", "cmd/clinic/testdata/hosts/host.cpp", "-lOpenCL")
	buildHost(t, "gohost", "go", "build", "-buildvcs=false", "./cmd/clinic/testdata/hosts/gohost")
	buildRadixSort(t)
	runScripts(t, testscript.Params{Dir: "testdata/script"})
}

// execWithStatus is the command "status N PROGRAM ARGS", which is exec for a program that must exit with N.
func execWithStatus(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
