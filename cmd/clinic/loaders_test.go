package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"clinic/internal/dev/testbuild"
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
	host := buildCHost(t)
	c := startDebugger(t, withSpinningKernel(t), "--batch", "--ex", "run", host, "build", "spin.cl", "pid", "launch")
	c.awaitPID()
	c.check(c.cmd.Process.Signal(syscall.SIGTERM))
	c.await("not fully checked, as the debugger ended the program")
	c.end(128 + int(syscall.SIGTERM))
}

func TestKilledAdapterSaysThatTheRunIsIncomplete(t *testing.T) {
	clinic := testbuild.Command(t)
	patience, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(patience, clinic, "dap")
	cmd.Dir = withSpinningKernel(t)
	cmd.Env = testbuild.Environ()
	s := &session{T: t, cmd: cmd}
	requests, err := cmd.StdinPipe()
	s.check(err)
	events, err := cmd.StdoutPipe()
	s.check(err)
	s.lines = bufio.NewScanner(events)
	s.check(cmd.Start())

	const message = `{"seq": %d, "type": "request", "command": %q, "arguments": %s}`
	const arguments = `{"program": %q, "args": ["build", "spin.cl", "pid", "launch"], "noDebug": true}`
	launch := fmt.Sprintf(arguments, buildCHost(t))
	for i, request := range [][2]string{{"initialize", "{}"}, {"launch", launch}} {
		body := fmt.Sprintf(message, i+1, request[0], request[1])
		_, err := fmt.Fprintf(requests, "Content-Length: %d\r\n\r\n%s", len(body), body)
		s.check(err)
	}
	// No newline follows a message, but the body of an event ends with two braces.
	s.lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.Index(data, []byte("}}")); end >= 0 {
			return end + 2, data[:end], nil
		}
		return 0, nil, nil
	})
	s.await("pid ") // which may share an event with the line before it
	s.check(cmd.Process.Signal(syscall.SIGTERM))
	s.await("not fully checked, as the debugger ended the program")
	s.end(0)
}
