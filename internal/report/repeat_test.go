package report

import (
	"testing"

	"clinic/internal/core/finding"
)

func TestRepeatsWithASerialReachTheLauncher(t *testing.T) {
	s := newFixture(t, "")
	run := s.launch()
	r := s.process()
	withSerial := func(f finding.Finding, serial, count uint64) finding.Finding {
		f.Serial = serial
		f.Count = count
		return f
	}
	division := bug(finding.DivisionByZero, finding.Error, 2)
	suppressed := bug(finding.DataRace, finding.Error, 3)
	for count := uint64(1); count <= 4; count++ {
		inTwoWays := withSerial(division, 0, 30*count)
		inTwoWays.Variants = []finding.Finding{withSerial(division, 3, 10*count), withSerial(division, 4, 20*count)}
		launch := []finding.Finding{withSerial(overflow, 1, count), withSerial(suppressed, 2, 7), inTwoWays}
		r.ReportLaunch(launch, nil, func(*finding.Finding) {}, program)
	}
	run.Conclude(0)

	counts := map[finding.Kind]uint64{}
	for _, f := range reported() {
		counts[f.Kind] += f.Count
	}
	if len(counts) != 2 || counts[finding.OutOfBounds] != 10 || counts[finding.DivisionByZero] != 300 {
		t.Errorf("the report has the counts %v", counts)
	}
}
