// Package secondary drops the findings that may be mere consequences of another bug. In
//
//	int n = counts[i]; // i is out of bounds, so n is 0
//	out[i] = sum / n;
//
// the division by zero follows from the read, and only the read is reported. If a dropped finding was a bug of
// its own, it shows once the first is mended. A new check takes part by setting check.Rule.BlamesOperands. Otherwise a
// kind of finding that this package does not name is dropped only on the line of a faulty asynchronous copy.
package secondary

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/check/async"
	"clinic/internal/check/barrier"
	"clinic/internal/check/bounds"
	"clinic/internal/check/race"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// Filter is the check.Filter that drops secondary findings.
func Filter(info *check.LaunchInfo, tallies []*check.Tally) []*check.Tally {
	tallies = dropAfterBadSynchronisation(info.Inserted, tallies)
	all := slices.Clone(tallies)
	tallies = slices.DeleteFunc(tallies, func(t *check.Tally) bool { return followsFromDamagedObject(info, t, all) })
	return dropAfterWrongValues(info.Inserted, tallies)
}

// causes recognise the bugs that leave a wrong value behind, the surest first.
var causes = []func(*check.Tally) bool{
	func(t *check.Tally) bool { return bounds.OutsideModes(t)&ir.Reads != 0 },
	func(t *check.Tally) bool { return t.Kind == finding.Uninitialized },
	func(t *check.Tally) bool { return t.Kind == finding.DivisionByZero },
	isHarmfulRace,
}

// effects are the bugs that a wrong value can bring about, besides those that blame their operands.
var effects = []finding.Kind{
	finding.OutOfBounds, finding.NullPointer, finding.Misaligned, finding.DataRace, finding.Uninitialized,
	finding.DivisionByZero,
}

func leavesWrongValue(t *check.Tally) bool {
	return slices.ContainsFunc(causes, func(isCause func(*check.Tally) bool) bool { return isCause(t) })
}

// isHarmfulRace leaves out the races in which both sides write the same value.
func isHarmfulRace(t *check.Tally) bool { return t.Kind == finding.DataRace && !t.Warning }

// dropAfterWrongValues drops the tallies whose operands depend on the wrong value that another bug leaves behind.
// A bug explains none of its own kind, except that a race may explain a race on another object.
func dropAfterWrongValues(inserted *check.Inserted, tallies []*check.Tally) []*check.Tally {
	for _, isCause := range causes {
		for _, cause := range slices.Clone(tallies) {
			mayFollow := func(t *check.Tally) bool {
				differs := t.Kind != cause.Kind || isHarmfulRace(t) && t.Object != cause.Object
				return differs && (t.BlamesOperands() || slices.Contains(effects, t.Kind))
			}
			if isCause(cause) && slices.Contains(tallies, cause) && slices.ContainsFunc(tallies, mayFollow) {
				wrong := wrongValuesOf(inserted, cause)
				tallies = slices.DeleteFunc(tallies, func(t *check.Tally) bool {
					return mayFollow(t) && wrong.explain(t)
				})
			}
		}
	}
	return tallies
}

// dropAfterBadSynchronisation handles a launch with a divergent barrier or a faulty asynchronous copy. Without its
// barriers and waits, nothing in a group is ordered or ready, so races and uninitialised values are to be expected.
// But it may also be the other way round: if a wrong value made the work-items diverge, its bug is the one to report.
//
// This also drops the divergences if the user has not asked for them.
func dropAfterBadSynchronisation(inserted *check.Inserted, tallies []*check.Tally) []*check.Tally {
	var divergences, faultyCopies, causesOfDivergence []*check.Tally
	for _, t := range tallies {
		switch {
		case async.IsFaultyCopy(t):
			faultyCopies = append(faultyCopies, t)
		case barrier.IsDivergence(t):
			divergences = append(divergences, t)
		}
	}
	if len(divergences)+len(faultyCopies) == 0 {
		return tallies
	}
	for _, t := range tallies {
		if len(faultyCopies) == 0 && mayCauseDivergence(inserted, t, divergences) {
			causesOfDivergence = append(causesOfDivergence, t)
		}
	}
	return slices.DeleteFunc(tallies, func(t *check.Tally) bool {
		switch {
		case barrier.IsDivergence(t):
			return len(faultyCopies)+len(causesOfDivergence) > 0 || !barrier.Check.Enabled(inserted.Options)
		case t.Kind == finding.DataRace || t.Kind == finding.Uninitialized:
			return !slices.Contains(causesOfDivergence, t)
		case t.Kind == finding.DivisionByZero:
			return !slices.Contains(causesOfDivergence, t) && valuesFromLocalMemory(inserted).explain(t)
		}
		sharesLine := func(c *check.Tally) bool { return check.SameLine(c.First.Pos, t.First.Pos) }
		return t.Kind != finding.AsyncCopy && slices.ContainsFunc(faultyCopies, sharesLine)
	})
}

// mayCauseDivergence reports whether a bug's wrong value decides who reaches one of the divergent barriers.
func mayCauseDivergence(inserted *check.Inserted, t *check.Tally, divergences []*check.Tally) bool {
	if !leavesWrongValue(t) || isHarmfulRace(t) && !readsCommonPlace(inserted, t) {
		return false
	}
	return slices.ContainsFunc(divergences, wrongValuesOf(inserted, t).explain)
}

// readsCommonPlace reports whether a race is on something that the whole group reads, such as a flag.
// Where each work-item reads its own element, they would diverge without the race too.
func readsCommonPlace(inserted *check.Inserted, race *check.Tally) bool {
	perItem := analysis.DependentsOf(inserted.Source, analysis.Data, func(v *ir.Value) bool {
		return v.Op == ir.LocalID || v.Op == ir.GlobalID
	})
	return slices.ContainsFunc(sourcesOf(inserted, race), func(v *ir.Value) bool {
		return v.Op == ir.Read && !perItem.Has(v.Args[1])
	})
}

// followsFromDamagedObject handles what a bug does to the object itself. After a race it may be read too early, and
// after a write that missed it an element stays unwritten. An access that strays into the next row or member may find
// that unwritten, or race with its owner. A harmful race also hides a harmless one on its object,
// and the warning that the kernel's way to order its groups is not portable, which might show only in some runs.
func followsFromDamagedObject(info *check.LaunchInfo, t *check.Tally, all []*check.Tally) bool {
	return slices.ContainsFunc(all, func(cause *check.Tally) bool {
		isDamaged := func(object uint32) bool {
			family := info.Subject(cause.Object).Family
			return object == cause.Object || family != 0 && info.Subject(object).Family == family
		}
		strays := bounds.StraysWithinObject(cause)
		if t.Kind == finding.Uninitialized {
			missed := cause.Kind == finding.OutOfBounds && bounds.OutsideModes(cause)&ir.Writes != 0
			unwritten, lastRead := uninit.Origin(t)
			return (isHarmfulRace(cause) || missed || strays) && (isDamaged(unwritten) || isDamaged(lastRead))
		}
		if t.Kind == finding.DataRace && strays && isDamaged(t.Object) {
			return check.SameLine(cause.First.Pos, t.First.Pos) || check.SameLine(cause.First.Pos, t.First.Other.Pos)
		}
		return t.Kind == finding.DataRace && t.Warning && isHarmfulRace(cause) && (race.IsUnportable(t) || isDamaged(t.Object))
	})
}
