package page

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"clinic/internal/core/finding"
	"clinic/internal/report/profile/data"
)

func pageOf(t *testing.T, run Run) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, run); err != nil {
		t.Fatal(err)
	}
	if wrong := regexp.MustCompile(`NaN|[+-]Inf|ZgotmplZ`).FindString(page.String()); wrong != "" {
		t.Errorf("the page has %s", wrong)
	}
	return page.String()
}

func expect(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(page, part) {
			t.Errorf("the page lacks %q", part)
		}
	}
}

// runNamed returns a run in which every text of the user's is the same.
func runNamed(t *testing.T, text string) Run {
	t.Helper()
	file := filepath.Join(t.TempDir(), strings.ReplaceAll(text, "/", ""))
	if err := os.WriteFile(file, []byte(strings.Repeat(text+"\r\n", 3)), 0o600); err != nil {
		t.Fatal(err)
	}
	stack, place := finding.Stack{{Function: text, File: file, Line: 1, Source: text}}, data.Place{Function: text, File: file, Line: 2, Source: text}
	counters := data.Counters{Flops: 1e9, MemoryBytes: 1e9, Lanes: 32, ActiveLanes: 16}
	return Run{
		Scope: text,
		Outcome: &finding.Outcome{UsedOpenCL: true, Failures: []string{text}, Findings: []finding.Finding{{
			Kind: finding.DataRace, Severity: finding.Error, Message: text, Kernel: text, Count: 7, Detail: text, Hint: text,
			Stack: stack, HostStack: stack, Related: []finding.Related{{Text: text, Stack: stack}},
		}}},
		Profile: &data.Profile{
			Device: &data.Device{Name: text, PeakFlops: 1e12, PeakBandwidth: 1e11},
			Kernels: []*data.Kernel{{
				Name: text, Seconds: 0.1, Counters: counters, Notes: []string{text}, Groups: 100, SampledGroups: 10,
				Bottleneck: data.Memory, Busy: map[data.Resource]float64{data.Memory: 0.1, data.Issue: 0.025},
				Lines: []*data.Line{{Place: place, Seconds: 0.08, Counters: counters}, {Place: data.Place{File: file, Line: 3}, Seconds: 0.02}},
			}, {Name: text}},
			Advice:   []data.Advice{{Place: place, Problem: data.Divergence, Why: text, Hint: text}},
			Commands: []data.Command{{Name: text, Kernel: true, Duration: 0.1, Wavefronts: []data.Span{{Duration: 0.01}}}},
		},
	}
}

const hostileText = "\"'></pre></title></svg><script>alert(1)</script><img src=x onerror=y>\x1b\u202e\xe9"

func TestUsersTextStaysText(t *testing.T) {
	tags := regexp.MustCompile(`<[^>]*>`)
	hostile := pageOf(t, runNamed(t, hostileText))
	harmless := pageOf(t, runNamed(t, "plain"))
	if got, want := tags.FindAllString(hostile, -1), tags.FindAllString(harmless, -1); strings.Join(got, "") != strings.Join(want, "") {
		t.Errorf("text has changed the markup:\n%s", hostile)
	}
	if strings.ContainsAny(hostile, "\x1b\u202e\r\ufffd") {
		t.Error("the page has a control character")
	}
	expect(t, hostile, "&lt;script&gt;alert(1)&lt;/script&gt;", "&lt;U&#43;202E&gt;&lt;E9&gt;")
	if outside := regexp.MustCompile(`<script|src=|url\(|@import|href="[^#]`).FindString(harmless); outside != "" {
		t.Errorf("the page reaches outside with %s", outside)
	}
}

func TestFiguresStandInTheirPlaces(t *testing.T) {
	expect(t, pageOf(t, runNamed(t, "k")),
		`href="#file0-line1"`, `id="file0-line1"`, "--heat: 1.000", "--heat: 0.250", "<b>80%</b>", "--part: 0.250", "a sample: 10 of 100", "not validated",
		// Both axes have three decades: from 0.1 to 100 operations a byte, and from 10 GFLOP/s to 10 TFLOP/s.
		`<circle cx="239.3" cy="290.0"`, `d="M64 290.0L414.7 106.0H590"`, `x="130.0" width="950.0"`)
}

func TestWithoutAModelHeatCountsFindings(t *testing.T) {
	run := runNamed(t, "k")
	run.Profile = nil
	page := pageOf(t, run)
	expect(t, page, `id="file0-line1"><td class="line">1</td><td class="code" style="--heat: 1.000">k</td><td>7</td>`, "clinic profile")
	expect(t, pageOf(t, Run{Outcome: &finding.Outcome{}}), "never used OpenCL")
}

func TestRunThatWasCutShortIsNotFullyChecked(t *testing.T) {
	outcome := &finding.Outcome{UsedOpenCL: true}
	if strings.Contains(pageOf(t, Run{Outcome: outcome}), "not fully checked") {
		t.Error("the page calls a complete run incomplete")
	}
	outcome.CutShort = "the debugger ended the program"
	expect(t, pageOf(t, Run{Outcome: outcome}), "The run was not fully checked, as the debugger ended the program.")
}

func TestLargeRunMakesASmallPage(t *testing.T) {
	run := runNamed(t, "k")
	if err := os.WriteFile(run.Findings[0].Stack[0].File, []byte(strings.Repeat(strings.Repeat("x", 1000)+"\n", 1000)), 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range data.MaxCommands {
		run.Profile.Commands = append(run.Profile.Commands, data.Command{Queue: 1, Name: "read buffer", Start: float64(i), Duration: 0.5})
	}
	if page := pageOf(t, run); len(page) > 200<<10 || !strings.Contains(page, "more</title>") {
		t.Errorf("the page has %d bytes", len(page))
	}
}
