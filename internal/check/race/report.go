package race

import (
	"cmp"
	"fmt"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A side is one of the two accesses of a race.
type side struct {
	site  *site
	item  engine.Item
	value uint64 // what it wrote, or a digest of that
}

// A race is two unordered accesses.
type race [2]side

// The flags of a tally, which say how far apart the work-items of any of its races were.
const (
	acrossGroups = 1 << iota
	acrossWarps
)

// warpSize is the fewest work-items that programmers expect to run in lockstep.
const warpSize = 32

func classifyConflict(info *check.LaunchInfo, t *check.Tally) {
	args := ConflictTopic.Args(t.First.Args)
	p := planOf(info.Inserted)
	global := info.Subject(args.Object.Index()).Space != ir.Local
	own := p.decode(args.Own, info.Grid, global, t.First.Item.Group)
	other := p.decode(args.Other&^foreignBit, info.Grid, global, t.First.Item.Group)
	classify(info, t, &args.MemoryArgs, race{own, other})
}

func classifyFollowed(info *check.LaunchInfo, t *check.Tally) {
	classify(info, t, &followedTopic.Args(t.First.Args).MemoryArgs, *t.First.Detail.(*race))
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

// classify blames the same access whichever of the two came first. The event becomes that of the blamed access,
// with the other as its counterpart, and the Detail of each is its *site. The place is part of the event's arguments.
func classify(info *check.LaunchInfo, t *check.Tally, place *check.MemoryArgs, r race) {
	blamed, other := r[0], r[1]
	order := cmp.Or(
		cmp.Compare(blameRank(blamed.site.extent.Mode), blameRank(other.site.extent.Mode)),
		check.ComparePlaces(blamed.site.pos, other.site.pos),
		blamed.item.Compare(other.item),
	)
	if order > 0 {
		blamed, other = other, blamed
	}
	e := &t.First
	e.Pos = blamed.site.pos
	e.Item = blamed.item
	e.Extent = blamed.site.extent
	e.Detail = blamed.site
	e.Other = check.Counterpart{Pos: other.site.pos, Item: other.item, Detail: other.site}

	t.Kind = finding.DataRace
	t.ClassifyEach = true
	t.Object = cmp.Or(blamed.site.object, place.Object.Index())
	if t.Object != place.Object.Index() { // the two reach the memory through different arguments
		place.Offset += int64(info.Subject(place.Object.Index()).Address - info.Subject(t.Object).Address)
		place.Object = ir.ObjectArg(t.Object)
	}
	bothWrite := blamed.site.extent.Mode == ir.Writes && other.site.extent.Mode == ir.Writes
	t.Warning = bothWrite && blamed.value == other.value
	switch {
	case blamed.item.Group != other.item.Group:
		t.Flags = acrossGroups | acrossWarps
	case blamed.item.Local/warpSize != other.item.Local/warpSize:
		t.Flags = acrossWarps
	}
}

func explain(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	e := &t.First
	subject := info.Subject(t.Object)
	own, other := e.Detail.(*site), e.Other.Detail.(*site)
	ownName, otherName := check.AccessName(own.extent.Mode), check.AccessName(other.extent.Mode)
	f.Message = fmt.Sprintf("data race on %v: this %s and another work-item's %s are unordered",
		subject, ownName, otherName)
	if t.Warning {
		f.Message = fmt.Sprintf("work-items write the same value to %v, unordered", subject)
	}
	f.Detail = fmt.Sprintf("both touch byte %d", e.Offset())
	if element := subject.ElementSize(); element != 0 {
		f.Detail = fmt.Sprintf("both touch element %d", check.ElementAt(e.Offset(), element))
	}
	if names := info.Aliases(t.Object); names != "" {
		f.Detail += fmt.Sprintf("; '%s' shares its memory with %s", subject.Name, names)
	}
	f.Related = append(f.Related, info.Related("other-access", "the other "+otherName+" is", other.pos, e.Other.Item))
	f.Hint = hint(info, t, own, other, f)
	f.Race = describeRace(info, t)
	subject.Describe(f)
}
