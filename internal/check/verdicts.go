package check

import (
	"slices"

	"clinic/internal/core/finding"
)

// This file serves the debugger, which stops at the events that lead to a finding.

// A Bug tells the findings of a launch apart. The events that one finding sums up have equal ones.
type Bug struct{ site Site }

func (t *Tally) bug() Bug {
	site := t.Site
	if t.rule.OnePerLine {
		site.Object = 0
	}
	return Bug{site}
}

// A Verdict is a finding, with what a debugger needs to reach it.
type Verdict struct {
	finding.Finding
	Bug Bug
	// Group is one in which it shows, if groups run one after another.
	Group uint64
}

// Verdicts returns the findings that some logs of one launch would give together. It changes none of them.
func Verdicts(info *LaunchInfo, logs ...*Log) (verdicts []Verdict) {
	all := &Log{Info: info}
	for _, l := range logs {
		all.Merge(l)
	}
	for _, t := range all.reportable(info.Inserted.suite.filter) {
		group := max(t.First.Item.Group, t.First.Other.Item.Group)
		verdicts = append(verdicts, Verdict{Finding: all.explain(t), Bug: t.bug(), Group: group})
	}
	return verdicts
}

// Record calls deliver, which passes something on to the log. If that is an event of some bug, it returns the bug, and
// a function that explains this event alone. That function may be called only until the log gets something else.
func (l *Log) Record(deliver func()) (bug Bug, explain func() finding.Finding) {
	t := &l.latest
	t.Kind = ""
	l.recording = true
	deliver()
	l.recording = false
	if t.Kind == "" {
		return Bug{}, nil
	}
	return t.bug(), func() finding.Finding { return l.explain(t) }
}

// Bugs returns those that the log has events of, even if they only follow from another bug.
func (l *Log) Bugs() (bugs []Bug) {
	for _, t := range l.tallies {
		if !slices.Contains(bugs, t.bug()) {
			bugs = append(bugs, t.bug())
		}
	}
	return bugs
}
