package report

import (
	"slices"
	"time"

	"clinic/internal/core/finding"
)

// An entry is one thing that a process had to say.
type entry struct {
	Time       time.Time
	Finding    finding.Finding
	Suppressed bool
	Failure    string // in place of a finding
	Unchecked  bool   // the Failure says why a process used OpenCL without being checked
	Signal     string // in place of a finding
	CutShort   string // in place of a finding
	BuildError bool   // in place of a finding
	Refused    bool   // in place of a finding
	Truncated  bool   // in place of all further findings of a class

	// ReplacesInterim says that the entry only holds the findings so far of a launch, in place of any earlier such.
	ReplacesInterim bool
	Interim         []entry
}

func outcomeOf(entries []entry, usedOpenCL bool) *finding.Outcome {
	outcome := &finding.Outcome{UsedOpenCL: usedOpenCL}
	var suppressed []finding.Finding
	for _, e := range entries {
		switch {
		case e.Truncated:
			outcome.Truncated = true
		case e.Signal != "":
			outcome.Signal = e.Signal
		case e.CutShort != "":
			outcome.CutShort = e.CutShort
		case e.Refused:
			outcome.Refused = true
		case e.BuildError:
			outcome.BuildErrors++
		case e.Failure != "":
			if !slices.Contains(outcome.Failures, e.Failure) {
				outcome.Failures = append(outcome.Failures, e.Failure)
				if e.Unchecked {
					outcome.Unchecked = append(outcome.Unchecked, e.Failure)
				}
			}
		case e.Suppressed:
			suppressed = append(suppressed, e.Finding)
		default:
			outcome.Findings = append(outcome.Findings, e.Finding)
		}
	}
	outcome.Findings, outcome.Suppressed = finding.Merge(outcome.Findings), len(finding.Merge(suppressed))
	return outcome
}
