package model

import (
	"math"
	"math/bits"

	"clinic/internal/compiler/ir"
)

// Caches are modelled in two steps, so that a sample of groups gives what all of them would.
//
// Each group is simulated alone, with its share of each cache. What it misses there, another group may have
// brought in. That is estimated for the launch as a whole: the first touch of a granule misses, and a
// later one hits as far as the data in use fits.

// A level is one kind of cache.
type level int

const (
	l1 level = iota
	l2
	tlb
	levelCount
)

type caches struct {
	levels  [levelCount]cache
	streams []*stream
	ofStep  []*stream
	ordinal uint32 // of the running group, from 1

	atomics map[uint64]*atomicLoad // by granule
}

type cache struct {
	granuleBits int     // of an address
	capacity    float64 // in granules
	copies      float64 // that the launch uses
	window      float64 // the groups that use one copy at a time

	// An entry stays until share more have been made, which is close to replacing the least recently used.
	share, made uint32
}

// A stream is the accesses of one kind to one object.
type stream struct {
	streamKey
	footprints [levelCount]footprint
}

type streamKey struct {
	object *ir.Object
	mode   ir.Mode
}

// A footprint is the granules of one size that a stream has touched.
type footprint struct {
	entries       sparse
	touchedBy     [many + 1]float64 // how many granules one, two and more groups have touched
	all, own      extent            // of the sample, and of the running group
	spans, groups float64           // the sum of the groups' extents
}

const many = 3

// extrapolate estimates the distinct granules of a launch that is some times as large as the sample,
// and whose groups make a number of first touches within a reach.
func (f *footprint) extrapolate(times, touches, reach float64) float64 {
	once, twice := f.touchedBy[1], f.touchedBy[2]
	seen, further := once+twice+f.touchedBy[many], once*(times-1)
	most := min(reach, seen+further) // if new granules kept coming at the sample's last rate
	if once == 0 || twice == 0 {
		return most
	}
	// They come ever more slowly: as the repeats in the sample suggest (Chao and others, "Rarefaction and extrapolation
	// with Hill numbers", 2014), or as random touches would fill the reach. Either alone can be far too low.
	unseen := once * once / (2 * twice)
	return min(most, max(seen-unseen*math.Expm1(-further/unseen), -reach*math.Expm1(-touches/reach)))
}

type extent struct{ low, end uint64 }

func (e *extent) include(granule uint64) {
	if e.end == 0 {
		e.low = granule
	}
	e.low, e.end = min(e.low, granule), max(e.end, granule+1)
}

func (e *extent) size() float64 { return float64(e.end - e.low) }

type entry struct {
	group   uint32  // the ordinal of the last to touch it
	used    uint32  // cache.made at that time
	ready   float32 // in the L1 cache: the group's cycle at which the data arrives
	touches uint8   // by different groups, up to many
}

// sparse is an array of entries with room only where they are used.
type sparse struct {
	chunks map[uint64]*[chunkSize]entry
	last   *[chunkSize]entry
	lastAt uint64
}

const chunkSize = 32

func (s *sparse) at(index uint64) *entry {
	if s.last == nil || s.lastAt != index/chunkSize {
		if s.lastAt, s.last = index/chunkSize, s.chunks[index/chunkSize]; s.last == nil {
			s.last = new([chunkSize]entry)
			s.chunks[s.lastAt] = s.last
		}
	}
	return &s.last[index%chunkSize]
}

func (c *caches) init(r *run) {
	d := r.hardware
	units, resident := float64(min(r.groups, uint64(d.Units))), float64(r.resident)
	newCache := func(granule, size uint64, copies, window, share float64) cache {
		return cache{bits.TrailingZeros64(granule), float64(size / granule), copies, window, uint32(share), 0}
	}
	c.levels = [...]cache{
		l1: newCache(d.Sector, d.L1Size, units, resident, float64(d.L1Size/d.Line)/resident),
		l2: newCache(d.Burst, d.L2Size, 1, units*resident, float64(d.L2Size/d.Burst)/(units*resident)),
		// Neighbouring groups use the same pages, so each has the whole TLB.
		tlb: newCache(d.Page, uint64(d.TLBEntries)*d.Page, units, resident, float64(d.TLBEntries)),
	}
	c.atomics, c.ofStep = map[uint64]*atomicLoad{}, make([]*stream, len(r.code.Steps))
	byKey := map[streamKey]*stream{}
	for i, step := range r.code.Steps {
		if step.Access == nil {
			continue
		}
		key := streamKey{step.Access.Object, step.Access.Mode}
		if key.object != nil && (key.object.Space == ir.Private || key.object.Space == ir.Local) {
			key.mode = ir.Reads | ir.Writes // what a group reads there, it has written
		}
		if byKey[key] == nil {
			byKey[key] = &stream{streamKey: key}
			for l := range levelCount {
				byKey[key].footprints[l].entries.chunks = map[uint64]*[chunkSize]entry{}
			}
			c.streams = append(c.streams, byKey[key])
		}
		c.ofStep[i] = byKey[key]
	}
}

// lookUp reports whether the running group has left a granule in a cache. After a miss the caller counts the new entry.
func (c *caches) lookUp(l level, s *stream, granule uint64, t *tally) (e *entry, hit bool) {
	f, made := &s.footprints[l], c.levels[l].made
	e = f.entries.at(granule)
	t[lookups+metric(l)]++
	if e.group == c.ordinal {
		hit = made-e.used < c.levels[l].share
	} else {
		t[firstTouches+metric(l)]++
		f.all.include(granule)
		f.own.include(granule)
		if e.touches < many {
			f.touchedBy[e.touches]--
			e.touches++
			f.touchedBy[e.touches]++
		}
	}
	if e.group, e.used = c.ordinal, made; !hit {
		t[missed+metric(l)]++
	}
	return e, hit
}

func (c *caches) endGroup() {
	for _, s := range c.streams {
		for l := range levelCount {
			if f := &s.footprints[l]; f.own.end > 0 {
				f.spans, f.groups, f.own = f.spans+f.own.size(), f.groups+1, extent{}
			}
		}
	}
}

// An atomicLoad is the passes of one atomic unit.
type atomicLoad struct {
	passes float64
	group  uint32
	shared bool
}

func (c *caches) noteAtomics(granule uint64, passes int) {
	load := c.atomics[granule]
	if load == nil {
		load = &atomicLoad{group: c.ordinal}
		c.atomics[granule] = load
	}
	load.passes, load.shared = load.passes+float64(passes), load.shared || load.group != c.ordinal
}

// hottestAtomics returns the passes of the busiest atomic unit in the whole launch.
func (r *run) hottestAtomics() (most float64) {
	for _, load := range r.caches.atomics {
		if load.shared {
			most = max(most, load.passes*float64(r.groups)/float64(r.sampled))
		}
		most = max(most, load.passes)
	}
	return most
}

// A verdict says how a stream fares in a cache over the whole launch.
type verdict struct {
	granules float64 // distinct ones
	// Of the lookups that a group alone misses, the part that misses as the first touch, and the part that misses for lack of room.
	cold, evicted float64
}

func (v verdict) missRate() float64 { return v.cold + v.evicted }

// judge estimates what groups gain from one another in a cache. Arriving gives the part of a
// stream's lookups that the caches before this one pass on.
func (r *run) judge(l level, totals map[*stream]*tally, arriving func(*stream) float64) map[*stream]verdict {
	c, verdicts, reused := &r.caches.levels[l], map[*stream]verdict{}, map[*stream]float64{}
	groups, sampled, inUse := float64(r.groups), float64(r.sampled), 0.0
	for _, s := range r.caches.streams {
		f, t := &s.footprints[l], totals[s]
		reach := f.all.size()
		if r.code.Cooperates {
			reach *= groups / sampled
		}
		granules := f.extrapolate(groups/sampled, t[firstTouches+metric(l)], reach)
		cold := min(t[firstTouches+metric(l)], granules*c.copies)
		again := max(0, t[missed+metric(l)]*arriving(s)-cold)
		verdicts[s], reused[s] = verdict{granules: granules, cold: over(cold, t[missed+metric(l)])}, over(again, t[missed+metric(l)])
		inUse += min(granules, over(f.spans, f.groups)+granules*c.window/groups) * min(1, over(again, cold))
	}
	fits := min(1, c.capacity/max(inUse, 1))
	if l == l1 { // once it overflows, its lines leave before their other sectors have come
		fits *= fits
	}
	for s, v := range verdicts {
		v.evicted = reused[s] * (1 - fits)
		verdicts[s] = v
	}
	return verdicts
}
