package kernel

// The interpreter cannot hand a group that it has started over to machine code, and often nothing says how long a
// group will take. So before such a launch is interpreted, the memory that it may write is saved. If a group turns out
// to be long, the launch is interrupted and undone, and starts again as machine code.

import (
	"errors"
	"time"

	"clinic/internal/compiler/ir"
	"clinic/internal/exec/dispatch"
	"clinic/internal/exec/objects"
	"clinic/internal/exec/threads"
)

// errTooSlow says that a launch was interrupted, and has to be undone and started again.
var errTooSlow = errors.New("the interpreter is too slow for this launch")

const (
	// savedPerPatience is how many bytes may be saved for each microsecond of dispatch.Assignment.Patience. Saving them
	// takes about a fifth of that time.
	savedPerPatience = 400
	// manyGroups, for each thread, makes it unlikely that one of them is much of a launch's work. That chance is taken
	// only to avoid a long compilation, which longPatience stands for.
	manyGroups   = 32
	longPatience = 100 * time.Millisecond
)

// assign chooses the engine for the groups from first on. It declines the interpreter if that might get stuck in a long
// group, with no way back.
func (bound *Bound) assign(
	b *Build, first uint64, previous *dispatch.Assignment, maxThreads int,
) (dispatch.Assignment, error) {
	assigned, err := b.dispatcher.Assign(&bound.Launch, first, previous)
	if err != nil || assigned.Patience == 0 {
		return assigned, err
	}
	if first == 0 && bound.mayRestart {
		bound.hasBackup = bound.save(savedPerPatience * uint64(assigned.Patience.Microseconds()))
	}
	hasManyGroups := assigned.Yields == nil && bound.Grid.GroupCount() >= manyGroups*uint64(maxThreads)
	if bound.hasBackup || hasManyGroups && assigned.Patience >= longPatience {
		return assigned, nil
	}
	b.dispatcher.GiveUp(&assigned)
	return b.dispatcher.Assign(&bound.Launch, first, &assigned)
}

// save copies all that the launch may write into its backup. It reports false if that is more than some bytes, if it is
// not known, or if the host program can see it while the launch runs.
func (bound *Bound) save(limit uint64) bool {
	if bound.build.kernel.WritesFound() {
		return false
	}
	var size uint64
	for object := range bound.Writable {
		if view := bound.Table.Subject(object).View; view != nil && view.HostMayWrite() {
			return false
		}
		size += bound.Objects[object].Fields[ir.FieldSize]
	}
	if size > limit {
		return false
	}
	for object := range bound.Writable {
		bound.backup.Add(bound.Objects[object].Bytes())
		if view := bound.Table.Subject(object).View; view != nil {
			bound.backup.Add(bound.Table.WrittenOf(view))
		}
	}
	return true
}

// Writable yields the kernel's own objects that outlive the launch, and that it may write.
func (bound *Bound) Writable(yield func(object uint32) bool) {
	for i, o := range bound.build.Function.Objects {
		isWrittenBuffer := o.IsBuffer() && bound.build.kernel.Writes(o.Param.Index)
		isVariable := objects.IsAtProgramScope(o) && o.Space == ir.Global
		if (isWrittenBuffer || isVariable) && !yield(uint32(i)) {
			return
		}
	}
}

// runPatiently does some work. If the launch can be undone, it gives up with errTooSlow after some time, unless that
// is 0.
func (bound *Bound) runPatiently(patience time.Duration, work threads.Work) (threads.Outcome, error) {
	if patience == 0 || !bound.hasBackup {
		return threads.Run(work)
	}
	end := bound.Stop.InterruptAfter(patience)
	outcome, err := threads.Run(work)
	if interrupted := end(); interrupted && outcome.Stopped && err == nil {
		return outcome, errTooSlow
	}
	return outcome, err
}
