package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clinic/internal/testbuild"
)

// Whichever loader a program has, it is either checked, or the run fails and says why.
func TestLoaders(t *testing.T) {
	buildCHost(t)
	loader, err := exec.Command("gcc", "-print-file-name=libOpenCL.so.1").Output()
	if err != nil {
		t.Fatal(err)
	}
	runScripts(t, testscript.Params{Dir: "testdata/loaders"},
		"SYSTEM_LOADER="+strings.TrimSpace(string(loader)),
		"VENDORS="+filepath.Dir(testbuild.RealDriver),
		"HOSTS="+filepath.Join(testbuild.Root(t), "cmd/clinic/testdata/hosts"))
}

func TestKilledDebuggerSaysThatTheRunIsIncomplete(t *testing.T) {
	c := startDebugger(t, withSpinningKernel(t), "--batch", "--ex", "run", buildCHost(t), "build", "spin.cl", "pid", "launch")
	c.awaitPID()
	c.check(c.cmd.Process.Signal(syscall.SIGTERM))
	c.await("not fully checked, as the debugger ended the program")
	c.end(128 + int(syscall.SIGTERM))
}
