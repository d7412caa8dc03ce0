package cl

// A kernel object has one set of arguments. Two threads that each set some and then launch must hold a lock from the
// first step to the last. clinic cannot see the host's locks, but it can see what happens without one: a thread sets an
// argument, and before it launches, another thread replaces the value. Threads that take turns, and a task that moves
// from one thread to another, never do that.

import (
	"bytes"
	"fmt"
	"slices"

	"clinic/internal/core/finding"
)

// sharing is what a kernel object knows of the threads that use it.
type sharing struct {
	launchers []Thread       // the last few threads that have launched it
	lost      []lostArgument // the last few
	reported  bool
}

const maxSharers = 16

// A lostArgument is a value that one thread has set, and that another has replaced before any launch.
type lostArgument struct {
	index         int
	loser, winner Thread
	replacedAt    finding.HostCall
	launchedAt    finding.HostCall // where the loser has then launched the kernel, or nil
}

// appendBounded appends to a list, which forgets its oldest element if it is full.
func appendBounded[T any](list []T, element T) []T {
	if len(list) == maxSharers {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, element)
}

func (arg *argument) sameValue(other *argument) bool {
	return arg.buffer == other.buffer && arg.offset == other.offset && arg.host == other.host &&
		arg.localSize == other.localSize && bytes.Equal(arg.value, other.value)
}

// noteSetter is called with an argument that is about to replace the kernel's present one.
func (k *Kernel) noteSetter(index int, arg *argument) {
	s, old := &k.sharing, &k.args[index]
	arg.thread = k.platform.Caller.Thread
	arg.launches = k.launches
	if len(s.lost) > 0 {
		s.lost = slices.DeleteFunc(s.lost, func(l lostArgument) bool {
			return l.index == index && l.loser == arg.thread && l.launchedAt == nil
		})
	}
	if old.thread != arg.thread && old.set && old.launches == k.launches && !s.reported && !old.sameValue(arg) {
		lost := lostArgument{index: index, loser: old.thread, winner: arg.thread, replacedAt: arg.at}
		s.lost = appendBounded(s.lost, lost)
	}
}

// noteLauncher is called for each launch. A lost argument is reported once both its threads have launched the kernel.
// A thread that only sets arguments may be doing so for the other, on purpose.
func (k *Kernel) noteLauncher(at finding.HostCall) {
	s, thread := &k.sharing, k.platform.Caller.Thread
	k.launches++
	if !slices.Contains(s.launchers, thread) {
		s.launchers = appendBounded(s.launchers, thread)
	}
	for i := range s.lost {
		l := &s.lost[i]
		if l.loser == thread && l.launchedAt == nil {
			l.launchedAt = at
		}
		if l.launchedAt != nil && slices.Contains(s.launchers, l.winner) {
			k.reportLost(l)
			s.lost = nil
			s.reported = true
			return
		}
	}
}

func (k *Kernel) reportLost(l *lostArgument) {
	f := warning(
		fmt.Sprintf("two threads use one object for kernel '%s': this one set %s and the other replaced it "+
			"before the launch", k.Code.Name, describe(k.Code.Params[l.index])),
		"give each thread its own cl_kernel, or hold a lock from the first clSetKernelArg until the launch is enqueued",
		related("set", "the other thread set it", l.replacedAt), creation(k))
	f.Kernel = k.Code.Name
	k.platform.report(f, l.launchedAt)
}
