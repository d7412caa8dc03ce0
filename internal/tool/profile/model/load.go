package model

import (
	"math"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model/code"
)

type resource int

const (
	issueSlots resource = iota
	floatUnit
	integerUnit
	doubleUnit
	specialUnit
	loadStore
	barrierUnit
	l2Cache
	deviceMemory
	atomicUnits
	dispatch
	latency
	resourceCount
)

var resourceNames = [resourceCount]data.Resource{
	data.Issue, data.FloatUnit, data.IntegerUnit, data.DoubleUnit, data.SpecialUnit, data.LoadStore, data.BarrierUnit,
	data.L2, data.Memory, data.Atomics, data.Dispatch, data.Latency,
}

// A load is the cycles that the launch would take if each resource alone held it up.
type load [resourceCount]float64

func (l *load) add(other *load, times float64) {
	for i := range l {
		l[i] += other[i] * times
	}
}

// overlap says how well resources work side by side. The time is the norm of this order of their loads:
// about the greatest of them, and more where two are close.
const overlap = 6

func (l *load) cycles() float64 {
	sum := 0.0
	for _, cycles := range l[loadStore:] {
		sum += math.Pow(max(cycles, 0), overlap)
	}
	return math.Pow(sum+math.Pow(max(l[l.busiestPipeline()], 0), overlap), 1.0/overlap)
}

// busiestPipeline returns the arithmetic resource with the greatest load. These take turns in a fixed rhythm, so only that one counts.
func (l *load) busiestPipeline() resource {
	return resource(slices.Index(l[:loadStore], slices.Max(l[:loadStore])))
}

// shareOf returns the cycles of a whole that a part of it accounts for. The shares add up.
func (l *load) shareOf(whole *load) (cycles float64) {
	for _, part := range l.partsOf(whole) {
		cycles += part
	}
	return cycles
}

// partsOf is shareOf by resource.
func (l *load) partsOf(whole *load) (parts load) {
	total := whole.cycles()
	for r := range resourceCount {
		if r >= loadStore || r == whole.busiestPipeline() {
			parts[r] = l[r] * math.Pow(over(whole[r], total), overlap-1)
		}
	}
	return parts
}

// What the microbenchmarks show some transfers to cost, as a multiple of a sector or a burst that is read in order.
const (
	loneSector    = 1.85 // the only one of its line
	writtenSector = 2.0
	loneBurst     = 1.55 // the only one of its line, at a random place
)

// An estimate turns what a run has counted into loads.
type estimate struct {
	*run
	spread   float64 // the busiest unit's part of the launch
	streams  map[*stream]*tally
	verdicts [levelCount]map[*stream]verdict

	total    load
	sites    []site
	accesses map[int]*load // by step
	// missCycles and missWeight give the mean latency beyond the L2 cache's of a load that misses the L1 cache.
	missCycles, missWeight float64
	// tail is the cycles by which the longest group outlasts all others, and imbalance its length over the mean.
	tail, imbalance float64
}

// A site is a line and the calls that lead to it.
type site struct {
	load
	data.Counters
}

func newEstimate(r *run) *estimate {
	e := &estimate{
		run: r, spread: float64(r.unitGroups) / float64(r.groups), streams: map[*stream]*tally{},
		sites: make([]site, len(r.code.Sites)), accesses: map[int]*load{},
	}
	e.judgeCaches()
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

func (e *estimate) judgeCaches() {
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
	e.verdicts[tlb], e.verdicts[l1] = e.judge(tlb, e.streams, all), e.judge(l1, e.streams, all)
	e.verdicts[l2] = e.judge(l2, e.streams, func(s *stream) float64 {
		if s.mode == ir.Reads {
			return e.verdicts[l1][s].missRate()
		}
		return 1
	})
}

// onLanes returns the cycles that the busiest unit needs for instructions, if it serves some lanes in each.
func (e *estimate) onLanes(instructions float64, lanes int) float64 {
	return instructions * float64(e.device.WavefrontSize) / float64(lanes) * e.spread
}

func (e *estimate) addInstruction(in *code.Instruction, t *tally) {
	d, s, n := e.hardware, &e.sites[in.Site], t[runs]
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
	d, t, s, mode := e.hardware, &e.tallies[step], e.caches.ofStep[step], e.code.Steps[step].Access.Mode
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

	misses := func(l level) float64 { return t[missed+metric(l)] * e.verdicts[l][s].missRate() }
	sectors := t[transactions] // that reach the L2 cache
	l2Work := max(sectors, t[atomicPasses]) * writtenSector
	if mode == ir.Reads {
		sectors = misses(l1)
		l2Work = max(sectors, t[farLines]*e.verdicts[l1][s].missRate()*loneSector)
		count(&c.L1Misses, sectors)
		count(&c.L1Hits, t[transactions]-sectors)
		e.noteMissLatency(t, s)
	}
	fetched := min(sectors, t[burstSectors]*e.verdicts[l2][s].missRate())
	count(&c.L2Misses, fetched)
	count(&c.L2Hits, sectors-fetched)
	count(&c.TLBMisses, misses(tlb))
	count(&c.TLBHits, t[lookups+metric(tlb)]-misses(tlb))
	ordered, scattered := e.memoryBytes(t, s)
	count(&c.MemoryBytes, ordered+scattered)

	lone := min(1, max(0, 2-over(t[lookups+metric(l2)], t[farLines])))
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
		l[atomicUnits] = e.hottestAtomics() * d.GlobalAtomicCycles * t[atomicPasses] / all
	}
	return l
}

// memoryBytes returns what a step moves to and from the device's memory: as data is first touched, and after it was evicted.
func (e *estimate) memoryBytes(t *tally, s *stream) (first, again float64) {
	v, burst := e.verdicts[l2][s], float64(e.hardware.Burst)
	firstTrips, laterTrips := 1.0, 1.0
	switch {
	case s.mode&ir.Atomically != 0:
		firstTrips, laterTrips = 2, 2
	case s.mode == ir.Reads|ir.Writes: // a group's own memory stays in the cache if it fits
		firstTrips = 0
	case s.mode == ir.Writes: // a burst that is written only in part is read first
		covered := over(e.streams[s][usedBytes], v.granules*burst)
		firstTrips, laterTrips = 1+min(1, 2*max(0, 1-covered)), 2
	}
	bytes := t[missed+metric(l2)] * burst
	return bytes * v.cold * firstTrips, bytes * v.evicted * laterTrips
}

// noteMissLatency adds what the loads of a step wait beyond the latency of the L2 cache. A request waits for its slowest line.
func (e *estimate) noteMissLatency(t *tally, s *stream) {
	d, lines := e.hardware, over(t[farLines], t[farRequests])
	anyOf := func(rate float64) float64 { return 1 - math.Pow(1-min(rate, 1), lines) }
	leaves := anyOf(e.verdicts[l1][s].missRate())
	fetches := anyOf(over(t[missed+metric(l2)], t[lookups+metric(l2)]) * e.verdicts[l2][s].missRate())
	walks := min(1, over(t[missed+metric(tlb)]*e.verdicts[tlb][s].missRate(), t[farRequests]))
	e.missCycles += t[farRequests] * (fetches*float64(d.MemoryLatency-d.L2Latency) - (1-leaves)*float64(d.L2Latency-d.L1Latency) + walks*float64(d.TLBLatency))
	e.missWeight += t[farRequests]
}

// rounds returns how many times the busiest unit is filled with groups.
func (e *estimate) rounds() uint64 { return ceilDiv(e.unitGroups, e.resident) }

// addLatency adds the time that groups hold their places on a unit, however little they keep it busy.
func (e *estimate) addLatency() {
	extra := over(e.missCycles, e.missWeight)
	mean := (e.clock.cycles + e.clock.misses*extra) / float64(e.groups)
	longest := e.clock.longest.cycles + float64(e.clock.longest.misses)*extra
	deal := func(cycles float64, stalls []float64) {
		stalled := 0.0
		for _, stall := range stalls {
			stalled += stall
		}
		for i, stall := range stalls {
			e.sites[i].load[latency] += cycles * over(stall, stalled)
		}
	}
	e.tail, e.imbalance = max(0, longest-mean*float64(e.rounds())), over(longest, mean)
	deal(mean*float64(e.rounds()), e.clock.allStalls)
	deal(e.tail, e.clock.longestStalls)
	// The first round's start is a part of the launch's overhead.
	e.sites[0].load[latency] += float64(e.rounds()-1) * float64(e.hardware.GroupLatency)
}
