package model

import (
	"math"

	"clinic/internal/compiler/ir"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model/code"
)

// The costs of some transfers, as the microbenchmarks measure them. Each is a multiple of the cost of a sector or a
// burst that is read in sequence.
const (
	loneSector    = 1.85 // a sector that is the only one read from its line
	writtenSector = 2.0
	loneBurst     = 1.55 // a burst that is the only one read from its line, at a random address
)

// An estimate turns what a run has counted into loads.
type estimate struct {
	*run
	spread  float64            // the fraction of the launch's groups that the busiest unit runs
	streams map[*stream]*tally // the sum of the tallies of each stream's steps
	misses  [levelCount]map[*stream]missEstimate

	total    load
	sites    []site
	accesses map[int]*load // the load of each step's access
	// missCycles / missWeight is the mean latency of a load that misses the L1 cache, less that of the L2 cache.
	missCycles, missWeight float64

	tail      float64 // the cycles for which the longest group runs on after all others have ended
	imbalance float64 // the duration of the longest group over the mean duration
}

// A site holds the load and the counters of one line of source, as reached through one chain of calls.
type site struct {
	load
	data.Counters
}

func newEstimate(r *run) *estimate {
	e := &estimate{
		run: r, spread: float64(r.unitGroups) / float64(r.groups), streams: map[*stream]*tally{},
		sites: make([]site, len(r.code.Sites)), accesses: map[int]*load{},
	}
	e.estimateCaches()
	for i := range r.code.Steps {
		step := &r.code.Steps[i]
		for j := range step.Instructions {
			e.addInstruction(&step.Instructions[j], &r.tallies[i])
		}
		t, s := &r.tallies[i], &e.sites[step.Last().Site]
		switch step.Kind {
		case code.Memory:
			e.accesses[i] = e.access(i, &s.Counters)
			s.add(e.accesses[i], 1)
		case code.Branch:
			count(&s.Branches, t[runs])
			count(&s.DivergentBranches, t[divergences])
		case code.Barrier:
			count(&s.Barriers, t[runs])
			s.load[barrierUnit] += t[runs] * barrierCycles * e.spread
		}
	}
	e.addLatency()
	e.sites[0].load[dispatch] = float64(r.groups) * r.hardware.GroupCycles
	for i := range e.sites {
		e.total.add(&e.sites[i].load, 1)
	}
	return e
}

func count(counter *uint64, n float64) { *counter += uint64(math.Round(n)) }

// estimateCaches estimates the miss rate of each stream in each cache.
func (e *estimate) estimateCaches() {
	for _, s := range e.caches.streams {
		e.streams[s] = &tally{}
	}
	for step, s := range e.caches.ofStep {
		for m, value := range e.tallies[step] {
			if s != nil {
				e.streams[s][m] += value
			}
		}
	}
	all := func(*stream) float64 { return 1 }
	e.misses[tlb] = e.estimateMisses(tlb, e.streams, all)
	e.misses[l1] = e.estimateMisses(l1, e.streams, all)
	e.misses[l2] = e.estimateMisses(l2, e.streams, func(s *stream) float64 {
		if s.mode == ir.Reads {
			return e.misses[l1][s].missRate()
		}
		return 1
	})
}

// onLanes returns the cycles that the busiest unit needs for its share of some instructions, on a pipeline that serves
// the given number of lanes in a cycle.
func (e *estimate) onLanes(instructions float64, lanes int) float64 {
	return instructions * float64(e.device.WavefrontSize) / float64(lanes) * e.spread
}

func (e *estimate) addInstruction(in *code.Instruction, t *tally) {
	d := e.hardware
	s := &e.sites[in.Site]
	n := t[runs]
	count(&s.Instructions.Integer, n*in.Integer)
	count(&s.Instructions.Float, n*in.Float)
	count(&s.Instructions.Double, n*in.Double)
	count(&s.Instructions.Special, n*in.Special)
	count(&s.Instructions.Control, n*in.Control)
	count(&s.Instructions.Local, n*in.Exchange)
	count(&s.Lanes, n*in.Instructions()*float64(e.device.WavefrontSize))
	count(&s.ActiveLanes, t[activeLanes]*in.Instructions())
	count(&s.Flops, t[activeLanes]*in.Flops)
	s.add(&load{
		issueSlots: e.onLanes(in.Instructions(), d.IssueLanes), floatUnit: e.onLanes(in.Float, d.FloatLanes),
		integerUnit: e.onLanes(in.Logic, d.IntegerLanes), doubleUnit: e.onLanes(in.Double, d.DoubleLanes),
		specialUnit: e.onLanes(in.Special, d.SpecialLanes), loadStore: e.onLanes(in.Exchange, d.Banks),
	}, n)
}

// access adds the counters of a step's access, and returns its load.
func (e *estimate) access(step int, c *data.Counters) *load {
	d := e.hardware
	t := &e.tallies[step]
	s := e.caches.ofStep[step]
	mode := e.code.Steps[step].Access.Mode
	if mode&ir.Atomically != 0 {
		count(&c.Instructions.Atomic, t[runs])
		count(&c.AtomicRequests, t[runs])
	} else {
		count(&c.Instructions.Global, t[globalRequests])
		count(&c.Instructions.Local, t[localRequests])
		count(&c.Instructions.Private, t[privateRequests])
	}
	count(&c.Lanes, t[runs]*float64(e.device.WavefrontSize))
	count(&c.ActiveLanes, t[activeLanes])
	count(&c.GlobalRequests, t[globalRequests])
	count(&c.LocalRequests, t[localRequests])
	count(&c.BankConflicts, t[bankConflicts])
	count(&c.AtomicConflicts, t[atomicConflicts])
	count(&c.Transactions, t[transactions])
	count(&c.TransactionBytes, math.Round(t[transactions])*float64(d.Sector))
	count(&c.UsedBytes, t[usedBytes])

	misses := func(l level) float64 { return t[missed+metric(l)] * e.misses[l][s].missRate() }
	sectors := t[transactions] // that reach the L2 cache
	l2Work := max(sectors, t[atomicPasses]) * writtenSector
	if mode == ir.Reads {
		sectors = misses(l1)
		l2Work = max(sectors, t[l2Lines]*e.misses[l1][s].missRate()*loneSector)
		count(&c.L1Misses, sectors)
		count(&c.L1Hits, t[transactions]-sectors)
		e.addMissLatency(t, s)
	}
	fetched := min(sectors, t[l2MissSectors]*e.misses[l2][s].missRate())
	count(&c.L2Misses, fetched)
	count(&c.L2Hits, sectors-fetched)
	count(&c.TLBMisses, misses(tlb))
	count(&c.TLBHits, t[lookups+metric(tlb)]-misses(tlb))
	ordered, scattered := e.memoryBytes(t, s)
	count(&c.MemoryBytes, ordered+scattered)

	// This is 1 if the step needs one burst of each line, and 0 if it needs two or more.
	lone := min(1, max(0, 2-ratio(t[lookups+metric(l2)], t[l2Lines])))
	perCycle := func(gigabytes float64) float64 { return gigabytes * 1e3 / float64(e.device.ClockMHz) }
	l := &load{
		issueSlots:   e.onLanes(t[runs], d.IssueLanes),
		loadStore:    t[passes] * e.spread,
		l2Cache:      l2Work * float64(d.Sector) / perCycle(d.L2Bandwidth),
		deviceMemory: (ordered + scattered*(1+lone*(loneBurst-1))) / perCycle(d.MemoryBandwidth),
	}
	if t[atomicPasses] > 0 {
		all := 0.0
		for _, total := range e.streams {
			all += total[atomicPasses]
		}
		l[atomicUnits] = e.busiestAtomicUnit() * d.GlobalAtomicCycles * t[atomicPasses] / all
	}
	return l
}

// memoryBytes returns the bytes that a step moves to and from the device's memory: those for data that is touched for
// the first time, and those for data that had been evicted.
func (e *estimate) memoryBytes(t *tally, s *stream) (first, again float64) {
	v, burst := e.misses[l2][s], float64(e.hardware.Burst)
	firstTrips, laterTrips := 1.0, 1.0
	switch {
	case s.mode&ir.Atomically != 0:
		firstTrips = 2 // the burst is read, and written back
		laterTrips = 2
	case s.mode == ir.Reads|ir.Writes: // a group's own memory stays in the cache if it fits
		firstTrips = 0
	case s.mode == ir.Writes: // a burst that is written only in part is read first
		covered := ratio(e.streams[s][usedBytes], v.granules*burst)
		firstTrips = 1 + min(1, 2*max(0, 1-covered))
		laterTrips = 2
	}
	bytes := t[missed+metric(l2)] * burst
	return bytes * v.cold * firstTrips, bytes * v.evicted * laterTrips
}

// addMissLatency corrects the clock, which charged the latency of the L2 cache to every load of a step that the group
// alone missed in the L1 cache. Some of those go on to memory or miss the TLB, and others find data that another group
// left in the L1 cache. A request waits for its slowest line.
func (e *estimate) addMissLatency(t *tally, s *stream) {
	d := e.hardware
	lines := ratio(t[l2Lines], t[l2Requests])
	anyOf := func(rate float64) float64 { return 1 - math.Pow(1-min(rate, 1), lines) }
	missesL1 := anyOf(e.misses[l1][s].missRate())
	missesL2 := anyOf(ratio(t[missed+metric(l2)], t[lookups+metric(l2)]) * e.misses[l2][s].missRate())
	missesTLB := min(1, ratio(t[missed+metric(tlb)]*e.misses[tlb][s].missRate(), t[l2Requests]))
	toMemory := missesL2 * float64(d.MemoryLatency-d.L2Latency)
	savedInL1 := (1 - missesL1) * float64(d.L2Latency-d.L1Latency)
	e.missCycles += t[l2Requests] * (toMemory - savedInL1 + missesTLB*float64(d.TLBLatency))
	e.missWeight += t[l2Requests]
}

// rounds returns how many times the busiest unit is filled with groups.
func (e *estimate) rounds() uint64 { return ceilDiv(e.unitGroups, e.resident) }

// addLatency adds the time for which groups occupy a unit, however little they keep it busy. It divides that time
// among the sites in proportion to their stalls.
func (e *estimate) addLatency() {
	extra := ratio(e.missCycles, e.missWeight)
	mean := (e.clock.cycles + e.clock.misses*extra) / float64(e.groups)
	longest := e.clock.longest.cycles + float64(e.clock.longest.misses)*extra
	distribute := func(cycles float64, stalls []float64) {
		stalled := 0.0
		for _, stall := range stalls {
			stalled += stall
		}
		for i, stall := range stalls {
			e.sites[i].load[latency] += cycles * ratio(stall, stalled)
		}
	}
	e.tail = max(0, longest-mean*float64(e.rounds()))
	e.imbalance = ratio(longest, mean)
	distribute(mean*float64(e.rounds()), e.clock.allStalls)
	distribute(e.tail, e.clock.longestStalls)
	// The first round's start is a part of the launch's overhead.
	e.sites[0].load[latency] += float64(e.rounds()-1) * float64(e.hardware.GroupLatency)
}
