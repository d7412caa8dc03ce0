package model

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/profile/model/code"
)

// The clock says how long a group would take with a unit to itself. Between two branches an instruction starts as
// soon as its operands are there, as a compiler moves loads and independent work up. Nothing moves across a branch.

// A moment is a time, with what the chain of instructions that leads to it was held up by.
type moment struct {
	cycles float64
	// misses counts the loads in the chain that missed the L1 cache. The clock charges each the latency of the L2
	// cache, as only the whole launch shows where their data is.
	misses int32
	// The site of the chain's last access, and when its result came.
	access  int32
	arrival float64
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

type wavefrontClock struct {
	ready []moment // by value
	// Since the last branch: its end, the start of the latest instruction, and how many have been issued.
	floor, latest moment
	latestSite    int
	issued        float64
	rounds        int // of an unrolled loop

	stored  moment // the start of the latest store
	drained moment // its end
	began   float64
	// What the clock has seen of the events and sectors.
	eventsSeen, sectorsSeen int
}

// A groupClock runs on from one group to the next, so that what the last left in registers is old enough.
type groupClock struct {
	start float64 // of the running group
	groupTotals
	longest moment
	// The cycles that wavefronts have spent on each site: in the running group, in all, and in the longest.
	stalls, allStalls, longestStalls []float64

	phases []phase
}

// groupTotals are sums over groups.
type groupTotals struct{ cycles, misses float64 }

// A phase is a wavefront's time between barriers, in cycles from the start of its group.
type phase struct {
	group      uint64
	wavefront  int
	start, end float64
}

const maxPhases = 2000

func (r *run) startGroup() {
	r.caches.ordinal++
	for i := range r.wavefronts {
		w, now := &r.wavefronts[i], moment{cycles: r.clock.start}
		w.forks, w.wavefrontClock = w.forks[:0], wavefrontClock{ready: w.ready, floor: now, latest: now, began: now.cycles}
	}
}

func (r *run) endGroup() {
	r.replay(false)
	end := moment{cycles: r.clock.start}
	for i := range r.wavefronts {
		w := &r.wavefronts[i]
		r.closeRegion(w, 0, 0)
		r.endPhase(i)
		end, w.waiting = later(end, later(w.floor, w.drained)), false
	}
	took := moment{cycles: end.cycles - r.clock.start, misses: end.misses}
	r.clock.cycles += took.cycles
	r.clock.misses += float64(took.misses)
	if r.clock.start = end.cycles + float64(r.hardware.MemoryLatency); took.cycles > r.clock.longest.cycles {
		r.clock.longest, r.clock.longestStalls = took, slices.Clone(r.clock.stalls)
	}
	for site, cycles := range r.clock.stalls {
		r.clock.allStalls[site] += cycles
	}
	clear(r.clock.stalls)
	r.caches.endGroup()
}

func (r *run) endPhase(number int) {
	if w := &r.wavefronts[number]; len(r.clock.phases) < maxPhases && w.floor.cycles > w.began {
		r.clock.phases = append(r.clock.phases, phase{r.group, number, w.began - r.clock.start, w.floor.cycles - r.clock.start})
	}
}

// replay shows the clock and the caches what the wavefronts have done. The interpreter runs them one after another,
// but on a GPU they keep pace, so here they take turns at memory.
func (r *run) replay(passBarrier bool) {
	for busy := true; busy; {
		busy = false
		for i := range r.wavefronts {
			w := &r.wavefronts[i]
			for more := true; more && w.eventsSeen < len(w.events); w.eventsSeen++ {
				r.advance(i, w.events[w.eventsSeen])
				more, busy = w.events[w.eventsSeen].sectors == 0, true
			}
		}
	}
	var last moment
	for i := range r.wavefronts {
		w := &r.wavefronts[i]
		w.events, w.sectors, w.eventsSeen, w.sectorsSeen = w.events[:0], w.sectors[:0], 0, 0
		last = later(last, w.floor)
	}
	for i := range r.wavefronts {
		if w := &r.wavefronts[i]; passBarrier && w.waiting {
			r.endPhase(i)
			w.floor, w.latest, w.began, w.waiting = last, last, last.cycles, false
		}
	}
}

// barrierCycles is how long a unit takes to count a wavefront's arrival at a barrier.
const barrierCycles = 2

func (r *run) advance(number int, e event) {
	w, step, latencies := &r.wavefronts[number], &r.code.Steps[e.step], r.latencies[e.step]
	var start moment
	for i := range step.Instructions {
		in := &step.Instructions[i]
		start = w.floor
		for _, arg := range in.Args {
			start = later(start, w.ready[arg])
		}
		w.ready[in.Results[0]] = start.after(latencies[i])
		if latencies[i] > 0 {
			w.note(start, in.Site)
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
		w.note(start, last.Site)
		done := r.serve(number, e, start)
		done.access, done.arrival = int32(last.Site), done.cycles
		for _, result := range last.Results {
			w.ready[result] = done
		}
	case code.Branch:
		if step.Period > 1 {
			w.rounds++
		}
		if step.Period > 0 && w.rounds%step.Period == 0 {
			w.latest = later(w.latest, start)
			r.closeRegion(w, last.Site, float64(r.hardware.BranchLatency))
		}
	case code.Barrier:
		r.closeRegion(w, last.Site, float64(r.hardware.BarrierLatency+barrierCycles*len(r.wavefronts)))
	}
}

// note takes the start of an instruction.
func (c *wavefrontClock) note(start moment, site int) {
	if start.cycles >= c.latest.cycles {
		c.latest, c.latestSite = later(c.latest, start), site
	}
}

// closeRegion waits until every instruction so far has started, and then some cycles more, for a site.
func (r *run) closeRegion(w *wavefront, site int, cycles float64) {
	end := later(w.latest, w.floor.after(w.issued))
	waited := max(0, end.arrival-w.floor.cycles)
	r.clock.stalls[end.access] += waited
	r.clock.stalls[cmp.Or(w.latestSite, site)] += end.cycles - w.floor.cycles - waited
	r.clock.stalls[site] += cycles
	w.floor = moment{cycles: end.cycles + cycles, misses: end.misses}
	w.latest, w.latestSite, w.issued = w.floor, 0, 0
}

// serve takes an access through the caches, and returns when its result is there.
func (r *run) serve(number int, e event, start moment) moment {
	w, d, mode := &r.wavefronts[number], r.hardware, r.code.Steps[e.step].Access.Mode
	if mode&ir.Writes != 0 {
		w.stored = later(w.stored, start)
	}
	if e.sectors == 0 {
		return start.after(float64(d.LocalLatency + int(e.passes)))
	}
	sectors := w.sectors[w.sectorsSeen:][:e.sectors]
	w.sectorsSeen += len(sectors)
	far := start.after(float64(d.L2Latency + int(e.passes)))
	found := r.lookUpAll(int(e.step), sectors, float32(far.cycles-r.clock.start), r.tracer.follows(number))
	if mode == ir.Writes {
		w.drained = later(w.drained, far)
		return start
	}
	near, arrival := start.after(float64(d.L1Latency+int(e.passes))), r.clock.start+float64(found)
	if arrival <= near.cycles {
		return near
	}
	return moment{cycles: arrival, misses: start.misses + 1}
}
