package icd

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/core/finding"
	"clinic/internal/dev/testbuild"
)

func TestMain(m *testing.M) { testbuild.Main(m) }

// A host is a C program of testdata that runs through the system's ICD loader.
type host struct {
	name     string
	cflags   []string
	args     []string
	env      []string
	settings string
	launched bool // by clinic run
}

type outcome struct {
	*os.ProcessState
	stderr   string
	findings []finding.Finding
}

func (h host) source() string { return filepath.Join("testdata", h.name+".c") }

func (h host) run(t *testing.T) (o outcome) {
	t.Helper()
	library := testbuild.Library(t)
	flags := slices.Concat([]string{"-g", h.source(), "-lOpenCL", "-lm", "-pthread"}, h.cflags)
	program := testbuild.CProgram(t, h.name, flags...)
	report := filepath.Join(t.TempDir(), "report.jsonl")
	patience, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(patience, program, h.args...)
	if h.launched {
		cmd = exec.CommandContext(patience, testbuild.Command(t), slices.Concat([]string{"run", "--"}, cmd.Args)...)
	}
	cmd.Env = append(testbuild.Environ(), "OCL_ICD_VENDORS="+library, "OCL_ICD_FILENAMES=",
		"ASAN_OPTIONS=intercept_tls_get_addr=0", // as the launcher sets it
		fmt.Sprintf("CLINIC_OPTIONS=--report %q %s", report, h.settings))
	cmd.Env = append(cmd.Env, h.env...)
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	o.ProcessState, o.stderr = cmd.ProcessState, stderr.String()
	lines, _ := os.ReadFile(report) // a host that did not exit may have none
	for line := range bytes.Lines(lines) {
		var f finding.Finding
		if err := json.Unmarshal(line, &f); err != nil {
			t.Fatal(err)
		}
		if f.Kind != "run" { // the record of a run that has failed is no finding
			o.findings = append(o.findings, f)
		}
	}
	return o
}

func (o outcome) exited(t *testing.T, status int) {
	t.Helper()
	if o.ExitCode() != status {
		t.Fatalf("the host ended with %v, not with status %d:\n%s", o.ProcessState, status, o.stderr)
	}
}

func TestHostsRaiseTheirMarkedFindings(t *testing.T) {
	for name, c := range map[string]struct {
		host
		status int
	}{
		"transfers":     {host{name: "transfers"}, 0},
		"programs":      {host{name: "programs"}, 0},
		"process":       {host{name: "process"}, 0},
		"misuse":        {host{name: "misuse"}, 66},
		"svm":           {host{name: "svm"}, 66},
		"usm":           {host{name: "usm"}, 66},
		"svm, JIT":      {host{name: "svm", settings: "--engine jit"}, 66},
		"lenders":       {host{name: "lenders", launched: true}, 66},
		"lenders, JIT":  {host{name: "lenders", settings: "--engine jit", launched: true}, 66},
		"owners":        {host{name: "owners", launched: true}, 66},
		"owners, JIT":   {host{name: "owners", settings: "--engine jit", launched: true}, 66},
		"unwritten":     {host{name: "unwritten", launched: true}, 66},
		"blocks":        {host{name: "blocks", launched: true}, 66},
		"blocks, ASan":  {host{name: "blocks", launched: true, cflags: []string{"-fsanitize=address"}}, 66},
		"images":        {host{name: "images"}, 66},
		"linking":       {host{name: "linking"}, 66},
		"groups":        {host{name: "groups"}, 66},
		"threads":       {host{name: "threads", settings: "--engine jit"}, 66},
		"threads, ASan": {host{name: "threads", settings: "--engine jit", cflags: []string{"-fsanitize=address"}}, 66},
		"malloc":        {host{name: "malloc", launched: true}, 66},
		"malloc, ASan":  {host{name: "malloc", launched: true, cflags: []string{"-fsanitize=address"}}, 66},
	} {
		t.Run(name, func(t *testing.T) {
			o := c.run(t)
			o.exited(t, c.status)
			c.checkMarks(t, o.findings)
		})
	}
}

func (h host) checkMarks(t *testing.T, findings []finding.Finding) {
	t.Helper()
	source, err := os.ReadFile(h.source())
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		_, mark, marked := strings.Cut(line, "// finding: ")
		kind, text, _ := strings.Cut(mark, " ")
		found := slices.IndexFunc(findings, func(f finding.Finding) bool {
			said := f.Message + f.Detail + f.Hint
			for _, frame := range f.Stack {
				said += frame.Source
			}
			onLine := slices.ContainsFunc(f.HostStack, func(frame finding.Frame) bool { return frame.Line == i+1 && strings.HasSuffix(frame.File, h.source()) })
			return onLine && string(f.Kind) == kind && strings.Contains(said, text)
		})
		if found >= 0 {
			findings = slices.Delete(findings, found, found+1)
		} else if marked {
			t.Errorf("line %d has no finding %q", i+1, mark)
		}
	}
	for _, f := range findings {
		t.Errorf("unexpected: %+v", f)
	}
}

// stacks returns how often each host stack had a finding.
func (o outcome) stacks(describe func(finding.Frame) string) map[string]uint64 {
	counts := map[string]uint64{}
	for _, f := range o.findings {
		var frames []string
		for _, frame := range f.HostStack {
			frames = append(frames, describe(frame))
		}
		counts[strings.Join(frames, " ")] += f.Count
	}
	return counts
}

func TestHostStacks(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		got := host{name: "callers", cflags: []string{level}}.run(t).stacks(func(f finding.Frame) string {
			if _, err := os.Stat(f.File); err != nil || !filepath.IsAbs(f.File) {
				t.Errorf("%q is not the whole path of a file", f.File)
			}
			return fmt.Sprintf("%s:%d", f.Function, f.Line)
		})
		if diff := cmp.Diff(map[string]uint64{"inlined:4 helper:6 main:12": 2, "inlined:4 helper:6 main:13": 3}, got); diff != "" {
			t.Errorf("with %s:\n%s", level, diff)
		}
	}
	got := host{name: "callers", cflags: []string{"-g0"}}.run(t).stacks(func(f finding.Frame) string {
		return filepath.Base(f.Module) + ":" + f.Function
	})
	if diff := cmp.Diff(map[string]uint64{"callers:helper callers:main": 5}, got); diff != "" {
		t.Errorf("without debug information:\n%s", diff)
	}
}

func TestOddStacksDoNotCrashTheHost(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the host has assembly for x86-64")
	}
	h := host{name: "odd_stacks"}
	o := h.run(t)
	o.exited(t, 66)
	stacks := slices.Collect(maps.Keys(o.stacks(func(f finding.Frame) string { return f.Function })))
	for _, whole := range []string{"realigned main", "in_handler .* main"} {
		if !slices.ContainsFunc(stacks, regexp.MustCompile("^"+whole+"$").MatchString) {
			t.Errorf("no stack is %q among %q", whole, stacks)
		}
	}
	h.checkMarks(t, o.findings)
}

func TestNoSlotOfTheDispatchTableIsEmpty(t *testing.T) {
	h := host{name: "slots"}
	o := h.run(t)
	o.exited(t, 0)
	h.checkMarks(t, o.findings)
}

// A program must get the same answers and findings from clinic's own libOpenCL as from the system's.
func TestLoadersAgree(t *testing.T) {
	for _, launched := range []bool{false, true} {
		h := host{name: "loaded", launched: launched}
		o := h.run(t)
		o.exited(t, 0)
		h.checkMarks(t, o.findings)
	}
}

func TestGarbageIsRefused(t *testing.T) {
	o := host{name: "garbage", settings: "--checks none"}.run(t)
	o.exited(t, 0)
}

func TestBadOptionsOfferNoPlatform(t *testing.T) {
	o := host{name: "transfers", settings: "--checks everything"}.run(t)
	if !strings.Contains(o.stderr, "everything") || !strings.Contains(o.stderr, "not true: (clGetPlatformIDs") {
		t.Errorf("the host said:\n%s", o.stderr)
	}
}

func TestInterruptDescribesTheLaunchAndThenKills(t *testing.T) {
	o := host{name: "endless", args: []string{"interrupt"}, settings: "--engine interp"}.run(t)
	signal := o.Sys().(syscall.WaitStatus).Signal()
	if signal != syscall.SIGINT || !strings.Contains(o.stderr, "while (*flag == 0") {
		t.Errorf("the host ended with %v:\n%s", o.ProcessState, o.stderr)
	}
}

func TestExitAbandonsAnEndlessLaunch(t *testing.T) {
	o := host{name: "endless", settings: "--engine interp"}.run(t)
	o.exited(t, 0)
	if len(o.findings) != 1 || !strings.Contains(o.findings[0].Message, "exits without waiting for clEnqueueTask") {
		t.Errorf("the findings are %+v", o.findings)
	}
}
