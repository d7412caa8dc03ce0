package kernel

import (
	"cmp"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/opt"
	"clinic/internal/exec/dispatch"
	"clinic/internal/exec/threads"
)

// usualComputeUnits stands in for Settings.ComputeUnits if that is zero.
const usualComputeUnits = 8

// waiting returns what package threads needs in order to run a kernel that has yields, or nil if it has none.
func (bound *Bound) waiting(assigned *dispatch.Assignment, maxThreads int) *threads.Waiting {
	yields := assigned.Yields
	if yields == nil {
		return nil
	}
	resident := bound.computeUnits()
	if !slices.ContainsFunc(yields.Waits, func(w analysis.Wait) bool { return w.ForOtherGroups }) {
		resident = max(resident, uint64(maxThreads)) // such a kernel need not leave a large processor half idle
	}
	return &threads.Waiting{
		Yields:       yields,
		Resident:     resident,
		HostMayWrite: func() bool { return bound.hostMayWrite(yields.Watched) },
		OnlyFirst:    assigned.Rehearsal,
	}
}

func (bound *Bound) computeUnits() uint64 {
	return uint64(cmp.Or(bound.build.kernel.program.settings.ComputeUnits, usualComputeUnits))
}

// hostMayWrite reports whether the host program can change any of some objects while the launch runs.
// No command can, as those run one at a time. It must be called while no group makes progress.
func (bound *Bound) hostMayWrite(objects analysis.ObjectSet) bool {
	own := bound.build.Function.Objects
	for i := range bound.Table.Count() {
		o := own[0] // which stands for the buffers that the kernel has found by their addresses
		if int(i) < len(own) {
			o = own[i]
		}
		if view := bound.Table.Subject(i).View; objects[o] && view != nil && view.HostMayWrite() {
			return true
		}
	}
	return false
}

// noteDeadlock records whether a run of the groups from first on has ended in a deadlock.
func (bound *Bound) noteDeadlock(first uint64, outcome *threads.Outcome, yields *opt.Yields) {
	bound.Deadlock = nil
	if len(outcome.Deadlock) > 0 {
		bound.Deadlock = &check.Deadlock{
			Pauses:   outcome.Deadlock,
			Waits:    yields.Waits,
			Resident: bound.computeUnits(),
			Finished: first + outcome.Finished,
		}
	}
}
