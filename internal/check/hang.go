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
	l.stopped = append(l.stopped, ItemsAt{Pos: at, Lowest: item, Count: 1})
}

// Stuck returns the lowest work-item that a runner has said to be stopped somewhere.
func (l *Log) Stuck() (lowest engine.Item, found bool) {
	var all ItemsAt
	for _, stood := range l.stopped {
		if stood.Pos != nil {
			all.Add(stood.Lowest)
		}
	}
	return all.Lowest, all.Count > 0
}

// stoppedPlaces groups the stopped work-items by place. The place that is most likely at fault comes first.
func (l *Log) stoppedPlaces() (places []ItemsAt) {
	for _, stood := range l.stopped {
		if stood.Pos == nil {
			continue
		}
		i := slices.IndexFunc(places, func(p ItemsAt) bool { return ComparePlaces(p.Pos, stood.Pos) == 0 })
		if i < 0 {
			i = len(places)
			places = append(places, ItemsAt{Pos: stood.Pos})
		}
		places[i].Add(stood.Lowest)
	}
	slices.SortFunc(places, func(a, b ItemsAt) int { return a.Lowest.Compare(b.Lowest) })
	// Those at a barrier only wait for those in a loop.
	inLoop := slices.IndexFunc(places, func(p ItemsAt) bool { return !l.Info.Inserted.HasAt(p.Pos, IsBarrier) })
	if inLoop > 0 {
		places[0], places[inLoop] = places[inLoop], places[0]
	}
	return places
}

// Hang says where the work-items of a launch stood when it was stopped. The kernel is declared at pos.
func (l *Log) Hang(pos *ir.Pos, finishedGroups uint64) finding.Finding {
	info := l.Info
	f := finding.Finding{
		Kind: finding.Hang, Severity: finding.Error, Kernel: info.Kernel, Count: 1, Stack: Stack(pos),
		Message: fmt.Sprintf("kernel '%s' was stopped before its end", info.Kernel),
		Detail:  "the launch has " + finding.Plural(info.Grid.GroupCount(), "work-group"),
	}
	if finishedGroups > 0 {
		f.Detail += fmt.Sprintf(", of which at least %d had finished", finishedGroups)
	}
	places := l.stoppedPlaces()
	if len(places) == 0 {
		return f
	}
	f.Stack = Stack(places[0].Pos)
	f.First = info.WorkItem(places[0].Lowest)
	f.Detail = finding.Plural(places[0].Count, "work-item") + " stood here; " + f.Detail
	for _, p := range places[1:] {
		text := finding.Plural(p.Count, "work-item") + " stood"
		f.Related = append(f.Related, info.Related("stopped", text, p.Pos, p.Lowest))
	}
	return f
}
