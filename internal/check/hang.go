package check

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/engine"
	"clinic/internal/finding"
	"clinic/internal/ir"
)

// Stopped implements engine.Host.
func (l *Log) Stopped(item engine.Item, at *ir.Pos) {
	l.stopped = append(l.stopped, party{at, item, 1})
}

// Hang says where the work-items of a launch stood when it was stopped. The kernel is declared at pos.
func (l *Log) Hang(pos *ir.Pos, finishedGroups uint64) finding.Finding {
	s := l.Scene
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
	slices.SortFunc(parties, func(a, b party) int {
		// Those at a barrier only wait for those in a loop.
		return cmp.Or(cmp.Compare(s.Inserted.waitsAt(a.pos), s.Inserted.waitsAt(b.pos)), a.lowest.Compare(b.lowest))
	})
	f := finding.Finding{
		Kind: finding.Hang, Severity: finding.Error, Kernel: s.Kernel, Count: 1, Stack: stack(pos),
		Message: fmt.Sprintf("kernel '%s' was stopped before its end", s.Kernel),
		Detail:  fmt.Sprintf("at least %d of %s had finished", finishedGroups, count(s.Grid.GroupCount(), "work-group")),
	}
	if len(parties) == 0 {
		return f
	}
	f.Stack, f.First = stack(parties[0].pos), s.workItem(parties[0].lowest)
	f.Detail = count(parties[0].count, "work-item") + " stood here; " + f.Detail
	for _, p := range parties[1:] {
		f.Related = append(f.Related, finding.Related{
			Role: "stopped", Text: count(p.count, "work-item") + " stood", Stack: stack(p.pos), Item: s.workItem(p.lowest),
		})
	}
	return f
}

// waitsAt returns 1 if there is a barrier at the place, and otherwise 0.
func (i *Inserted) waitsAt(pos *ir.Pos) int {
	if slices.ContainsFunc(i.barriers, func(barrier *ir.Pos) bool { return comparePlaces(barrier, pos) == 0 }) {
		return 1
	}
	return 0
}
