package check

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// An event is one work-item's failure of one test.
type event struct {
	ir.Notice
	pos  *ir.Pos
	item engine.Item
	// args are those of the Notify. Where it is about memory, the first two are the object and the offset.
	args   []uint64
	notify *ir.Value // nil for an event that the host has worked out

	race       race
	divergence *divergence
	async      *asyncFault
}

func (e *event) object() uint32 { return uint32(e.args[0]) }

func (e *event) offset() int64 {
	if len(e.args) < 2 {
		return 0
	}
	return int64(e.args[1])
}

// compare orders events in a way that does not depend on the engine or on timing:
// by work-item, and within one by place.
func (e *event) compare(other *event) int {
	if order := e.item.Compare(other.item); order != 0 {
		return order
	}
	return cmp.Or(comparePlaces(e.pos, other.pos), cmp.Compare(e.Extent.Mode, other.Extent.Mode),
		cmp.Compare(e.Topic.Name(), other.Topic.Name()), cmp.Compare(e.Extent.Size, other.Extent.Size))
}

// comparePlaces orders places by their calls, from the kernel inwards.
func comparePlaces(a, b *ir.Pos) int {
	if a == b {
		return 0
	}
	x, y := Stack(a), Stack(b)
	slices.Reverse(x)
	slices.Reverse(y)
	return slices.CompareFunc(x, y, func(p, q finding.Frame) int {
		return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column), cmp.Compare(p.File, q.File))
	})
}

// A site is what one finding covers: a bug gives one for each line that commits it.
type site struct {
	kind    finding.Kind
	warning bool
	unused  bool // see ir.Pos
	file    string
	line    int
	object  uint32
}

// A tally sums up the events of a site.
type tally struct {
	site
	first event
	count uint64
	// particular says that the rule looked at more than the first argument, so another event may belong elsewhere.
	particular bool
	// lowest and highest are the extremes of the bytes that they reached.
	lowest, highest int64
	needed          int64 // the size that would have sufficed for all accesses to the object
	marks           uint8 // that any of them had; the rule gives them a meaning
}

func (t *tally) add(other *tally) {
	t.count, t.marks = t.count+other.count, t.marks|other.marks
	t.lowest, t.highest = min(t.lowest, other.lowest), max(t.highest, other.highest)
	if other.first.compare(&t.first) < 0 {
		t.first = other.first
		t.first.args = slices.Clone(other.first.args)
	}
}

// A Log collects what the checks say on one thread. It is most of an engine.Host.
type Log struct {
	Info *LaunchInfo
	// mutex lets FindingsSoFar read the tallies while their thread changes them.
	mutex    sync.Mutex
	tallies  map[site]*tally
	scratch  tally
	recent   [8]repetition
	copies   map[uint64]*groupCopies // by group
	stopped  []party
	follower *follower // nil until needed

	diverged      bool
	divergedGroup uint64 // the last that did
}

// Notify records a notice of one of the checks.
func (l *Log) Notify(notify *ir.Value, item engine.Item, args []uint64) {
	notice := notify.Aux.(ir.Notice)
	heard := func() event { return event{Notice: notice, pos: notify.Pos, item: item, args: args, notify: notify} }
	switch notice.Topic {
	case builtins.CopyTopic.Topic, builtins.WaitTopic.Topic, endTopic:
		l.followCopies(heard())
	case fenceTopic, releaseTopic, acquireTopic:
		l.following().synchronise(notice.Topic, item, args)
	case accessTopic:
		if found, raced := l.following().access(item, args); raced {
			e := heard()
			e.Topic, e.race = raceTopic, found
			l.record(e)
		}
	default:
		l.record(heard())
	}
}

func (l *Log) record(e event) {
	t := &l.scratch
	*t = tally{first: e, count: 1, lowest: e.offset(), highest: e.offset() + int64(e.Extent.Size) - 1}
	if rules[e.Topic].classify(l.Info, t); t.kind == "" {
		return
	}
	if pos := t.first.pos; pos != nil {
		t.file, t.line, t.unused = pos.File, pos.Line, pos.Unused
		if t.kind == finding.DataRace {
			other := t.first.race[1].site.pos
			t.unused = t.unused || other != nil && other.Unused
		}
	}
	l.mutex.Lock()
	sites := len(l.tallies)
	total := l.add(t)
	l.mutex.Unlock()
	if len(l.tallies) > sites && l.Info.Found != nil {
		l.Info.Found(l, sites == 0)
	}
	if e.notify != nil && !t.particular && len(e.args) > 0 {
		l.recent[e.notify.ID%len(l.recent)] = repetition{e.notify, e.args[0], int64(e.Extent.Size), total}
	}
}

func (l *Log) add(t *tally) (total *tally) {
	if known := l.tallies[t.site]; known != nil {
		known.add(t)
		return known
	}
	if l.tallies == nil {
		l.tallies = map[site]*tally{}
	}
	own := *t
	own.first.args = slices.Clone(t.first.args)
	l.tallies[t.site] = &own
	return &own
}

// Merge adds what another thread has collected.
func (l *Log) Merge(other *Log) {
	for _, t := range other.tallies {
		l.add(t)
	}
	l.stopped = append(l.stopped, other.stopped...)
}

// Findings explains what was collected, in the order of the source.
func (l *Log) Findings() (findings []finding.Finding) {
	for _, t := range l.judge() {
		findings = append(findings, l.explain(t))
	}
	return findings
}

// FindingsSoFar explains what some threads of a launch have collected, while they go on.
// It does not say how large an overrun object would have to be, as further accesses may need more.
func FindingsSoFar(scene *LaunchInfo, logs []*Log) (findings []finding.Finding) {
	sum := &Log{Info: scene}
	for _, log := range logs {
		log.mutex.Lock()
		for _, t := range log.tallies {
			sum.add(t)
		}
		log.mutex.Unlock()
	}
	for _, t := range sum.judge() {
		t.needed = 0
		findings = append(findings, sum.explain(t))
	}
	return findings
}

// judge returns the tallies that deserve a finding.
func (l *Log) judge() []*tally {
	if len(l.tallies) == 0 {
		return nil
	}
	tallies := slices.SortedFunc(maps.Values(l.tallies), func(a, b *tally) int {
		return cmp.Or(comparePlaces(a.first.pos, b.first.pos), a.first.compare(&b.first), cmp.Compare(a.kind, b.kind), cmp.Compare(a.object, b.object))
	})
	needed := map[uint32]int64{}
	for _, t := range tallies {
		if t.first.Topic == boundsTopic {
			needed[t.object] = max(needed[t.object], t.highest+1)
		}
	}
	tallies = withoutEchoes(l.Info, tallies)
	for _, t := range tallies {
		t.needed = needed[t.object]
	}
	return tallies
}

func (l *Log) explain(t *tally) finding.Finding {
	f := finding.Finding{
		Kind: t.kind, Severity: finding.Error, Kernel: l.Info.Kernel, Count: t.count,
		Stack: Stack(t.first.pos), First: l.Info.workItem(t.first.item),
	}
	if t.warning {
		f.Severity = finding.Warning
	}
	rules[t.first.Topic].explain(l.Info, t, &f)
	if t.unused {
		f.Severity, f.Hint = finding.Warning, "nothing uses the result of this instruction, so it does no harm"
	}
	return f
}
