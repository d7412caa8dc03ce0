package debug

import (
	"errors"
	"fmt"

	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
)

// The debugger runs the groups of a launch in their order, and can stop only in a group that runs alone. That fails if
// a group waits for a later one, as at a barrier across the grid. The launch then runs anew as a whole, without stops.
// If it waits for ever even so, the debugger goes back once more, and stops in the loop of the first group that waits.

var errWaits = errors.New("a work-group waits for what no running work-item will do")

// A deadlockState says how far the debugger has come with a launch that waits for ever.
type deadlockState uint8

const (
	noDeadlock deadlockState = iota
	seekingDeadlock
	deadlockShown
)

// carryOut runs a command, and takes over if a group waits on the way.
func (l *launch) carryOut(next command) (*stopCause, error) {
	cause, err := next(l)
	for errors.Is(err, errWaits) {
		l.restart()
		_, err = l.runBatch(l.total, nil, neverGiveUp)
		group, deadlocked := l.replay.Deadlocked()
		switch {
		case err == nil:
			l.noteRunWithoutStops()
		case deadlocked && l.deadlock == noDeadlock:
			cause, err = l.seekDeadlock(group)
		case deadlocked:
			return nil, nil // the launch ends with a finding
		}
	}
	return cause, err
}

func (l *launch) noteRunWithoutStops() {
	const format = "the debugger cannot go on in kernel '%s' once a work-group waits for a later one; " +
		"such a launch is run again from its start, without stops or assignments"
	if !l.program.ranWithoutStops {
		l.program.ranWithoutStops = true
		l.notes = append(l.notes, fmt.Sprintf(format, l.job.Kernel.Name))
	}
}

// seekDeadlock interprets a group until it waits, and passes the user's breakpoints on the way.
func (l *launch) seekDeadlock(group uint64) (*stopCause, error) {
	l.deadlock = seekingDeadlock
	l.restart()
	l.forgetHistoriesFrom(group)
	if _, err := l.seekGroup(group, nil); err != nil {
		return nil, err
	}
	if err := l.enter(group); err != nil {
		return nil, err
	}
	l.focusTarget = &configuration{}
	defer func() { l.focusTarget = nil }()
	return l.resume()
}

// stopForWait is called when the interpreted group can get no further, with the work-item that steps, if any.
func (l *launch) stopForWait(favoured int) (*stopCause, error) {
	switch {
	case favoured != interp.Everyone:
		const note = "the work-item waits for one in its own wavefront or another group, which cannot run now"
		return &stopCause{reason: api.Interrupted, item: favoured, notes: []string{note}}, nil
	case l.deadlock == seekingDeadlock:
		l.deadlock = deadlockShown
		const note = "the launch waits for ever here; unless you end the wait, it will end with a finding"
		return &stopCause{reason: api.Interrupted, item: l.group.stepper.FirstWaiting(), notes: []string{note}}, nil
	}
	return nil, errWaits
}
