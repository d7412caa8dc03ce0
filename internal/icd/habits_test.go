package icd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"clinic/internal/dev/testbuild"
)

// status is the exit status as a shell has it.
func (o outcome) status() int {
	if wait := o.Sys().(syscall.WaitStatus); wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return o.ExitCode()
}

// Whatever a host does, alone or under the launcher, it ends in its own way, and every form of report has its mistake.
func TestHabitsOfHosts(t *testing.T) {
	const crashed, killed = 128 + int(syscall.SIGSEGV), 128 + int(syscall.SIGKILL)
	for name, want := range map[string]struct {
		host
		status int
		also   string // a finding before the usual one
	}{
		"ignores_children": {status: 66}, "reaps_children": {status: 66},
		"closes_streams": {status: 66}, "loses_its_reader": {status: 66},
		"forks_first": {status: 66}, "forks_in_a_launch": {status: 66},
		"has_a_timer": {status: 66}, "waits_for_signals": {status: 66},
		"overruns_mappings":   {status: 66, also: "past the end of a mapping"},
		"has_fast_math":       {host: host{cflags: []string{"-ffast-math"}, settings: "--engine interp"}, status: 66},
		"has_fast_math, JIT":  {host: host{cflags: []string{"-ffast-math"}, settings: "--engine jit"}, status: 66},
		"frees_lent_memory":   {host: host{settings: "--engine jit"}, status: 66, also: "cannot be accessed"},
		"leaves_commands":     {host: host{settings: "--engine jit"}, status: 3},
		"exits_in_a_handler":  {status: 3},
		"exits_in_a_callback": {status: 3},
		"crashes":             {status: crashed}, "crashes_in_a_callback": {status: crashed}, "is_killed": {status: killed},
	} {
		for _, launched := range []bool{false, true} {
			t.Run(name+map[bool]string{true: ", launched"}[launched], func(t *testing.T) {
				t.Parallel()
				h, report := want.host, filepath.Join(t.TempDir(), "report")
				habit, _, _ := strings.Cut(name, ",")
				h.name, h.args, h.launched = "habits", []string{habit}, launched
				h.settings += " --report '" + report + ".sarif' --report '" + report + ".html'"
				o := h.run(t)
				if o.status() != want.status || strings.Contains(o.stderr, "goroutine") || strings.Contains(o.stderr, "clinic itself") {
					t.Fatalf("the host ended with %v, and should with status %d:\n%s", o.ProcessState, want.status, o.stderr)
				}
				checkReports(t, o, report, want.also)
			})
		}
	}
}

func checkReports(t *testing.T, o outcome, report, also string) {
	t.Helper()
	const mistake = "clCreateBuffer: the size is 0"
	wanted := []string{mistake}
	if also != "" {
		wanted = []string{also, mistake}
	}
	sarif, _ := os.ReadFile(report + ".sarif")
	page, _ := os.ReadFile(report + ".html")
	if len(o.findings) != len(wanted) || !json.Valid(sarif) || !strings.Contains(string(page), "</html>") {
		t.Fatalf("the reports are not whole:\n%+v\n%s\n%s", o.findings, sarif, page)
	}
	for i, text := range wanted {
		for form, report := range map[string]string{"JSON": o.findings[i].Message, "SARIF": string(sarif), "HTML": string(page)} {
			if !strings.Contains(report, text) {
				t.Errorf("the %s report lacks %q:\n%s", form, text, report)
			}
		}
	}
}

func TestAnotherDriverInTheProcess(t *testing.T) {
	other, err := os.ReadFile(testbuild.RealDriver)
	if err != nil {
		t.Fatalf("the tests need Debian's pocl-opencl-icd: %v", err)
	}
	vendors := t.TempDir()
	for name, library := range map[string][]byte{"other.icd": other, "clinic.icd": []byte(testbuild.Library(t))} {
		if err := os.WriteFile(filepath.Join(vendors, name), library, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, first := range []string{"0", "1"} {
		h := host{name: "neighbour", args: []string{first}, settings: "--engine jit", env: []string{"OCL_ICD_VENDORS=" + vendors + "/", "POCL_CACHE_DIR=" + t.TempDir()}}
		o := h.run(t)
		o.exited(t, 66)
		h.checkMarks(t, o.findings)
	}
}

func TestEveryEntryPointRefusesBadArguments(t *testing.T) {
	for _, launched := range []bool{false, true} { // through the system's loader, and through clinic's own
		host{name: "refusals", settings: "--checks none", launched: launched}.run(t).exited(t, 0)
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	// With its usual setting, the garbage collector would let the heap grow for much of the run.
	host{name: "churn", args: []string{"160000"}, env: []string{"GOGC=10"}, settings: "--engine jit"}.run(t).exited(t, 0)
}

func TestWorkRefusedToAForkedChildIsNoPass(t *testing.T) {
	for habit, status := range map[string]int{"works_in_a_child": 125, "tidies_in_a_child": 66} {
		o := host{name: "habits", args: []string{habit}, launched: true}.run(t)
		if o.exited(t, status); !strings.Contains(o.stderr, "OpenCL cannot be used in a process that was forked") {
			t.Errorf("the host that %s said:\n%s", habit, o.stderr)
		}
	}
}
