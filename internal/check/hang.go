package check

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// Stopped implements engine.Host.
func (l *Log) Stopped(item engine.Item, at *ir.Pos) {
	l.stopped = append(l.stopped, party{at, item, 1})
}

// Hang says where the work-items of a launch stood when it was stopped. The kernel is declared at pos.
func (l *Log) Hang(pos *ir.Pos, finishedGroups uint64) finding.Finding {
	s := l.Info
	var parties []party
	for _, stood := range l.stopped {
		if stood.pos == nil {
			continue
		}
		i := slices.IndexFunc(parties, func(p party) bool { return comparePlaces(p.pos, stood.pos) == 0 })
		if i < 0 {
			i, parties = len(parties), append(parties, party{pos: stood.pos})
		}
		parties[i].join(stood.lowest)
	}
	slices.SortFunc(parties, func(a, b party) int { return a.lowest.Compare(b.lowest) })
	// Those at a barrier only wait for those in a loop.
	if i := slices.IndexFunc(parties, func(p party) bool { return !s.Inserted.has(p.pos, isBarrier) }); i > 0 {
		parties[0], parties[i] = parties[i], parties[0]
	}
	f := finding.Finding{
		Kind: finding.Hang, Severity: finding.Error, Kernel: s.Kernel, Count: 1, Stack: Stack(pos),
		Message: fmt.Sprintf("kernel '%s' was stopped before its end", s.Kernel),
		Detail:  "the launch has " + finding.Plural(s.Grid.GroupCount(), "work-group"),
	}
	if finishedGroups > 0 {
		f.Detail += fmt.Sprintf(", of which at least %d had finished", finishedGroups)
	}
	if len(parties) == 0 {
		return f
	}
	f.Stack, f.First = Stack(parties[0].pos), s.workItem(parties[0].lowest)
	f.Detail = finding.Plural(parties[0].count, "work-item") + " stood here; " + f.Detail
	for _, p := range parties[1:] {
		f.Related = append(f.Related, finding.Related{
			Role: "stopped", Text: finding.Plural(p.count, "work-item") + " stood", Stack: Stack(p.pos), Item: s.workItem(p.lowest),
		})
	}
	return f
}
