package check

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A Deadlock is a launch whose resident work-items all wait, in loops or at barriers, for what none of them will do.
type Deadlock struct {
	// Pauses has the wavefronts that wait in loops, in order.
	Pauses []engine.Pause
	// Waits describes each ir.Yield of the kernel, by its Int.
	Waits []analysis.Wait
	// Resident is how many groups the device runs at a time.
	Resident uint64
	// Finished counts the groups that have run to their ends.
	Finished uint64
}

// A waitingPlace is the work-items that wait at one place.
type waitingPlace struct {
	ItemsAt
	wait analysis.Wait
	// lacksFirstLane says that some wavefront waits here without its first lane, which comes first to any lock.
	lacksFirstLane bool
}

// places groups the waiting work-items by place, in the order of their lowest ones.
func (d *Deadlock) places() (places []waitingPlace) {
	for _, pause := range d.Pauses {
		wait := d.Waits[pause.Yield]
		i := slices.IndexFunc(places, func(p waitingPlace) bool { return ComparePlaces(p.Pos, wait.Pos) == 0 })
		if i < 0 {
			i = len(places)
			places = append(places, waitingPlace{ItemsAt: ItemsAt{Pos: wait.Pos}, wait: wait})
		}
		for item := range pause.Items() {
			places[i].Add(item)
		}
		places[i].lacksFirstLane = places[i].lacksFirstLane || pause.Lanes&1 == 0
	}
	return places
}

// unstarted returns how many groups have neither finished nor started.
func (d *Deadlock) unstarted(grid *engine.Grid) uint64 {
	sameGroup := func(a, b engine.Pause) bool { return a.First.Group == b.First.Group }
	return grid.GroupCount() - d.Finished - uint64(len(slices.CompactFunc(slices.Clone(d.Pauses), sameGroup)))
}

// Finding says where the work-items wait, and what the likely cause is. The kernel is declared at pos.
func (d *Deadlock) Finding(info *LaunchInfo, pos *ir.Pos) finding.Finding {
	places := d.places()
	unstarted := d.unstarted(info.Grid)
	// The other waits may only follow from one that is sure to be at fault.
	if i := slices.IndexFunc(places, func(p waitingPlace) bool { return p.wait.Unwritten }); i > 0 {
		places[0], places[i] = places[i], places[0]
	}
	first := places[0]
	if first.Pos != nil {
		pos = first.Pos
	}
	f := finding.Finding{
		Kind: finding.Hang, Severity: finding.Error, Kernel: info.Kernel, Count: 1, Stack: Stack(pos),
		Message: fmt.Sprintf("kernel '%s' waits for ever for a change to %s", info.Kernel, awaited(first.wait)),
		Detail: fmt.Sprintf("%s waited here; the launch has %s, of which %d had finished and %d had not started",
			finding.Plural(first.Count, "work-item"), finding.Plural(info.Grid.GroupCount(), "work-group"),
			d.Finished, unstarted),
		Hint:  d.likelyCause(info, places, unstarted),
		First: info.WorkItem(first.Lowest),
	}
	for _, p := range places[1:] {
		text := finding.Plural(p.Count, "work-item") + " waited"
		f.Related = append(f.Related, info.Related("stopped", text, p.Pos, p.Lowest))
	}
	return f
}

// awaited names the memory that a loop polls.
func awaited(wait analysis.Wait) string {
	if wait.Object == nil || wait.Object.Name == "" {
		return "memory"
	}
	return "'" + wait.Object.Name + "'"
}

func (d *Deadlock) likelyCause(info *LaunchInfo, places []waitingPlace, unstarted uint64) string {
	const lockstep = "the %d work-items of a wavefront run in lockstep, so one that %s"
	otherLock := slices.ContainsFunc(places[1:], func(p waitingPlace) bool { return p.wait.Lock })
	switch first := places[0]; {
	case first.wait.Unwritten:
		return fmt.Sprintf("nothing in the kernel changes %s, and no other command runs before the launch has ended",
			awaited(first.wait))
	case first.wait.Lock && first.lacksFirstLane:
		return fmt.Sprintf(lockstep, info.Wavefront,
			"has taken a lock cannot go on while another spins for it; release the lock inside the loop that takes it")
	case first.wait.Lock && otherLock:
		return "each work-item may hold a lock that another waits for; let all take their locks in the same order"
	case first.wait.Lock:
		return "if this takes a lock, its holder has not released it, or itself waits for another lock"
	case unstarted > 0:
		return fmt.Sprintf("the device has %s, so a work-group cannot count on more groups than that running "+
			"at once; launch no more than CL_DEVICE_MAX_COMPUTE_UNITS groups, or split the kernel where it waits",
			finding.Plural(d.Resident, "compute unit"))
	case first.lacksFirstLane:
		return fmt.Sprintf(lockstep, info.Wavefront,
			"has left the loop, or has not entered it, cannot go on while another waits for it here; use a barrier")
	}
	return "each work-item that could end the wait has ended, waits too, or is held back by one in its own wavefront"
}
