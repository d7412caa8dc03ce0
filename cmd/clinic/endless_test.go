package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"clinic/internal/dev/testbuild"
)

// The stray read gives 0, so the loop never ends.
const endlessKernel = "kernel void k(global int *a) { uint i = 0; while (a[i] != 7) i++; a[get_global_id(0)] = i; }"

// A CI job's time limit kills the launcher and the program at once, so the report must hold the finding before that.
func TestFindingOfAnEndlessLaunchOutlivesAKill(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, map[string]string{"k.cl": endlessKernel})
	report := filepath.Join(dir, "found.jsonl")
	s := start(t, false, "", "--report", report, "--", buildCHost(t), "build", filepath.Join(dir, "k.cl"), "launch")
	s.await("kernel 'k' is still running")
	s.await("out-of-bounds read")
	s.await("launched at")
	reported := func() bool {
		text, _ := os.ReadFile(report) // it appears in time
		return strings.Contains(string(text), `"kind":"out-of-bounds"`)
	}
	for deadline := time.Now().Add(time.Minute); !reported() && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	s.check(syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL))
	_ = s.cmd.Wait() // it was killed
	if !reported() {
		t.Error("the report lacks the finding")
	}
}

// With --exact the model never ends either, so the finding comes only if the launch does not wait for it.
func TestProfileShowsTheFindingOfAnEndlessLaunch(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(testbuild.Command(t), "profile", "--exact", "--", buildCHost(t), "build", "k.cl", "launch")
	cmd.Dir = writeFiles(t, map[string]string{"k.cl": endlessKernel})
	cmd.Env = append(testbuild.Environ(), "TMPDIR="+t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s := &session{T: t, cmd: cmd}
	stderr, err := cmd.StderrPipe()
	s.check(err)
	s.lines = bufio.NewScanner(stderr)
	s.check(cmd.Start())
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	watchdog := time.AfterFunc(time.Minute, kill)
	t.Cleanup(func() {
		watchdog.Stop()
		kill()
		_ = cmd.Wait() // it was killed
	})
	s.await("kernel 'k' is still running")
	s.await("out-of-bounds read")
}

func TestFindingOfALongLaunchIsPrintedAndReportedOnce(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, map[string]string{"k.cl": endlessKernel, "k.sim": "k.cl k 8 1 1 8 1 1 <size=32 fill=0>"})
	status, _, stderr := runIn(t, dir, "", testbuild.Command(t), "kernel", "--timeout", "2s", "--report", "found.jsonl", "k.sim")
	if status != 66 || strings.Count(stderr, "error: out-of-bounds read") != 1 {
		t.Errorf("status %d:\n%s", status, stderr)
	}
	report, err := os.ReadFile(filepath.Join(dir, "found.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	if kinds := regexp.MustCompile(`"kind":"(out-of-bounds|hang)"`).FindAll(report, -1); len(kinds) != 2 {
		t.Errorf("want the read and the stop, once each:\n%s", report)
	}
}
