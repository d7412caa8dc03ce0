package check

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// withoutEchoes drops the tallies that may be mere consequences of another's bug, or that repeat it on the
// same line. One that was a bug of its own shows once the first is mended.
func withoutEchoes(s *LaunchInfo, tallies []*tally) []*tally {
	tallies = withoutUnsynchronised(s, tallies)
	all := slices.Clone(tallies)
	tallies = slices.DeleteFunc(tallies, func(t *tally) bool { return followsFromObject(s, t, all) })
	for _, isCause := range causes {
		for _, cause := range slices.Clone(tallies) {
			isEffect := func(t *tally) bool {
				return (t.kind != cause.kind || isRace(t) && t.object != cause.object) && slices.Contains(effects, t.kind)
			}
			if isCause(cause) && slices.Contains(tallies, cause) && slices.ContainsFunc(tallies, isEffect) {
				reach := influenceOf(s.Inserted.source, cause)
				tallies = slices.DeleteFunc(tallies, func(t *tally) bool { return isEffect(t) && reach.explains(t) })
			}
		}
	}
	return mergeOrigins(tallies)
}

// causes are the bugs that leave a wrong value behind, the surest first.
var causes = []func(*tally) bool{
	func(t *tally) bool { return t.first.Topic == boundsTopic && t.marks&outsideRead != 0 },
	func(t *tally) bool { return t.kind == finding.Uninitialized },
	func(t *tally) bool { return t.kind == finding.DivisionByZero },
	isRace,
}

// effects are the bugs that a wrong value can bring about.
var effects = []finding.Kind{
	finding.OutOfBounds, finding.NullPointer, finding.Misaligned, finding.DataRace, finding.Uninitialized,
	finding.DivisionByZero, finding.Overflow, finding.NaN,
}

func isRace(t *tally) bool { return t.kind == finding.DataRace && !t.warning }

// withoutUnsynchronised knows that without its barriers and waits, nothing in a group is ordered or ready.
// But a wrong value may be what divides the group.
func withoutUnsynchronised(s *LaunchInfo, tallies []*tally) []*tally {
	var divergences, faultyCopies, dividers []*tally
	for _, t := range tallies {
		switch {
		case t.kind == finding.AsyncCopy && t.first.Topic == asyncTopic:
			faultyCopies = append(faultyCopies, t)
		case t.first.Topic == divergenceTopic:
			divergences = append(divergences, t)
		}
	}
	if len(divergences)+len(faultyCopies) == 0 {
		return tallies
	}
	for _, t := range tallies {
		if slices.ContainsFunc(causes, func(isCause func(*tally) bool) bool { return isCause(t) }) && len(faultyCopies) == 0 &&
			(!isRace(t) || readsCommonPlace(s.Inserted.source, t)) && slices.ContainsFunc(divergences, influenceOf(s.Inserted.source, t).explains) {
			dividers = append(dividers, t)
		}
	}
	return slices.DeleteFunc(tallies, func(t *tally) bool {
		switch {
		case t.first.Topic == divergenceTopic:
			return len(faultyCopies)+len(dividers) > 0 || !s.Inserted.Checks.Has(options.Sync)
		case t.kind == finding.DataRace || t.kind == finding.Uninitialized:
			return !slices.Contains(dividers, t)
		case t.kind == finding.DivisionByZero:
			return !slices.Contains(dividers, t) && readsShared(s.Inserted.source, t)
		}
		return t.kind != finding.AsyncCopy && slices.ContainsFunc(faultyCopies, func(c *tally) bool { return samePlace(c.first.pos, t.first.pos) })
	})
}

// readsCommonPlace reports whether a race is on something that the whole group reads, such as a flag.
// Where each work-item reads its own element, they would part without the race.
func readsCommonPlace(f *ir.Function, race *tally) bool {
	own := dependents(f, func(v *ir.Value) bool { return v.Op == ir.LocalID || v.Op == ir.GlobalID })
	for v := range f.Values {
		if v.Op == ir.Read && race.spoils(f, v) && !own[v.Args[1]] {
			return true
		}
	}
	return false
}

// readsShared reports whether a divisor may come from local memory.
func readsShared(f *ir.Function, division *tally) bool {
	in := newInfluence(f)
	for _, o := range f.Objects {
		in.objects[o] = o.Space == ir.Local
	}
	in.spread(func(*ir.Value) bool { return false })
	return in.explains(division)
}

// followsFromObject handles what a bug does to the object itself: after a race it may be read
// too early, and after a stray write an element stays unwritten.
func followsFromObject(s *LaunchInfo, t *tally, all []*tally) bool {
	return slices.ContainsFunc(all, func(cause *tally) bool {
		same := func(object uint32) bool {
			family := s.Subject(cause.object).Family
			return object == cause.object || family != 0 && s.Subject(object).Family == family
		}
		if t.kind == finding.Uninitialized {
			source, through := t.sources()
			return (isRace(cause) || cause.kind == finding.OutOfBounds && cause.marks&outsideWrite != 0) && (same(source) || same(through))
		}
		return t.kind == finding.DataRace && t.warning && isRace(cause) && same(t.object)
	})
}

// mergeOrigins leaves one finding for a line that uses uninitialised values from several objects.
func mergeOrigins(tallies []*tally) (kept []*tally) {
	for _, t := range tallies {
		i := slices.IndexFunc(kept, func(other *tally) bool {
			return t.kind == finding.Uninitialized && other.kind == t.kind && samePlace(other.first.pos, t.first.pos)
		})
		if i < 0 {
			kept = append(kept, t)
			continue
		}
		kept[i].add(t)
		kept[i].object = kept[i].first.object()
	}
	return kept
}
