package race

import (
	"cmp"
	"fmt"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A race is two accesses that conflict.
type race [2]side

// The flags of a tally, each of which holds for some of its races.
const (
	acrossGroups = 1 << iota
	acrossWavefronts
	// despiteLockstep says that --assume-lockstep would leave the race.
	despiteLockstep
)

// within reports whether two work-items lie in one instance of a scope.
func (p *plan) within(scope ir.Scope, a, b engine.Item) bool {
	switch scope {
	case ir.ItemScope:
		return a == b
	case ir.WavefrontScope:
		return a.Group == b.Group && a.Local/p.Wavefront == b.Local/p.Wavefront
	case ir.GroupScope:
		return a.Group == b.Group
	}
	return true
}

// writeSameValue reports whether a race is between two writes of the same value, and so only a warning. Where values
// with the same digest differ, the kernel has changed one of the digests.
func writeSameValue(a, b side) bool {
	x, y := a.site.extent, b.site.extent
	return x.Mode == ir.Writes && y.Mode == ir.Writes && x.Async == y.Async && a.digest == b.digest
}

// blameRank orders the modes of access: a race is blamed on a plain write if it has one, and never on a read.
func blameRank(mode ir.Mode) int {
	switch mode {
	case ir.Writes:
		return 0
	case ir.Writes | ir.Atomically:
		return 1
	case ir.Reads | ir.Writes | ir.Atomically:
		return 2
	}
	return 3
}

// blame returns the access that a race is blamed on, and the other. It does not matter which of the two came first.
func (r race) blame() (blamed, other side) {
	order := cmp.Or(
		cmp.Compare(blameRank(r[0].site.extent.Mode), blameRank(r[1].site.extent.Mode)),
		check.ComparePlaces(r[0].site.pos, r[1].site.pos),
		r[0].item.Compare(r[1].item),
	)
	if order > 0 {
		return r[1], r[0]
	}
	return r[0], r[1]
}

// classifyConflict makes the event that of the blamed access, with the other as its counterpart.
// The Detail of each is its *site.
func classifyConflict(info *check.LaunchInfo, t *check.Tally) {
	e := &t.First
	args := ConflictTopic.Args(e.Args)
	p := planOf(info.Inserted)
	memory := memoryOf(info.Subject(args.Object.Index()).Object)
	layout := p.layoutFor(info.Grid, memory)
	blamed, other := race{layout.decode(args.Own, e.Item.Group), layout.decode(args.Other, e.Item.Group)}.blame()
	e.Pos = blamed.site.pos
	e.Item = blamed.item
	e.Extent = blamed.site.extent
	e.Detail = blamed.site
	e.Other = check.Counterpart{Pos: other.site.pos, Item: other.item, Detail: other.site}

	t.Kind = finding.DataRace
	t.Warning = writeSameValue(blamed, other)
	t.Flags = p.flagsOf(memory, blamed, other)
	t.Object = cmp.Or(blamed.site.object, args.Object.Index())
	if t.Object != args.Object.Index() { // the two reach the memory through different arguments
		args.Offset += int64(info.Subject(args.Object.Index()).Address - info.Subject(t.Object).Address)
		args.Object = ir.ObjectArg(t.Object)
	}
}

func (p *plan) flagsOf(memory memoryKind, a, b side) uint8 {
	switch {
	case !p.within(ir.GroupScope, a.item, b.item):
		return acrossGroups | acrossWavefronts | despiteLockstep
	case !p.within(ir.WavefrontScope, a.item, b.item):
		return acrossWavefronts | despiteLockstep
	}
	involvesCopy := a.site.extent.Async || b.site.extent.Async
	if p.AssumeLockstep || involvesCopy || memory == imageMemory || a.site == b.site {
		return despiteLockstep
	}
	if opposite, _ := p.paths().opposes(a.site.access, b.site.access); opposite {
		return despiteLockstep
	}
	return 0
}

func explainConflict(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	e := &t.First
	subject := info.Subject(t.Object)
	own, other := e.Detail.(*site), e.Other.Detail.(*site)
	ownName, otherName := own.name(), other.name()
	whose := "another work-item's"
	switch {
	case other.extent.Async:
		whose = "an asynchronous copy's"
	case own.extent.Async:
		whose = "a work-item's"
	case e.Item == e.Other.Item:
		whose = "the same work-item's"
	}
	f.Message = fmt.Sprintf("data race on %v: this %s and %s %s are unordered", subject, ownName, whose, otherName)
	if t.Warning {
		f.Message = fmt.Sprintf("work-items write the same value to %v, unordered", subject)
	}
	f.Detail = "both touch " + subject.Indexing().Name(e.Offset()) + info.RowAndColumn(subject, e.Offset(), e.Item)
	if names := info.Aliases(t.Object); names != "" {
		f.Detail += fmt.Sprintf("; '%s' shares its memory with %s", subject.Name, names)
	}
	f.Related = append(f.Related, info.Related("other-access", "the other "+otherName+" is", other.pos, e.Other.Item))
	f.Hint = hint(info, t, own, other, f)
	if t.Flags&despiteLockstep == 0 {
		f.Hint += fmt.Sprintf("; --assume-lockstep accepts this, as each pair lies within one wavefront of %d",
			info.Wavefront)
	}
	f.Race = describeRace(info, t)
	subject.Describe(f)
}

// name returns what messages call a site's access.
func (s *site) name() string { return check.AccessName(s.extent.Mode) }
