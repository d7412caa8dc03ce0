package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"clinic/internal/dev/testbuild"
)

// processes returns the names of those that live in the terminal's session.
func (s *session) processes() (names []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is well formed
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // it may just have ended
		_, rest, _ := strings.Cut(string(stat), "(")
		name, rest, _ := strings.Cut(rest, ") ")
		var state string
		var parent, group, leader int
		if _, err := fmt.Sscan(rest, &state, &parent, &group, &leader); err == nil && leader == s.cmd.Process.Pid && state != "Z" {
			names = append(names, name)
		}
	}
	return names
}

func (s *session) awaitProcesses(wanted func(names []string) bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !wanted(s.processes()); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("the processes are %q, after\n%s", s.processes(), s.screen)
		}
	}
}

func TestSignalsLeaveNoProcessBehind(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		// Clang takes for ever to expand this, in little memory.
		"endless.cl": "#define M0 +1\n" + doubling("#define M%d M%d M%[2]d") + "#if M40\n#endif\n",
		"spin.cl":    "kernel void k(volatile global int *a) { for (long n = 1; a[0] == 0 && n; n++) {} }\n",
		"spin.sim":   "spin.cl k 1 1 1 1 1 1 <size=4 fill=0>\n",
	})
	for helper, args := range map[string][]string{
		"clang":         {buildCHost(t), "build", dir + "/endless.cl"},
		"clinic-vendor": {"--on", testbuild.RealDriver, buildCHost(t), "build", dir + "/spin.cl", "launch"},
		"clinic-worker": {dir + "/spin.sim"},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
			t.Run(helper+" "+signal.String(), func(t *testing.T) {
				s := start(t, true, "POCL_CACHE_DIR="+dir, args...)
				s.awaitProcesses(func(names []string) bool { return slices.Contains(names, helper) })
				if signal == syscall.SIGINT {
					s.pressCtrlC()
				} else {
					s.check(s.cmd.Process.Signal(signal))
				}
				s.awaitProcesses(func(names []string) bool { return len(names) == 0 })
				if s.cmd.Wait() == nil {
					t.Error("the run passed")
				}
			})
		}
	}
}
