package report

import (
	"os"
	"strings"
	"testing"
)

// expectEnded checks what the SARIF log and the page say about the end of the run.
func expectEnded(t *testing.T, when string, ended bool) {
	t.Helper()
	log := string(must(os.ReadFile("r.sarif")))
	page := string(must(os.ReadFile("r.html")))
	if strings.Contains(log, `"executionSuccessful": true`) != ended {
		t.Errorf("%s, executionSuccessful is not %v", when, ended)
	}
	for name, text := range map[string]string{"log": log, "page": page} {
		if strings.Contains(text, "The run had not ended") == ended {
			t.Errorf("%s, the %s is wrong about the end of the run", when, name)
		}
	}
	if !ended && (strings.Contains(page, "never used OpenCL") || strings.Contains(page, "Nothing was found")) {
		t.Errorf("%s, the page gives a verdict", when)
	}
}

func TestReportsOfARunSayWhetherItHasEnded(t *testing.T) {
	s := newFixture(t, "--report r.sarif --report r.html")
	run := s.launch()
	expectEnded(t, "at the start", false)
	process := s.process()
	process.Report(overflow, program)
	process.Close(0)
	run.Checkpoint()
	expectEnded(t, "at a checkpoint", false)
	run.Conclude(0)
	expectEnded(t, "at the end", true)
}

func TestReportsOfAProcessSayWhetherItHasEnded(t *testing.T) {
	process := newFixture(t, "--report r.sarif --report r.html").process()
	expectEnded(t, "at the start", false)
	process.Report(overflow, program)
	expectEnded(t, "after a finding", false)
	process.Close(0)
	expectEnded(t, "at the end", true)
}
