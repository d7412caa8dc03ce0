package check

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// Findings explains what was collected, in the order of the source.
func (l *Log) Findings() (findings []finding.Finding) {
	if len(l.tallies) == 0 {
		return nil
	}
	if len(l.counters) > 0 {
		sum := &Log{Info: l.Info}
		sum.mergeTallies(l)
		return sum.Findings()
	}
	if l.Info.History != nil {
		return l.Info.History.findingsOf(l)
	}
	for _, t := range l.reportable(l.Info.Inserted.suite.filter) {
		findings = append(findings, l.explain(t))
	}
	return findings
}

// FindingsSoFar explains what some threads of a launch have collected, while they go on.
// It does not say how large an overrun object would have to be, as further accesses may need more.
func FindingsSoFar(info *LaunchInfo, logs []*Log) (findings []finding.Finding) {
	sum := &Log{Info: info}
	for _, log := range logs {
		log.mutex.Lock()
		sum.mergeTallies(log)
		log.mutex.Unlock()
	}
	for _, t := range sum.reportable(info.Inserted.suite.filter) {
		t.Needed = 0
		findings = append(findings, sum.explain(t))
	}
	return findings
}

// reportable returns the tallies that deserve a finding, in order. The log must have no counters.
func (l *Log) reportable(filter Filter) []*Tally {
	if len(l.tallies) == 0 {
		return nil
	}
	tallies := l.sites()
	slices.SortFunc(tallies, (*Tally).compare)
	setNeeded(tallies)
	return mergeLines(filter(l.Info, tallies))
}

// setNeeded fills in Tally.Needed.
func setNeeded(tallies []*Tally) {
	type key struct {
		topic  *ir.Topic
		object uint32
	}
	needed := map[key]int64{}
	for _, t := range tallies {
		k := key{t.First.Topic, t.Object}
		needed[k] = max(needed[k], t.Highest+1)
	}
	for _, t := range tallies {
		t.Needed = needed[key{t.First.Topic, t.Object}]
	}
}

// mergeLines leaves one tally on a line for each rule that has OnePerLine.
func mergeLines(tallies []*Tally) (kept []*Tally) {
	for _, t := range tallies {
		i := slices.IndexFunc(kept, func(other *Tally) bool {
			return t.rule.OnePerLine && other.rule == t.rule && SameLine(other.First.Pos, t.First.Pos)
		})
		if i < 0 {
			kept = append(kept, t)
		} else {
			kept[i].add(t)
			kept[i].parts = append(kept[i].parts, t.parts...)
		}
	}
	return kept
}

func (l *Log) explain(t *Tally) finding.Finding {
	f := finding.Finding{
		Kind: t.Kind, Severity: finding.Error, Kernel: l.Info.Kernel, Count: t.Count,
		Stack: Stack(t.First.Pos), First: l.Info.WorkItem(t.First.Item),
	}
	if t.Warning {
		f.Severity = finding.Warning
	}
	t.rule.Explain(l.Info, t, &f)
	if variants := t.variants(); len(variants) > 1 {
		for _, variant := range variants {
			variant.Needed = t.Needed
			f.Variants = append(f.Variants, l.explain(variant))
		}
	}
	if t.unused {
		f.Severity = finding.Warning
		f.Hint = "nothing uses the result of this instruction, so it does no harm"
	}
	return f
}
