package model

import "math"

// A missEstimate says how often a stream misses a cache, over the whole launch.
type missEstimate struct {
	granules float64 // how many distinct granules the stream touches

	// These are fractions of the lookups that missed while each group was simulated alone. The rest of those lookups
	// hit, because another group has brought the data in.
	cold    float64 // those that miss because they are the first touch
	evicted float64 // those that miss for lack of room
}

func (m missEstimate) missRate() float64 { return m.cold + m.evicted }

// estimateMisses works out what groups gain from one another in a cache. The first touch of a granule misses in each
// copy of the cache. A later one hits with a probability that is the cache's capacity over the data in use at a time.
//
// Totals has the counts of each stream. Arriving gives the fraction of a stream's lookups that the caches before this
// one pass on.
func (r *run) estimateMisses(
	l level, totals map[*stream]*tally, arriving func(*stream) float64,
) map[*stream]missEstimate {
	c := &r.caches.levels[l]
	groups, sampled := float64(r.groups), float64(r.sampled)
	estimates := map[*stream]missEstimate{}
	reused := map[*stream]float64{} // the fraction of a stream's misses that are not first touches
	inUse := 0.0                    // the granules that compete for one copy of the cache
	for _, s := range r.caches.streams {
		f := &s.footprints[l]
		touches := totals[s][firstTouches+metric(l)]
		misses := totals[s][missed+metric(l)]
		reach := f.all.size()
		if r.code.Cooperates { // the sample is the first groups, so it spans only its share of the data
			reach *= groups / sampled
		}
		granules := f.extrapolate(groups/sampled, touches, reach)
		cold := min(touches, granules*c.copies)
		again := max(0, misses*arriving(s)-cold)
		estimates[s] = missEstimate{granules: granules, cold: ratio(cold, misses)}
		reused[s] = ratio(again, misses)
		inUse += min(granules, ratio(f.spans, f.groups)+granules*c.window/groups) * min(1, ratio(again, cold))
	}
	fits := min(1, c.capacity/max(inUse, 1))
	if l == l1 { // once the L1 cache overflows, a line is evicted before its other sectors have been fetched
		fits *= fits
	}
	for s, estimate := range estimates {
		estimate.evicted = reused[s] * (1 - fits)
		estimates[s] = estimate
	}
	return estimates
}

// extrapolate estimates how many distinct granules the whole launch touches, from the sample's footprint. The launch is
// times as large as the sample. Touches is the sum over all its groups of the distinct granules of each, and all of
// them lie in a range of reach granules.
func (f *footprint) extrapolate(times, touches, reach float64) float64 {
	once, twice := f.touchedBy[1], f.touchedBy[2]
	seen := once + twice + f.touchedBy[many]
	further := once * (times - 1) // if new granules kept coming at the sample's last rate
	most := min(reach, seen+further)
	if once == 0 || twice == 0 {
		return most
	}
	// Where groups share granules, new ones come ever more slowly. One estimate of that follows from the repeats in the
	// sample (Chao and others, "Rarefaction and extrapolation with Hill numbers", 2014). The other assumes that the
	// touches fall at random in the range. Either can be far too low, so the greater is taken.
	unseen := once * once / (2 * twice)
	fromRepeats := seen - unseen*math.Expm1(-further/unseen)
	atRandom := -reach * math.Expm1(-touches/reach)
	return min(most, max(fromRepeats, atRandom))
}
