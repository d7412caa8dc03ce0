package check

import (
	"slices"

	"clinic/internal/finding"
	"clinic/internal/options"
)

// withoutEchoes drops the tallies that are only the consequences of another's bug, or that repeat it on the same line.
func withoutEchoes(s *Scene, tallies []*tally) (kept []*tally) {
	has := func(test func(t *tally) bool) bool { return slices.ContainsFunc(tallies, test) }
	// Without its barriers and waits, nothing in a group is ordered or ready.
	unsynchronised := has(func(t *tally) bool { return t.kind == finding.BarrierDivergence || t.kind == finding.AsyncCopy })
	raced := func(object uint32) bool {
		family := s.Subject(object).Family
		return has(func(t *tally) bool {
			return t.kind == finding.DataRace && !t.warning && (t.object == object || family != 0 && s.Subject(t.object).Family == family)
		})
	}
	for _, t := range tallies {
		sameLine := func(other *tally) bool { return other.kind == t.kind && other.file == t.file && other.line == t.line }
		switch t.kind {
		case finding.BarrierDivergence:
			if !s.Inserted.Checks.Has(options.Sync) {
				continue
			}
		case finding.DataRace:
			if unsynchronised || t.warning && raced(t.object) {
				continue
			}
		case finding.Uninitialized:
			if source, through := t.sources(); unsynchronised || raced(source) || raced(through) {
				continue
			}
			if i := slices.IndexFunc(kept, sameLine); i >= 0 {
				if kept[i].add(t); kept[i].first.args[0] == t.first.args[0] {
					kept[i].object = t.object
				}
				continue
			}
		}
		kept = append(kept, t)
	}
	return kept
}
