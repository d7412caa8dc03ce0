package check

import (
	"cmp"
	"slices"
	"strconv"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// An Event is one work-item's failure of one test.
type Event struct {
	ir.Notice
	Pos  *ir.Pos
	Item engine.Item
	// Args are those of the Notify. The topic's Args method gives them names.
	Args []uint64
	// Notify is nil for an event that the host has worked out.
	Notify *ir.Value
	// Detail is whatever else the rule needs to know.
	Detail any
	// Other is the second work-item of a bug that takes two, such as a race.
	Other Counterpart
}

// A Counterpart is what another work-item did to bring an event about.
type Counterpart struct {
	Pos    *ir.Pos
	Item   engine.Item
	Detail any
}

func (e *Event) hasCounterpart() bool { return e.Other != Counterpart{} }

// MemoryArgs are the first two arguments of a notice that is about an access. Its Extent has the size.
type MemoryArgs struct {
	Object ir.ObjectArg
	Offset int64
}

// Object returns the first argument of an event, which must name an object.
func (e *Event) Object() uint32 { return uint32(e.Args[0]) }

// Offset returns the offset of an event that has [MemoryArgs].
func (e *Event) Offset() int64 { return int64(e.Args[offsetArg]) }

// offsetArg is the position of MemoryArgs.Offset.
const offsetArg = 1

// Numbers spells each argument of the event as a floating-point number or a signed integer, as its type is.
func (e *Event) Numbers() []string {
	numbers := make([]string, len(e.Args))
	for i, bits := range e.Args {
		if t := e.Notify.Args[i+1].Type; t.IsFloat() {
			numbers[i] = t.FormatFloat(bits)
		} else {
			numbers[i] = strconv.FormatInt(t.Signed(bits), 10)
		}
	}
	return numbers
}

// compare orders events in a way that does not depend on the engine or on timing:
// by work-item, and within one by place.
func (e *Event) compare(other *Event) int {
	if order := e.Item.Compare(other.Item); order != 0 {
		return order
	}
	return cmp.Or(
		ComparePlaces(e.Pos, other.Pos),
		cmp.Compare(e.Extent.Mode, other.Extent.Mode),
		cmp.Compare(e.Topic.Name(), other.Topic.Name()),
		cmp.Compare(e.Extent.Size, other.Extent.Size),
	)
}

// A Site is what one finding covers. A bug gives one finding for each line that commits it.
type Site struct {
	Kind    finding.Kind
	Warning bool
	Object  uint32 // the index of the object in question, or 0

	unused bool // nothing uses the result of the instruction; see ir.Pos
	file   string
	line   int
}

// An origin is a part of a site: one instruction, as one chain of calls reaches it, and the instruction of
// the counterpart if there is one. A log has a tally for each origin.
type origin struct {
	Site
	pos, otherPos *ir.Pos
}

// A Tally sums up the events of a site, or of one origin in it.
type Tally struct {
	Site
	// First is the event of the lowest work-item, which the finding describes.
	First Event
	Count uint64
	// Lowest and Highest are the extremes of the bytes that the events reached, if the rule has UsesOffset.
	Lowest, Highest int64
	// Needed is the size of the object that would have held those bytes for all events of this topic,
	// on any line. It is 0 while the launch goes on.
	Needed int64
	// Flags has the bits that Classify set for any of the events. The rule gives them a meaning.
	Flags uint8
	// Alike has the offsets at which Classify would say the same of the event. It starts as all offsets,
	// and a Classify that looks at the offset must narrow it.
	Alike engine.Span

	rule *Rule
	// arrival numbers First among the events of its log. Of two events that compare equal, the earlier is described.
	arrival uint64
	// parts are the tallies of the origins that the tally of a whole site sums up.
	parts []*Tally
}

// BlamesOperands returns [Rule.BlamesOperands] for the rule of the tally.
func (t *Tally) BlamesOperands() bool { return t.rule.BlamesOperands }

func (t *Tally) origin() origin { return origin{t.Site, t.First.Pos, t.First.Other.Pos} }

// add adds the events of another tally.
func (t *Tally) add(other *Tally) {
	t.Count += other.Count
	t.Flags |= other.Flags
	t.Lowest, t.Highest = min(t.Lowest, other.Lowest), max(t.Highest, other.Highest)
	if other.First.compare(&t.First) < 0 {
		t.First = other.First
		t.First.Args = slices.Clone(other.First.Args)
		t.Object = other.Object
		t.rule = other.rule
		t.arrival = other.arrival
	}
}

// locate completes the site of a tally of one event.
func (t *Tally) locate() {
	pos, other := t.First.Pos, t.First.Other.Pos
	if pos != nil {
		t.file = pos.File
		t.line = pos.Line
		t.unused = pos.Unused || other != nil && other.Unused
	}
}

// compare orders tallies as their findings are reported.
func (t *Tally) compare(other *Tally) int {
	if order := ComparePlaces(t.First.Pos, other.First.Pos); order != 0 {
		return order
	}
	return cmp.Or(
		t.First.compare(&other.First),
		cmp.Compare(t.Kind, other.Kind),
		cmp.Compare(t.Object, other.Object),
	)
}
