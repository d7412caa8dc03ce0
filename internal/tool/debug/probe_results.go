package debug

import (
	"math"
	"sort"

	"clinic/internal/tool/debug/replay"
)

// probeResults say which of the groups from first to before end may stop. These groups need not be probed again.
//
// A point with a test of its hits, such as "== 1000000", does not stop most of the groups in which it is hit. The probe
// counts its hits in each group, and only the group that has the millionth is interpreted.
type probeResults struct {
	first, end uint64
	groups     []uint64        // which must be interpreted, in order
	totals     map[int][]total // by the id of a point whose hits the probe counts, in the order of the groups
	// counted is the first group whose hits are not yet among those of the points.
	counted uint64
}

// A total is the number of a point's hits in all probed groups up to and including one.
type total struct{ group, hits uint64 }

// add takes what the probe has seen in the next groups, up to before end.
func (r *probeResults) add(seen replay.Sightings, end uint64) {
	r.end = max(r.end, end)
	r.groups = append(r.groups, seen.Groups...)
	if r.totals == nil {
		r.totals = map[int][]total{}
	}
	for _, count := range seen.Counts {
		totals := r.totals[count.Point]
		if n := len(totals); n > 0 {
			count.Hits += totals[n-1].hits
		}
		r.totals[count.Point] = append(totals, total{count.Group, count.Hits})
	}
}

// hitsBefore returns how often the probe has counted a point in the groups before one.
func (r *probeResults) hitsBefore(bp *boundPoint, group uint64) uint64 {
	totals := r.totals[bp.id]
	i := sort.Search(len(totals), func(i int) bool { return totals[i].group >= group })
	if i == 0 {
		return 0
	}
	return totals[i-1].hits
}

// nextPassingGroup returns the group in which the probe has counted the next hit that passes a point's test. If there
// is none, the result lies beyond all groups.
func (r *probeResults) nextPassingGroup(bp *boundPoint) uint64 {
	hits := bp.hits.Load()
	next, exists := bp.hitTest.Next(hits)
	wanted := r.hitsBefore(bp, r.counted) + next - hits
	totals := r.totals[bp.id]
	i := sort.Search(len(totals), func(i int) bool { return totals[i].hits >= wanted })
	if !exists || i == len(totals) {
		return math.MaxUint64
	}
	return totals[i].group
}

// countHitsUpTo gives the points the hits that the probe has counted before a group. If that group is earlier than the
// last time, the difference wraps around, and so takes hits back.
func (l *launch) countHitsUpTo(group uint64) {
	for _, bp := range l.points.all {
		bp.hits.Add(l.probed.hitsBefore(bp, group) - l.probed.hitsBefore(bp, l.probed.counted))
	}
	l.probed.counted = group
}
