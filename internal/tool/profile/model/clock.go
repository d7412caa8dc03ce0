package model

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/profile/model/code"
)

// The clock works out how long a group would take if it had a unit to itself, by following the chains of dependent
// instructions. It divides each wavefront's instructions into blocks, which end at branches and barriers. Within a
// block an instruction starts as soon as its operands are ready, since a compiler would move loads and independent work
// up. Nothing moves into an earlier block. So a[i] + b[i] waits for memory once, and a[b[i]] twice.

// A moment is a time, together with what held up the chain of instructions that leads to it.
type moment struct {
	cycles float64
	// misses counts the loads in the chain that missed the L1 cache. The clock charges each of them the latency of the
	// L2 cache. That is corrected later, as only the whole launch shows where their data really is.
	misses  int32
	access  int32   // the site of the chain's last access
	arrival float64 // the cycle at which the result of that access came
}

func later(a, b moment) moment {
	if b.cycles > a.cycles {
		return b
	}
	return a
}

func (m moment) after(cycles float64) moment {
	m.cycles += cycles
	return m
}

// A wavefrontClock is the clock's state for one wavefront.
type wavefrontClock struct {
	ready []moment // when each value is ready

	// These describe the current block.
	blockStart moment  // its start, before which none of its instructions can start
	latest     moment  // the start of its latest instruction
	latestSite int     // the site of that instruction
	issued     float64 // how many instructions it has issued

	rounds  int     // the iterations of unrolled loops, of which only every code.Step.Period-th has a real branch
	stored  moment  // when the latest store started
	drained moment  // when the stores so far reach the L2 cache
	began   float64 // the cycle at which the current phase began

	// How many of the wavefront's events and sectors the clock has replayed.
	eventsSeen, sectorsSeen int
}

// A groupClock times the sampled groups one after another. It is not reset between them, so the times that one group
// leaves in wavefrontClock.ready lie in the past for the next, and need not be cleared.
type groupClock struct {
	start float64 // the cycle at which the running group started
	groupTotals
	longest moment // the duration of the longest group
	// The cycles that wavefronts have spent at each site: in the running group, in all groups, and in the longest one.
	stalls, allStalls, longestStalls []float64

	phases []phase
}

// groupTotals are the sums of the groups' durations, and of the L1 misses on their longest chains.
type groupTotals struct{ cycles, misses float64 }

// A phase is a wavefront's time between barriers, in cycles from the start of its group.
type phase struct {
	group      uint64
	wavefront  int
	start, end float64
}

// maxPhases bounds the number of bars that a launch has in the timeline.
const maxPhases = 2000

func (r *run) startGroup() {
	r.caches.ordinal++
	for i := range r.wavefronts {
		w := &r.wavefronts[i]
		now := moment{cycles: r.clock.start}
		w.forks = w.forks[:0]
		w.wavefrontClock = wavefrontClock{ready: w.ready, blockStart: now, latest: now, began: now.cycles}
	}
}

func (r *run) endGroup() {
	r.replay(false)
	end := moment{cycles: r.clock.start}
	for i := range r.wavefronts {
		w := &r.wavefronts[i]
		r.endBlock(w, 0, 0)
		r.endPhase(i)
		end = later(end, later(w.blockStart, w.drained))
		w.waiting = false
	}
	took := moment{cycles: end.cycles - r.clock.start, misses: end.misses}
	r.clock.cycles += took.cycles
	r.clock.misses += float64(took.misses)
	r.clock.start = end.cycles + float64(r.hardware.MemoryLatency)
	if took.cycles > r.clock.longest.cycles {
		r.clock.longest = took
		r.clock.longestStalls = slices.Clone(r.clock.stalls)
	}
	for site, cycles := range r.clock.stalls {
		r.clock.allStalls[site] += cycles
	}
	clear(r.clock.stalls)
	r.caches.endGroup()
}

func (r *run) endPhase(number int) {
	if w := &r.wavefronts[number]; len(r.clock.phases) < maxPhases && w.blockStart.cycles > w.began {
		r.clock.phases = append(r.clock.phases, phase{
			group: r.group, wavefront: number, start: w.began - r.clock.start, end: w.blockStart.cycles - r.clock.start,
		})
	}
}

// replay takes the events that the wavefronts have recorded through the clock and the caches. The interpreter runs one
// wavefront after another, but on a GPU they advance together, so here they take turns after each access to global
// memory. With passBarrier, those that wait at a barrier then go on from the time at which the last one arrived.
func (r *run) replay(passBarrier bool) {
	for busy := true; busy; {
		busy = false
		for i := range r.wavefronts {
			w := &r.wavefronts[i]
			for more := true; more && w.eventsSeen < len(w.events); w.eventsSeen++ {
				r.advance(i, w.events[w.eventsSeen])
				busy = true
				more = w.events[w.eventsSeen].sectors == 0
			}
		}
	}
	var last moment
	for i := range r.wavefronts {
		w := &r.wavefronts[i]
		w.events, w.sectors = w.events[:0], w.sectors[:0]
		w.eventsSeen, w.sectorsSeen = 0, 0
		last = later(last, w.blockStart)
	}
	for i := range r.wavefronts {
		if w := &r.wavefronts[i]; passBarrier && w.waiting {
			r.endPhase(i)
			w.blockStart, w.latest = last, last
			w.began = last.cycles
			w.waiting = false
		}
	}
}

// barrierCycles is how long a unit takes to count a wavefront's arrival at a barrier.
const barrierCycles = 2

// advance moves the clock of a wavefront over one event.
func (r *run) advance(number int, e event) {
	w := &r.wavefronts[number]
	step := &r.code.Steps[e.step]
	latencies := r.latencies[e.step]
	var start moment
	for i := range step.Instructions {
		in := &step.Instructions[i]
		start = w.blockStart
		for _, arg := range in.Args {
			start = later(start, w.ready[arg])
		}
		w.ready[in.Results[0]] = start.after(latencies[i])
		if latencies[i] > 0 {
			w.recordStart(start, in.Site)
		}
		if r.tracer.follows(number) {
			r.tracer.instruction(r, step, i, start.cycles, w.latest.cycles)
		}
	}
	w.issued += r.issue[e.step]
	switch last := step.Last(); step.Kind {
	case code.Memory:
		if step.Access.Ordered {
			start = later(start, w.stored)
		}
		w.recordStart(start, last.Site)
		done := r.serve(number, e, start)
		done.access = int32(last.Site)
		done.arrival = done.cycles
		for _, result := range last.Results {
			w.ready[result] = done
		}
	case code.Branch:
		if step.Period > 1 {
			w.rounds++
		}
		if step.Period > 0 && w.rounds%step.Period == 0 {
			w.latest = later(w.latest, start)
			r.endBlock(w, last.Site, float64(r.hardware.BranchLatency))
		}
	case code.Barrier:
		r.endBlock(w, last.Site, float64(r.hardware.BarrierLatency+barrierCycles*len(r.wavefronts)))
	}
}

// recordStart records that an instruction of the current block starts.
func (c *wavefrontClock) recordStart(start moment, site int) {
	if start.cycles >= c.latest.cycles {
		c.latest = later(c.latest, start)
		c.latestSite = site
	}
}

// endBlock ends a wavefront's block once all of its instructions have started. The branch or barrier at the given
// site then takes the given cycles. Time spent waiting for an access is charged to the site of that access.
func (r *run) endBlock(w *wavefront, site int, cycles float64) {
	end := later(w.latest, w.blockStart.after(w.issued))
	waited := max(0, end.arrival-w.blockStart.cycles)
	r.clock.stalls[end.access] += waited
	r.clock.stalls[cmp.Or(w.latestSite, site)] += end.cycles - w.blockStart.cycles - waited
	r.clock.stalls[site] += cycles
	w.blockStart = moment{cycles: end.cycles + cycles, misses: end.misses}
	w.latest = w.blockStart
	w.latestSite = 0
	w.issued = 0
}

// serve takes an access through the caches, and returns when its result is ready. A store does not wait.
func (r *run) serve(number int, e event, start moment) moment {
	w := &r.wavefronts[number]
	d := r.hardware
	mode := r.code.Steps[e.step].Access.Mode
	if mode&ir.Writes != 0 {
		w.stored = later(w.stored, start)
	}
	if e.sectors == 0 {
		return start.after(float64(d.LocalLatency + int(e.passes)))
	}
	sectors := w.sectors[w.sectorsSeen:][:e.sectors]
	w.sectorsSeen += len(sectors)
	fromL2 := start.after(float64(d.L2Latency + int(e.passes)))
	found := r.lookUpAll(int(e.step), sectors, float32(fromL2.cycles-r.clock.start), r.tracer.follows(number))
	if mode == ir.Writes {
		w.drained = later(w.drained, fromL2)
		return start
	}
	fromL1 := start.after(float64(d.L1Latency + int(e.passes)))
	arrival := r.clock.start + float64(found)
	if arrival <= fromL1.cycles {
		return fromL1
	}
	return moment{cycles: arrival, misses: start.misses + 1}
}
