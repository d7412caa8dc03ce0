package model

import (
	"math/bits"

	"clinic/internal/compiler/ir"
)

// Caches are modelled in two steps, so that a sample of the groups gives the hit rates that all of them would.
//
// First, each group is simulated alone, with its share of each cache. That is done in this file and lookup.go. What a
// group misses there, another group may have brought in, so misses.go then estimates for the launch as a whole how many
// of those misses remain.
//
// A granule is the unit that a cache holds: a sector in the L1 cache, a burst in the L2 cache and a page in the TLB.

// A level is one kind of cache.
type level int

const (
	l1 level = iota
	l2
	tlb
	levelCount
)

// caches is the state of the cache simulation for one launch.
type caches struct {
	levels  [levelCount]cache
	streams []*stream
	ofStep  []*stream // the stream of each step, or nil if the step does not access memory
	ordinal uint32    // numbers the groups in the order in which they run, from 1; this is the running group's

	atomics map[uint64]*atomicLoad // by address / atomicGranule
}

type cache struct {
	granuleBits int     // the logarithm of a granule's size
	capacity    float64 // in granules
	copies      float64 // how many such caches the launch uses: one for each unit, or one for the chip
	window      float64 // how many groups use one copy at a time

	// An entry stays cached until share more entries have been made since its last use. That is close to replacing
	// the least recently used one, and needs no list.
	share uint32
	made  uint32 // counts the entries made so far
}

// A stream is all the reads, or all the writes, or all the atomic operations, of one object.
type stream struct {
	streamKey
	footprints [levelCount]footprint
}

type streamKey struct {
	object *ir.Object
	mode   ir.Mode
}

// A footprint is the set of granules of one cache that a stream has touched.
type footprint struct {
	entries   sparse
	touchedBy [many + 1]float64 // how many granules were touched by one group, by two, and by more
	all       extent            // what the whole sample touched
	own       extent            // what the running group touched
	spans     float64           // the sum of the sizes of the groups' extents
	groups    float64           // how many extents that sum has
}

// many stands for three or more groups.
const many = 3

// An extent is a range of granules. The zero value is empty.
type extent struct{ low, end uint64 }

func (e *extent) include(granule uint64) {
	if e.end == 0 {
		e.low = granule
	}
	e.low = min(e.low, granule)
	e.end = max(e.end, granule+1)
}

func (e *extent) size() float64 { return float64(e.end - e.low) }

// An entry is what the simulation knows of one granule.
type entry struct {
	group   uint32  // the ordinal of the last group that touched it
	used    uint32  // cache.made at that time
	ready   float32 // in the L1 cache only: when the data arrives, in cycles from the start of the group
	touches uint8   // how many different groups touched it, up to many
}

// sparse is an array of entries that allocates them in chunks, where they are used. It remembers the last chunk.
type sparse struct {
	chunks map[uint64]*[chunkSize]entry
	last   *[chunkSize]entry
	lastAt uint64
}

const chunkSize = 32

func (s *sparse) at(index uint64) *entry {
	if s.last == nil || s.lastAt != index/chunkSize {
		s.lastAt = index / chunkSize
		s.last = s.chunks[s.lastAt]
		if s.last == nil {
			s.last = new([chunkSize]entry)
			s.chunks[s.lastAt] = s.last
		}
	}
	return &s.last[index%chunkSize]
}

// init sizes the caches for a launch, and gives each step that accesses memory its stream.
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
	c.atomics = map[uint64]*atomicLoad{}
	c.ofStep = make([]*stream, len(r.code.Steps))
	byKey := map[streamKey]*stream{}
	for i, step := range r.code.Steps {
		if step.Access == nil {
			continue
		}
		key := streamKey{step.Access.Object, step.Access.Mode}
		if key.object != nil && (key.object.Space == ir.Private || key.object.Space == ir.Local) {
			// A group reads there only what it has written, so the reads and writes make one stream.
			key.mode = ir.Reads | ir.Writes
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

// lookUp reports whether a granule is still cached from an earlier access of the running group, and counts the lookup
// in t. After a miss, the caller must add the new entry to cache.made.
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
	e.group = c.ordinal
	e.used = made
	if !hit {
		t[missed+metric(l)]++
	}
	return e, hit
}

func (c *caches) endGroup() {
	for _, s := range c.streams {
		for l := range levelCount {
			if f := &s.footprints[l]; f.own.end > 0 {
				f.spans += f.own.size()
				f.groups++
				f.own = extent{}
			}
		}
	}
}

// An atomicLoad is the work of one of the L2 cache's atomic units.
type atomicLoad struct {
	passes float64
	group  uint32 // the ordinal of the first group that used the unit
	shared bool   // whether another group used it too
}

func (c *caches) addAtomicPasses(granule uint64, passes int) {
	load := c.atomics[granule]
	if load == nil {
		load = &atomicLoad{group: c.ordinal}
		c.atomics[granule] = load
	}
	load.passes += float64(passes)
	load.shared = load.shared || load.group != c.ordinal
}

// busiestAtomicUnit returns the passes of the busiest atomic unit in the whole launch. A unit that several sampled
// groups share is taken to be used by the other groups too, so its count is scaled up.
func (r *run) busiestAtomicUnit() (most float64) {
	for _, load := range r.caches.atomics {
		if load.shared {
			most = max(most, load.passes*float64(r.groups)/float64(r.sampled))
		}
		most = max(most, load.passes)
	}
	return most
}
