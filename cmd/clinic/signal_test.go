package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"clinic/internal/dev/testbuild"
)

// A session is a run of the command on a terminal of its own.
type session struct {
	*testing.T
	cmd      *exec.Cmd
	terminal *os.File
	lines    *bufio.Scanner
	screen   string
}

// start runs "clinic run ARGS". Only a controlling terminal turns Ctrl-C into a signal.
func start(t *testing.T, controlling bool, env string, args ...string) *session {
	t.Helper()
	cmd := exec.Command(testbuild.Command(t), append([]string{"run"}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(testbuild.Environ(), "TERM=xterm", "NO_COLOR=", "TMPDIR="+t.TempDir(), env)
	terminal, err := pty.StartWithAttrs(cmd, nil, &syscall.SysProcAttr{Setsid: true, Setctty: controlling})
	if err != nil {
		t.Fatal(err)
	}
	stop := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	watchdog := time.AfterFunc(time.Minute, stop)
	t.Cleanup(func() {
		if watchdog.Stop(); t.Failed() {
			stop()
		}
		_ = terminal.Close()
	})
	return &session{T: t, cmd: cmd, terminal: terminal, lines: bufio.NewScanner(terminal)}
}

// await reads up to the next line that has the text.
func (s *session) await(text string) {
	s.Helper()
	for s.lines.Scan() {
		if s.screen += s.lines.Text() + "\n"; strings.Contains(s.lines.Text(), text) {
			return
		}
	}
	s.Fatalf("no %q in\n%s", text, s.screen)
}

func (s *session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) pressCtrlC() {
	s.Helper()
	_, err := s.terminal.WriteString("\x03")
	s.check(err)
}

func (s *session) catchesInterrupt(pid string) bool {
	s.Helper()
	status, err := os.ReadFile("/proc/" + pid + "/status")
	s.check(err)
	_, line, _ := strings.Cut(string(status), "SigCgt:")
	var caught uint64
	_, err = fmt.Sscanf(line, "%x", &caught)
	s.check(err)
	return caught&(1<<(syscall.SIGINT-1)) != 0
}

// end waits until every process has left the terminal.
func (s *session) end(status int) {
	s.Helper()
	for s.lines.Scan() {
		s.screen += s.lines.Text() + "\n"
	}
	if err := s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != status {
		s.Errorf("%v, want status %d, after\n%s", err, status, s.screen)
	}
}

func TestColourOnATerminal(t *testing.T) {
	for env, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false, "CLINIC_OPTIONS=--color never": false} {
		s := start(t, true, env, buildCHost(t), "misuse")
		s.end(66)
		if strings.Contains(s.screen, "\x1b[1;31merror:") != want || strings.Contains(s.screen, "\x1b") != want {
			t.Errorf("with %s:\n%q", env, s.screen)
		}
	}
}

func TestSignalsReachTheProgram(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		s := start(t, false, "NO_COLOR=1", buildCHost(t), "misuse", "say", "ready", "sleep")
		s.await("ready")
		s.check(s.cmd.Process.Signal(signal))
		s.await("clinic: 1 error")
		s.end(128 + int(signal))
	}
}

func TestSignalReachesAHostBehindAShell(t *testing.T) {
	s := start(t, false, "NO_COLOR=1", "sh", "-c", buildCHost(t)+" say ready sleep; true")
	s.await("ready")
	s.check(s.cmd.Process.Signal(syscall.SIGTERM))
	s.end(128 + int(syscall.SIGTERM))
	if strings.Contains(s.screen, "still using OpenCL") {
		t.Error(s.screen)
	}
}

func TestCtrlCIsNotDoubled(t *testing.T) {
	// The launcher deals with signals in order, so a second SIGINT would come before SIGUSR1.
	s := start(t, true, "NO_COLOR=1", "sh", "-c", `trap 'echo interrupted' INT; trap 'exit 7' USR1; echo ready; while :; do sleep 0.02; done`)
	s.await("ready")
	s.check(s.cmd.Process.Signal(syscall.SIGSTOP))
	s.pressCtrlC()
	s.await("interrupted")
	s.check(s.cmd.Process.Signal(syscall.SIGCONT))
	s.check(s.cmd.Process.Signal(syscall.SIGUSR1))
	s.end(7)
	if strings.Count(s.screen, "interrupted") != 1 {
		t.Error(s.screen)
	}
}

func TestCtrlCSaysWhereTheKernelStands(t *testing.T) {
	kernel := filepath.Join(withSpinningKernel(t), "spin.cl")
	s := start(t, true, "NO_COLOR=1", "--engine=interp", "sh", "-c", buildCHost(t)+" build "+kernel+" pid launch; true")
	s.await("pid ")
	// The library catches SIGINT only while a long launch is running.
	for pid := strings.Fields(s.lines.Text())[1]; !s.catchesInterrupt(pid); {
		time.Sleep(10 * time.Millisecond)
	}
	s.pressCtrlC()
	s.await("spin.cl:3")
	s.await("clinic: 1 error")
	s.end(128 + int(syscall.SIGINT))
}
