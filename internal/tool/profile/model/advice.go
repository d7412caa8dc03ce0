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

const (
	// A waste is worth a word if a fix saves this part of a launch's time without its overhead, or frees this part of a resource.
	leastSaving = 0.01
	leastRelief = 0.1
	hotLines    = 3
	// unbalanced is how many times the mean a group must take to be blamed for it.
	unbalanced = 2
	// goodGroupSize is one that suits every GPU.
	goodGroupSize = 256
)

var hints = map[data.Problem]string{
	data.Uncoalesced:   "let neighbouring work-items touch neighbouring addresses, if need be by way of a tile in local memory",
	data.BankConflicts: "pad each row by an element, or index so that neighbouring work-items use neighbouring words",
	data.Divergence:    "deal out the work so that neighbouring work-items take the same path",
	data.Contention:    "sum up in private or local memory first, and update the shared address once",
	data.PrivateMemory: "index the array only with constants, or in loops with constant bounds, so that registers can hold it",
	data.Unbalanced:    "spread the long work over more groups",
	data.SmallGroups:   "launch groups of 128 to 256 work-items, or give each work-item more to do",
}

// reliefs say how to need less of each resource.
var reliefs = [resourceCount]string{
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

func (list *wastes) at(place data.Place, problem data.Problem) *waste {
	i := slices.IndexFunc(*list, func(w *waste) bool { return w.place == place && w.problem == problem })
	if i < 0 {
		i, *list = len(*list), append(*list, &waste{place: place, problem: problem})
	}
	return (*list)[i]
}

// advise asks the model how long the launch would take without each waste. Places has those of the sites.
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
		found.at(k.Place, data.LowOccupancy).load[latency] = e.total[latency] * (1 - max(e.inFlight()/slots, 1/float64(e.rounds())))
	}
	for _, w := range found {
		rest := e.total
		rest.add(&w.load, -1)
		if saved := e.total.cycles() - rest.cycles(); saved > leastSaving*e.total.cycles() || e.relieves(w) {
			why, hint := e.explain(w)
			advice = append(advice, data.Advice{Kernel: k.Name, Place: w.place, Problem: w.problem, Why: why, Hint: hint, Seconds: e.seconds(saved)})
		}
	}
	return append(advice, e.hotLines(k, places)...)
}

// relieves reports whether a fix would free much of a resource, which a larger launch may wait for.
func (e *estimate) relieves(w *waste) bool {
	if w.problem == data.SmallGroups || w.problem == data.LowOccupancy {
		return false
	}
	return slices.ContainsFunc([]resource{issueSlots, loadStore, l2Cache, atomicUnits}, func(r resource) bool { return w.load[r] > leastRelief*e.total[r] })
}

// hotLines says of the slowest lines what each mostly waits for.
func (e *estimate) hotLines(k *data.Kernel, places []data.Place) (advice []data.Advice) {
	var lines wastes
	for i := range e.sites {
		lines.at(places[i], data.Hot).add(&e.sites[i].load, 1)
	}
	slices.SortStableFunc(lines, func(a, b *waste) int { return cmp.Compare(b.shareOf(&e.total), a.shareOf(&e.total)) })
	for _, line := range lines[:min(len(lines), hotLines)] {
		parts := line.partsOf(&e.total)
		if seconds, most := e.seconds(line.shareOf(&e.total)), resource(slices.Index(parts[:], slices.Max(parts[:]))); seconds > e.seconds(leastSaving*e.total.cycles()) {
			why := fmt.Sprintf("hot line: it takes %.0f%% of the kernel's time, mostly for %s", 100*seconds/k.Seconds, resourceNames[most])
			advice = append(advice, data.Advice{Kernel: k.Name, Place: line.place, Problem: data.Hot, Why: why, Hint: reliefs[most], Seconds: seconds})
		}
	}
	return advice
}

// inFlight returns how many wavefronts the chip holds at once.
func (e *estimate) inFlight() float64 {
	return float64(min(e.groups, e.resident*uint64(e.hardware.Units))) * float64(len(e.wavefronts))
}

func (e *estimate) wasteOf(i int) (problem data.Problem, l load) {
	step, t := &e.code.Steps[i], &e.tallies[i]
	if step.Kind == code.Branch && t[divergences] > 0 {
		idle := over(e.onLanes(t[idleInstructions], e.hardware.IssueLanes), e.total[issueSlots])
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
	switch s := e.caches.ofStep[i]; {
	case t[privateRequests] > 0:
		return data.PrivateMemory, *own
	case t[atomicConflicts] > 0 && t[excessPasses] > 2*t[bankConflicts] && t[localRequests] > 0, own[atomicUnits] > own[l2Cache]:
		l[atomicUnits] = own[atomicUnits]
		return data.Contention, l
	case t[bankConflicts] > 0:
		return data.BankConflicts, l
	case t[transactions] > t[leastTransactions]:
		// Other accesses may use the rest of a sector while the caches have it, and then it moves only once.
		moved := e.streams[s][missed+metric(l2)] * e.verdicts[l2][s].missRate() * float64(e.hardware.Burst)
		l[deviceMemory] = own[deviceMemory] * max(0, 1-over(e.streams[s][usedBytes], moved))
		if step.Access.Mode == ir.Reads {
			moved = e.streams[s][missed+metric(l1)] * e.verdicts[l1][s].missRate()
		} else {
			moved = e.streams[s][transactions]
		}
		l[l2Cache] = own[l2Cache] * max(0, 1-over(e.streams[s][leastTransactions], moved))
		return data.Uncoalesced, l
	}
	return "", l
}

// isImage tells apart the objects that a real GPU would not lay out in rows.
func isImage(o *ir.Object) bool { return o != nil && o.Param != nil && o.Param.Kind == ir.ImageParam }

// smallGroups returns what groups of a good size would save: on starting them, and on lanes that have no work-item.
func (e *estimate) smallGroups() (l load) {
	size := float64(e.shape.GroupSize)
	empty := 1 - size/float64(len(e.wavefronts)*e.device.WavefrontSize)
	if float64(e.groups)*size >= goodGroupSize {
		l.add(&e.total, empty)
		l[l2Cache], l[deviceMemory], l[atomicUnits], l[latency] = 0, 0, 0, l[latency]*(1-1/float64(e.rounds()))
		l[dispatch] = e.total[dispatch] * max(0, 1-size/goodGroupSize)
	}
	return l
}

func (e *estimate) explain(w *waste) (why, hint string) {
	t, o := &w.tally, e.shape.Occupancy
	each := func(m metric) float64 { return t[m] / t[runs] }
	switch hint = hints[w.problem]; w.problem {
	case data.Uncoalesced:
		why = fmt.Sprintf("uncoalesced access: %.1f transactions a request where %.1f would do", each(transactions), each(leastTransactions))
	case data.BankConflicts:
		why = fmt.Sprintf("bank conflicts: %.1f passes a request where %.1f would do", each(passes), each(passes)-each(excessPasses))
	case data.Divergence:
		why = fmt.Sprintf("divergent branch: the lanes part %.0f%% of the time, and those that wait waste %.0f%% of the kernel's instructions",
			100*each(divergences), 100*w.load[issueSlots]/e.total[issueSlots])
	case data.Contention:
		why = "atomic contention: many wavefronts update the same few addresses"
		if t[atomicConflicts] > 0 {
			why = fmt.Sprintf("atomic contention: %.1f lanes of a request wait for another with their address", each(atomicConflicts))
		}
	case data.PrivateMemory:
		why = fmt.Sprintf("private memory: %d bytes a work-item lie outside registers, at %.1f transactions a request", e.addresses.privateSize, each(transactions))
	case data.Unbalanced:
		why = fmt.Sprintf("unbalanced groups: one takes %.0f times the mean, mostly here, while the rest of the chip waits", e.imbalance)
	case data.SmallGroups:
		why = fmt.Sprintf("small groups: %d groups of %d work-items, in wavefronts of %d", e.groups, e.shape.GroupSize, e.device.WavefrontSize)
	case data.LowOccupancy:
		why = fmt.Sprintf("low occupancy: %d of a unit's %d wavefronts, limited by %s, cannot hide the latency", o.Wavefronts, o.MaxWavefronts, o.Limiter)
		hint = map[device.Limiter]string{
			device.ByLocalMemory: fmt.Sprintf("use less local memory than %d bytes a group, or make the groups larger", e.shape.LocalBytes),
			device.ByRegisters:   "keep fewer values alive at once, or split the kernel",
		}[o.Limiter]
	}
	return why, cmp.Or(hint, hints[data.SmallGroups])
}
