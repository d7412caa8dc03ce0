package check

import (
	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
)

// A Bug tells the findings of a launch apart. The events that one finding sums up have equal ones.
type Bug struct{ site }

func (t *tally) bug() Bug {
	b := Bug{t.site}
	if t.kind == finding.Uninitialized { // see mergeOrigins
		b.object = 0
	}
	return b
}

// A Verdict is a finding, with what a debugger needs to come upon it.
type Verdict struct {
	finding.Finding
	Bug Bug
	// Group is one in which it shows, if groups run one after another.
	Group uint64
}

func (l *Log) verdict(t *tally) Verdict {
	v := Verdict{Finding: l.explain(t), Bug: t.bug(), Group: t.first.item.Group}
	if t.kind == finding.DataRace {
		v.Group = max(v.Group, t.first.race[1].item.Group)
	}
	return v
}

// Verdicts returns the findings that some logs of one launch would give together. It changes none of them.
func Verdicts(scene *LaunchInfo, logs ...*Log) (verdicts []Verdict) {
	all := &Log{Info: scene}
	for _, l := range logs {
		all.Merge(l)
	}
	for _, t := range all.judge() {
		verdicts = append(verdicts, all.verdict(t))
	}
	return verdicts
}

// Record calls deliver, which passes something on to the log. If that is an event of some bug, it returns that event
// as a finding of its own. The finding is made only on request, which must come before the log hears more.
func (l *Log) Record(deliver func()) (bug Bug, explain func() finding.Finding) {
	t := &l.scratch
	t.kind = ""
	if deliver(); t.kind == "" {
		return Bug{}, nil
	}
	return t.bug(), func() finding.Finding { return l.explain(t) }
}

// CanUndo reports false if the host follows the order of the launch's accesses. What it has heard of them cannot be undone.
func (s *LaunchInfo) CanUndo() bool { return len(s.ordering.followers) == 0 }

// Stuck returns the lowest work-item that a runner has said to be stopped somewhere.
func (l *Log) Stuck() (lowest engine.Item, found bool) {
	for _, stood := range l.stopped {
		if stood.pos != nil && (!found || stood.lowest.Compare(lowest) < 0) {
			lowest, found = stood.lowest, true
		}
	}
	return lowest, found
}

// Bugs returns those that the log has events of, echoes too.
func (l *Log) Bugs() (bugs []Bug) {
	for _, t := range l.tallies {
		bugs = append(bugs, t.bug())
	}
	return bugs
}
