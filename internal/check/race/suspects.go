package race

import (
	"slices"
	"sync"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A granule remembers only a few accesses, and an event names only one of them. So where three lines race for the
// same bytes, the pairs that a launch shows depend on the engine and on timing. This file lists, from the kernel's
// code alone, all the lines that could have been shown in place of a pair, for suppressions to be made from.

// A sourceAccess is all that one line, as one chain of calls reaches it, does to one object.
type sourceAccess struct {
	lines  string // see check.Lines
	stack  finding.Stack
	object uint32 // or 0 if that varies
	mode   ir.Mode
	// offsets has the offset of each of its instructions.
	offsets []*ir.Value
	// epochs has the barriers that may have started its epoch. Nil stands for the kernel's start.
	epochs []*ir.Value
}

// sourceAccesses has a kernel's accesses to each kind of memory, in the order of the source.
type sourceAccesses struct {
	once     sync.Once
	byMemory [memoryKinds][]*sourceAccess
}

var sourceAccessesKey = check.NewKey[sourceAccesses]()

func accessesTo(inserted *check.Inserted, memory memoryKind) []*sourceAccess {
	all := sourceAccessesKey.In(&inserted.Store)
	all.once.Do(func() {
		for kind := range memoryKinds {
			all.byMemory[kind] = findSourceAccesses(inserted.Source, kind)
		}
	})
	return all.byMemory[memory]
}

// findSourceAccesses returns the accesses that may meet those to one kind of memory. An image may share a buffer's.
func findSourceAccesses(f *ir.Function, memory memoryKind) (found []*sourceAccess) {
	type key struct {
		lines  string
		object uint32
	}
	byKey := map[key]*sourceAccess{}
	epochs := lastBarriersAmong(f, func(v *ir.Value) bool {
		if !check.IsBarrier(v) {
			return false
		}
		flags, known := analysis.Constant(v.Args[0])
		return known && flags&memory.flag() != 0
	})
	isFenced := func(o *ir.Object) bool { return o.Space != ir.Private && memoryOf(o).isShared() == memory.isShared() }
	accesses, _ := check.FindAccesses(f)
	slices.SortStableFunc(accesses, func(a, b *check.Access) int { return check.ComparePlaces(a.Pos, b.Pos) })
	for _, a := range accesses {
		mayBeFoundByAddress := memory.isShared() && slices.Contains(a.Targets, f.Objects[0])
		if !mayBeFoundByAddress && !slices.ContainsFunc(a.Targets, isFenced) {
			continue
		}
		k := key{check.Lines(a.Pos), staticObject(a)}
		if byKey[k] == nil {
			byKey[k] = &sourceAccess{lines: k.lines, stack: check.Stack(a.Pos), object: k.object}
			found = append(found, byKey[k])
		}
		line := byKey[k]
		line.mode |= a.Mode()
		line.offsets = append(line.offsets, a.Offset())
		for _, start := range epochs[a.Value] {
			if !slices.Contains(line.epochs, start) {
				line.epochs = append(line.epochs, start)
			}
		}
	}
	return found
}

// describeRace lists the accesses that may have a part in the race of a tally's first event.
func describeRace(info *check.LaunchInfo, t *check.Tally) *finding.Race {
	described := &finding.Race{AcrossGroups: t.Flags&acrossGroups != 0}
	ownLines, otherLines := check.Lines(t.First.Pos), check.Lines(t.First.Other.Pos)
	accesses := accessesToMemoryOf(info, t)
	witnessed := slices.DeleteFunc(slices.Clone(accesses), func(a *sourceAccess) bool {
		return a.lines != ownLines && a.lines != otherLines
	})
	if !described.AcrossGroups {
		accesses = withinEpochsOf(witnessed, accesses)
	}
	ownElement := ownElementOf(info.Inserted, t)
	index := map[string]int{} // into described.Accesses
	for _, a := range accesses {
		part := finding.Suspect
		if slices.Contains(witnessed, a) {
			part = finding.Witnessed
		} else if a.onlyReads(ownElement) {
			part = finding.Bystander
		}
		if a.object != 0 && a.object != t.Object {
			described.Aliased = true
		}
		if i, listed := index[a.lines]; listed {
			described.Accesses[i].Part = max(described.Accesses[i].Part, part)
			continue
		}
		index[a.lines] = len(described.Accesses)
		described.Accesses = append(described.Accesses, finding.Access{Stack: a.stack, Part: part})
	}
	return described
}

// accessesToMemoryOf returns the accesses that may reach the memory of a tally's object in this launch.
func accessesToMemoryOf(info *check.LaunchInfo, t *check.Tally) (accesses []*sourceAccess) {
	objects := []uint32{0, t.Object, t.First.Other.Detail.(*site).object}
	aliased := info.Aliases(t.Object) != ""
	for _, a := range accessesTo(info.Inserted, memoryOf(info.Subject(t.Object).Object)) {
		if slices.Contains(objects, a.object) || aliased && info.Aliases(a.object) != "" {
			accesses = append(accesses, a)
		}
	}
	return accesses
}

// withinEpochsOf returns those of some accesses that may share an epoch with one of the seeds, or with another
// access that is returned. Thus the result is the same whichever of its members a launch has shown.
func withinEpochsOf(seeds, accesses []*sourceAccess) []*sourceAccess {
	reached := map[*ir.Value]bool{}
	isReached := func(a *sourceAccess) bool {
		return slices.ContainsFunc(a.epochs, func(start *ir.Value) bool { return reached[start] })
	}
	for members := seeds; ; {
		known := len(reached)
		for _, a := range members {
			for _, start := range a.epochs {
				reached[start] = true
			}
		}
		if len(reached) == known {
			return members
		}
		members = slices.DeleteFunc(slices.Clone(accesses), func(a *sourceAccess) bool { return !isReached(a) })
	}
}

// ownElementOf returns the offset of the write that a race is blamed on. It returns nil if the other access
// computes its offset in the same way, as that shows that the offset does not give each work-item its own element.
func ownElementOf(inserted *check.Inserted, t *check.Tally) (offset *ir.Value) {
	for v := range inserted.Source.Values {
		if v.Pos == t.First.Pos && isOwnWrite(v) {
			offset = v.Args[1]
			break
		}
	}
	isShared := offset != nil && inserted.HasAt(t.First.Other.Pos, func(v *ir.Value) bool {
		return v.Op.IsAccess() && sameExpression(v.Args[1], offset, offsetDepth)
	})
	if isShared {
		return nil
	}
	return offset
}

// onlyReads reports whether all that an access does is to read at an offset, which may be nil.
func (a *sourceAccess) onlyReads(offset *ir.Value) bool {
	differs := func(own *ir.Value) bool { return !sameExpression(own, offset, offsetDepth) }
	return offset != nil && a.mode == ir.Reads && !slices.ContainsFunc(a.offsets, differs)
}
