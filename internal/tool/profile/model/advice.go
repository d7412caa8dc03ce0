package model

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model/code"
)

// The advice comes from asking what a fix would gain. For each problem on each line, such as an uncoalesced access,
// the model works out the load that the problem adds (its waste), takes that from the launch's load, and estimates the
// time again. The difference is the saving by which the advice is ranked.

const (
	// A waste is reported if a fix saves leastSaving of a launch's time (not counting the launch's overhead), or
	// takes leastRelief of the load off one resource.
	leastSaving = 0.01
	leastRelief = 0.1
	// hotLines is how many of the slowest lines get advice.
	hotLines = 3
	// unbalanced is the multiple of the mean time at which the longest group is reported.
	unbalanced = 2
	// goodGroupSize is a size of work-group that suits every GPU.
	goodGroupSize = 256
)

var hints = map[data.Problem]string{
	data.Uncoalesced: "let neighbouring work-items touch neighbouring addresses, " +
		"if need be by way of a tile in local memory",
	data.BankConflicts: "pad each row by an element, or index so that neighbouring work-items use neighbouring words",
	data.Divergence:    "deal out the work so that neighbouring work-items take the same path",
	data.Contention:    "sum up in private or local memory first, and update the shared address once",
	data.PrivateMemory: "index the array only with constants, or in loops with constant bounds, " +
		"so that registers can hold it",
	data.Unbalanced:  "spread the long work over more groups",
	data.SmallGroups: "launch groups of 128 to 256 work-items, or give each work-item more to do",
}

// resourceHints say how to need less of each resource.
var resourceHints = [resourceCount]string{
	issueSlots:   "take work out of loops, and use native_ functions where their accuracy will do",
	floatUnit:    "take work out of loops, and use native_ functions where their accuracy will do",
	integerUnit:  "take index arithmetic out of loops, and avoid division and 64-bit integers",
	doubleUnit:   "use float where it will do, and write its constants with an f",
	specialUnit:  "avoid divisions, roots and conversions, also those between float and double",
	loadStore:    "keep values in registers: let each work-item compute several results from what it loads",
	barrierUnit:  "do more between barriers, with several elements for each work-item",
	l2Cache:      "reuse data within the group, in local memory",
	deviceMemory: "move fewer bytes: use smaller types, or join this kernel with the next",
	atomicUnits:  hints[data.Contention],
	dispatch:     hints[data.SmallGroups],
	latency:      "give each work-item more independent work, such as several elements or wider loads",
}

// A waste is the load that one problem adds on one line, and the tally of the steps that have it.
type waste struct {
	place   data.Place
	problem data.Problem
	load
	tally
}

type wastes []*waste

// at returns the waste of a problem at a place, and adds it to the list if it is new.
func (list *wastes) at(place data.Place, problem data.Problem) *waste {
	i := slices.IndexFunc(*list, func(w *waste) bool { return w.place == place && w.problem == problem })
	if i < 0 {
		i = len(*list)
		*list = append(*list, &waste{place: place, problem: problem})
	}
	return (*list)[i]
}

// advise returns the advice for a launch. Places has the place in the source of each site.
func (e *estimate) advise(k *data.Kernel, places []data.Place) (advice []data.Advice) {
	var found wastes
	for i := range e.code.Steps {
		step := &e.code.Steps[i]
		if problem, l := e.wasteOf(i); problem != "" {
			w := found.at(places[step.Last().Site], problem)
			w.add(&l, 1)
			for m, value := range e.tallies[i] {
				w.tally[m] += value
			}
		}
	}
	if stalls := e.clock.longestStalls; e.imbalance >= unbalanced {
		found.at(places[slices.Index(stalls, slices.Max(stalls))], data.Unbalanced).load[latency] = e.tail
	}
	found.at(k.Place, data.SmallGroups).load = e.smallGroups()
	if slots := float64(e.hardware.Units * e.hardware.UnitWavefronts); e.inFlight() <= slots/2 {
		// More wavefronts in flight would shorten the wait in proportion, but a launch takes at least one round.
		remaining := max(e.inFlight()/slots, 1/float64(e.rounds()))
		found.at(k.Place, data.LowOccupancy).load[latency] = e.total[latency] * (1 - remaining)
	}
	for _, w := range found {
		rest := e.total
		rest.add(&w.load, -1)
		if saved := e.total.cycles() - rest.cycles(); saved > leastSaving*e.total.cycles() || e.relieves(w) {
			why, hint := e.explain(w)
			advice = append(advice, data.Advice{
				Kernel: k.Name, Place: w.place, Problem: w.problem, Why: why, Hint: hint, Seconds: e.seconds(saved),
			})
		}
	}
	return append(advice, e.hotLines(k, places)...)
}

// relieves reports whether a fix would take much of the load off a resource. That is worth reporting even if it saves
// no time here, as the resource may be the bottleneck of a larger launch.
func (e *estimate) relieves(w *waste) bool {
	if w.problem == data.SmallGroups || w.problem == data.LowOccupancy {
		return false
	}
	return slices.ContainsFunc([]resource{issueSlots, loadStore, l2Cache, atomicUnits}, func(r resource) bool {
		return w.load[r] > leastRelief*e.total[r]
	})
}

// hotLines returns advice for the slowest lines, which names the resource that each mostly waits for.
func (e *estimate) hotLines(k *data.Kernel, places []data.Place) (advice []data.Advice) {
	var lines wastes
	for i := range e.sites {
		lines.at(places[i], data.Hot).add(&e.sites[i].load, 1)
	}
	slices.SortStableFunc(lines, func(a, b *waste) int { return cmp.Compare(b.shareOf(&e.total), a.shareOf(&e.total)) })
	for _, line := range lines[:min(len(lines), hotLines)] {
		seconds := e.seconds(line.shareOf(&e.total))
		if seconds > e.seconds(leastSaving*e.total.cycles()) {
			parts := line.partsOf(&e.total)
			most := resource(slices.Index(parts[:], slices.Max(parts[:])))
			why := fmt.Sprintf("hot line: it takes %.0f%% of the kernel's time, mostly for %s",
				100*seconds/k.Seconds, resourceNames[most])
			advice = append(advice, data.Advice{
				Kernel: k.Name, Place: line.place, Problem: data.Hot, Why: why,
				Hint: resourceHints[most], Seconds: seconds,
			})
		}
	}
	return advice
}

// inFlight returns how many wavefronts the chip holds at once.
func (e *estimate) inFlight() float64 {
	return float64(min(e.groups, e.resident*uint64(e.hardware.Units))) * float64(len(e.wavefronts))
}

// wasteOf returns the problem of step i and the load that it adds. The problem is empty if the step has none.
func (e *estimate) wasteOf(i int) (problem data.Problem, l load) {
	step, t := &e.code.Steps[i], &e.tallies[i]
	if step.Kind == code.Branch && t[divergences] > 0 {
		idle := ratio(e.onLanes(t[idleInstructions], e.hardware.IssueLanes), e.total[issueSlots])
		for _, r := range []resource{issueSlots, floatUnit, integerUnit, doubleUnit, specialUnit} {
			l[r] = e.total[r] * idle
		}
		return data.Divergence, l
	}
	if step.Kind != code.Memory || isImage(step.Access.Object) {
		return "", l
	}
	own := e.accesses[i]
	l[loadStore] = t[excessPasses] * e.spread
	l[latency] = t[excessPasses] / float64(e.groups) / float64(len(e.wavefronts)) * float64(e.rounds())
	localContention := t[atomicConflicts] > 0 && t[excessPasses] > 2*t[bankConflicts] && t[localRequests] > 0
	globalContention := own[atomicUnits] > own[l2Cache]
	switch s := e.caches.ofStep[i]; {
	case t[privateRequests] > 0:
		return data.PrivateMemory, *own
	case localContention || globalContention:
		l[atomicUnits] = own[atomicUnits]
		return data.Contention, l
	case t[bankConflicts] > 0:
		return data.BankConflicts, l
	case t[transactions] > t[leastTransactions]:
		// Other accesses may use the rest of a sector while it is cached, and then it is moved only once. So the waste
		// is what the whole stream moves beyond what it uses.
		moved := e.streams[s][missed+metric(l2)] * e.misses[l2][s].missRate() * float64(e.hardware.Burst)
		l[deviceMemory] = own[deviceMemory] * max(0, 1-ratio(e.streams[s][usedBytes], moved))
		if step.Access.Mode == ir.Reads {
			moved = e.streams[s][missed+metric(l1)] * e.misses[l1][s].missRate()
		} else {
			moved = e.streams[s][transactions]
		}
		l[l2Cache] = own[l2Cache] * max(0, 1-ratio(e.streams[s][leastTransactions], moved))
		return data.Uncoalesced, l
	}
	return "", l
}

// isImage reports whether an object is an image. A GPU does not store those row by row, so the model's addresses say
// nothing about how well their accesses coalesce.
func isImage(o *ir.Object) bool { return o != nil && o.Param != nil && o.Param.Kind == ir.ImageParam }

// smallGroups returns the load that groups of goodGroupSize would save: fewer groups have to be started, and no lanes
// are left without a work-item.
func (e *estimate) smallGroups() (l load) {
	size := float64(e.shape.GroupSize)
	empty := 1 - size/float64(len(e.wavefronts)*e.device.WavefrontSize)
	if float64(e.groups)*size >= goodGroupSize {
		l.add(&e.total, empty)
		// Empty lanes access no memory, and one round of groups remains however large they are.
		l[l2Cache] = 0
		l[deviceMemory] = 0
		l[atomicUnits] = 0
		l[latency] *= 1 - 1/float64(e.rounds())
		l[dispatch] = e.total[dispatch] * max(0, 1-size/goodGroupSize)
	}
	return l
}

// explain returns the message for a waste, and the hint that goes with it.
func (e *estimate) explain(w *waste) (why, hint string) {
	t, o := &w.tally, e.shape.Occupancy
	each := func(m metric) float64 { return t[m] / t[runs] }
	hint = hints[w.problem]
	switch w.problem {
	case data.Uncoalesced:
		why = fmt.Sprintf("uncoalesced access: %.1f transactions a request where %.1f would do",
			each(transactions), each(leastTransactions))
	case data.BankConflicts:
		why = fmt.Sprintf("bank conflicts: %.1f passes a request where %.1f would do",
			each(passes), each(passes)-each(excessPasses))
	case data.Divergence:
		why = fmt.Sprintf("divergent branch: the lanes part %.0f%% of the time, "+
			"and those that wait waste %.0f%% of the kernel's instructions",
			100*each(divergences), 100*w.load[issueSlots]/e.total[issueSlots])
	case data.Contention:
		why = "atomic contention: many wavefronts update the same few addresses"
		if t[atomicConflicts] > 0 {
			why = fmt.Sprintf("atomic contention: %.1f lanes of a request wait for another with their address",
				each(atomicConflicts))
		}
	case data.PrivateMemory:
		why = fmt.Sprintf("private memory: %d bytes a work-item lie outside registers, at %.1f transactions a request",
			e.addresses.privateSize, each(transactions))
	case data.Unbalanced:
		why = fmt.Sprintf("unbalanced groups: one takes %.0f times the mean, mostly here, "+
			"while the rest of the chip waits", e.imbalance)
	case data.SmallGroups:
		why = fmt.Sprintf("small groups: %d groups of %d work-items, in wavefronts of %d",
			e.groups, e.shape.GroupSize, e.device.WavefrontSize)
	case data.LowOccupancy:
		why = fmt.Sprintf("low occupancy: %d of a unit's %d wavefronts, limited by %s, cannot hide the latency",
			o.Wavefronts, o.MaxWavefronts, o.Limiter)
		hint = map[device.Limiter]string{
			device.ByLocalMemory: fmt.Sprintf("use less local memory than %d bytes a group, or make the groups larger",
				e.shape.LocalBytes),
			device.ByRegisters: "keep fewer values alive at once, or split the kernel",
		}[o.Limiter]
	}
	return why, cmp.Or(hint, hints[data.SmallGroups])
}
