package report

import (
	"slices"
	"time"

	"clinic/internal/core/finding"
)

// An entry is one record of a process's journal. It holds a finding, unless one of the later fields is set.
type entry struct {
	Time    time.Time
	Finding finding.Finding
	LeftOut omission
	// TestFromRunner says that a test runner has named the test of Finding or of MetAgain.
	TestFromRunner bool

	MetAgain     *meeting // a further test has met an earlier finding
	MatchedRules []string // these rules of the baseline have matched a finding

	Failure    string // a fault of clinic itself, or a limit that it has met
	Unchecked  bool   // the Failure says why a process used OpenCL without being checked
	Signal     string // the name of the signal that ended the program
	CutShort   string // why else the run ended before the program's work did
	BuildError bool   // a kernel did not compile
	Refused    bool   // the process could not do what it was asked
	Truncated  bool   // the process has more findings of a class than it keeps

	Held   *heldBuild // with BuildError, if the messages have not been printed
	WentOn bool       // the process has launched a kernel since its last held build

	// ReplacesInterim says that Interim has the findings so far of a launch that is still running.
	// They replace those of any earlier such entry.
	ReplacesInterim bool
	Interim         []entry
}

// An omission says why a finding is only counted.
type omission int

const (
	notLeftOut omission = iota
	suppressed
	inBaseline
	knownInLibrary
)

// resolve takes the entries of one process, and applies those that refer to earlier ones.
func resolve(entries []entry) []entry { return resolveHeld(resolveInterim(resolveMeetings(entries))) }

// outcomeOf sums up entries that have been resolved.
func outcomeOf(entries []entry, usedOpenCL bool) *finding.Outcome {
	outcome := &finding.Outcome{UsedOpenCL: usedOpenCL}
	findings := map[omission][]finding.Finding{}
	for _, e := range entries {
		outcome.SeveralTests = outcome.SeveralTests || e.TestFromRunner
		switch {
		case e.MetAgain != nil || e.MatchedRules != nil:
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
		default:
			findings[e.LeftOut] = append(findings[e.LeftOut], e.Finding)
		}
	}
	outcome.Findings = finding.Merge(findings[notLeftOut])
	outcome.Suppressed = len(finding.Merge(findings[suppressed]))
	outcome.Baselined = len(finding.Merge(findings[inBaseline]))
	outcome.Known = len(finding.Merge(findings[knownInLibrary]))
	return outcome
}
