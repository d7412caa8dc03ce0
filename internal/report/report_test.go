package report

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

const program = `__kernel void k(__global int *a) {
    a[9] = 1;
    a[0] = 2; // clinic: ignore data-race
}
`

func bug(kind finding.Kind, severity finding.Severity, line int) finding.Finding {
	return finding.Finding{
		Kind: kind, Severity: severity, Message: "a bug", Kernel: "k", Count: 2,
		Stack: finding.Stack{{Function: "k", File: finding.ProgramFile, Line: line, Column: 10}},
	}
}

var overflow = bug(finding.OutOfBounds, finding.Error, 2)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A fixture is a directory with k.cl, and the standard error of all that runs in it.
type fixture struct {
	options options.Options
	stderr  strings.Builder
}

func newFixture(t *testing.T, flags string) *fixture {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	s := &fixture{options: options.Default()}
	if err := errors.Join(s.options.Parse("--report r.jsonl "+flags), os.WriteFile("k.cl", []byte("\n"+program), 0o600)); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *fixture) launch() *Run {
	run := must(NewRun(s.options, &s.stderr))
	s.options.RunDir = run.Dir
	return run
}

func (s *fixture) process() *Reporter { return must(open(s.options, &s.stderr)) }

func (s *fixture) expect(t *testing.T, text string, times int) {
	t.Helper()
	if got := strings.Count(s.stderr.String(), text); got != times {
		t.Errorf("%q comes %d times, not %d, in\n%s", text, got, times, &s.stderr)
	}
}

func reported() []finding.Finding {
	var findings []finding.Finding
	for line := range strings.Lines(string(must(os.ReadFile("r.jsonl")))) {
		var f finding.Finding
		if must(&f, json.Unmarshal([]byte(line), &f)).Kind != "run" {
			findings = append(findings, f)
		}
	}
	return findings
}

func TestExitStatus(t *testing.T) {
	report := func(f finding.Finding) func(*Reporter) { return func(r *Reporter) { r.Report(f, program) } }
	fail := func(r *Reporter) { r.Failure(errors.New("boom")) }
	for name, test := range map[string]struct {
		flags       string
		act         func(*Reporter)
		own, status int
		summary     string
	}{
		"clean":            {"", func(*Reporter) {}, 0, 0, "clinic: no errors\n"},
		"narrowed":         {"--checks api --kernels a", func(*Reporter) {}, 0, 0, "clinic: no errors (with --checks api --kernels a)\n"},
		"error":            {"", report(overflow), 0, 66, "clinic: 1 error\n"},
		"program's own":    {"", report(overflow), 3, 3, "clinic: 1 error\n"},
		"chosen":           {"--error-exitcode 9", report(overflow), 0, 9, "clinic: 1 error\n"},
		"kept":             {"--error-exitcode 0", report(overflow), 0, 0, "clinic: 1 error\n"},
		"warning":          {"", report(bug(finding.Overflow, finding.Warning, 2)), 0, 0, "clinic: no errors, 1 warning\n"},
		"suppressed":       {"", report(bug(finding.DataRace, finding.Error, 3)), 0, 0, "clinic: no errors, 1 suppressed\n"},
		"clinic's failure": {"--error-exitcode 0", fail, 0, StatusFailure, "clinic itself failed: boom\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t, test.flags)
			alone := s.process()
			test.act(alone)
			run := s.launch()
			child := s.process()
			test.act(child)
			got := []int{alone.Close(test.own), child.Close(test.own), run.Conclude(test.own)}
			if diff := cmp.Diff([]int{test.status, test.own, test.status}, got); diff != "" {
				t.Error(diff)
			}
			s.expect(t, test.summary, 2)
		})
	}
}

func TestProcessesAndThreadsFeedOneReport(t *testing.T) {
	s := newFixture(t, "")
	run := s.launch()
	for _, preamble := range []string{"", "#define N 2\n"} {
		r, f := s.process(), bug(finding.OutOfBounds, finding.Error, 2+strings.Count(preamble, "\n"))
		var threads sync.WaitGroup
		for range 10 {
			threads.Go(func() { r.Report(f, preamble+program) })
		}
		threads.Wait()
	}
	run.Conclude(0)
	s.expect(t, "k.cl:3:10: error: a bug", 1)
	want := finding.Frame{Function: "k", File: must(filepath.Abs("k.cl")), Line: 3, Column: 10, Source: "    a[9] = 1;"}
	if got := reported(); len(got) != 1 || got[0].Count != 40 || got[0].Stack[0] != want {
		t.Errorf("got %+v", got)
	}
}

func TestReportIsCurrentBeforeTheEnd(t *testing.T) {
	s := newFixture(t, "")
	s.process().Report(overflow, program)
	alone := len(reported())
	run := s.launch()
	stale := len(reported())
	s.process().Report(overflow, program)
	run.Checkpoint()
	if diff := cmp.Diff([]int{1, 0, 1}, []int{alone, stale, len(reported())}); diff != "" {
		t.Error(diff)
	}
}

func TestJournalCutShortKeepsEarlierFindings(t *testing.T) {
	s := newFixture(t, "")
	run, r := s.launch(), s.process()
	r.Report(overflow, program)
	r.Report(bug(finding.Misaligned, finding.Error, 2), program)
	path := run.journals()[0]
	if err := os.Truncate(path, must(os.Stat(path)).Size()-5); err != nil {
		t.Fatal(err)
	}
	if status := run.Conclude(137); status != 137 || len(reported()) != 1 {
		t.Errorf("status %d, report %+v", status, reported())
	}
}

func TestLostFindingsAreNeverAPass(t *testing.T) {
	for name, spoil := range map[string]func(*Run, *Reporter){
		"full disk":         func(_ *Run, r *Reporter) { _ = r.journal.entries.Close() },
		"removed directory": func(run *Run, _ *Reporter) { run.Remove() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t, "")
			run, r := s.launch(), s.process()
			spoil(run, r)
			r.Report(overflow, program)
			if status := run.Conclude(0); status != StatusFailure {
				t.Errorf("status %d after\n%s", status, &s.stderr)
			}
		})
	}
}

func TestSuppressedCallerDoesNotHideAnother(t *testing.T) {
	s := newFixture(t, "--suppressions s")
	if err := os.WriteFile("s", []byte("version 1\nfunction=known"), 0o600); err != nil {
		t.Fatal(err)
	}
	r := s.process()
	for _, caller := range []string{"known", "other", "known"} {
		f := overflow.Clone()
		f.Stack = append(f.Stack, finding.Frame{Function: caller, File: finding.ProgramFile, Line: 1})
		r.Report(f, program)
	}
	r.Close(0)
	s.expect(t, "clinic: 1 error, 1 suppressed", 1)
	s.expect(t, "out-of-bounds  2 times", 1)
}

func TestFloodOfWarningsDoesNotHideAnError(t *testing.T) {
	s := newFixture(t, "")
	run, r := s.launch(), s.process()
	for i := range maxFindings + 5 {
		r.Report(finding.Finding{Kind: finding.Leak, Severity: finding.Warning, Message: strconv.Itoa(i)}, "")
	}
	r.Report(overflow, program)
	if status := run.Conclude(0); status != 66 || len(reported()) != maxFindings+1 {
		t.Errorf("status %d with %d findings", status, len(reported()))
	}
	s.expect(t, "further ones are left out", 1)
	s.expect(t, "too many to keep", 1)
}

func TestAnUnsequencedChangeIsAFinding(t *testing.T) {
	const log = "<program>:2:5: warning: unsequenced modification and access to 'i' [-Wunsequenced]\n"
	s := newFixture(t, "")
	s.launch()
	reporter := s.process()
	reporter.BuildLog(log, program)
	got := s.stderr.String()
	if strings.Count(got, "k.cl:3:5: warning: unsequenced") != 1 || !strings.Contains(got, "hint:") {
		t.Errorf("got\n%s", got)
	}
}

func TestBuildLog(t *testing.T) {
	const log = `In file included from <program>:1:
/gone/a.h:7:2: warning: old [-W#warnings]
    7 | #warning old
      |  ^
<program>:2:5: error: bad <program>:1:1: error: x
    2 |     a[9] = 1;` + "\x1b" + `
      |     ^
<program>:1:31: note: declared here
error: too many errors
1 warning and 2 errors generated.
`
	s := newFixture(t, "--format msvc --build-messages")
	s.launch()
	s.process().BuildLog(log, program)
	got, path := s.process().BuildLog(log, program), must(filepath.Abs("k.cl"))
	want := strings.NewReplacer("from <program>:1", "from "+path+":2", "\n<program>:2", "\n"+path+":3", "\n<program>:1", "\n"+path+":2", " 2 |", " 3 |").Replace(log)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(`In file included from k.cl(2):
/gone/a.h(7,2): warning: old [-W#warnings]
    7 | #warning old
      |  ^
k.cl(3,5): error: bad <program>:1:1: error: x
    3 |     a[9] = 1;<U+001B>
      |     ^
k.cl(2,31): note: declared here
clinic: error: too many errors
`, s.stderr.String()); diff != "" {
		t.Error(diff)
	}
}
