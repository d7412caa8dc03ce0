package report

import (
	"testing"

	"clinic/internal/core/finding"
)

func TestInterimFindingsStandUntilTheLaunchEnds(t *testing.T) {
	s := newFixture(t, "")
	run := s.launch()
	process := s.process()
	consequence := bug(finding.DivisionByZero, finding.Error, 3)
	expectReported := func(count uint64, kinds ...finding.Kind) {
		t.Helper()
		run.Checkpoint()
		findings := reported()
		if len(findings) != len(kinds) {
			t.Fatalf("the report has %v, want %v", findings, kinds)
		}
		for i, f := range findings {
			if f.Kind != kinds[i] || f.Count != count {
				t.Errorf("the report has %s %d times, want %s %d times", f.Kind, f.Count, kinds[i], count)
			}
		}
	}

	process.ReportInterim("k", []finding.Finding{consequence}, program)
	expectReported(2, finding.DivisionByZero)
	process.ReportInterim("k", []finding.Finding{overflow, consequence}, program)
	expectReported(2, finding.OutOfBounds, finding.DivisionByZero)

	process.WithdrawInterim()
	final := overflow
	final.Count = 9
	process.Report(final, program)
	expectReported(9, finding.OutOfBounds)
	run.Conclude(0)
	s.expect(t, "error: a bug", 2)
	s.expect(t, "clinic: 1 error", 1)
}
