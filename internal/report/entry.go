package report

import (
	"slices"
	"time"

	"clinic/internal/core/finding"
)

// An entry is one record of a process's journal. It holds a finding, unless one of the later fields is set.
type entry struct {
	Time       time.Time
	Finding    finding.Finding
	Suppressed bool

	Failure    string // a fault of clinic itself, or a limit that it has met
	Unchecked  bool   // the Failure says why a process used OpenCL without being checked
	Signal     string // the name of the signal that ended the program
	CutShort   string // why else the run ended before the program's work did
	BuildError bool   // a kernel did not compile
	Refused    bool   // the process could not do what it was asked
	Truncated  bool   // the process has more findings of a class than it keeps

	// ReplacesInterim says that Interim has the findings so far of a launch that is still running.
	// They replace those of any earlier such entry.
	ReplacesInterim bool
	Interim         []entry
}

// outcomeOf sums up entries whose interim findings have been resolved.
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
	outcome.Findings = finding.Merge(outcome.Findings)
	outcome.Suppressed = len(finding.Merge(suppressed))
	return outcome
}
