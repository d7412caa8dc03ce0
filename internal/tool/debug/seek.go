package debug

import (
	"math"

	"clinic/internal/tool/debug/replay"
)

// This file moves a launch to a point at which it has already been. The package's comment explains the method.

// A moment is a point in the run of a launch: a group, and how many instructions that group has executed.
type moment struct{ group, clock uint64 }

func (m moment) isAfter(other moment) bool {
	return m.group > other.group || m.group == other.group && m.clock > other.clock
}

// endOfTime is a clock that no group reaches.
const endOfTime = math.MaxUint64

func (l *launch) now() moment { return moment{l.group.number, l.group.stepper.Clock()} }

// restart restores the memory that the launch began with, and goes back to before the first group.
func (l *launch) restart() {
	l.replay.Restart()
	l.next = 0
	l.group = nil
	l.spare = nil
	l.references = nil
}

// seekGroup goes to just before a group. It restarts the launch if that point has been passed, or if a group is being
// interpreted. The groups on the way must be known to end, because the user cannot interrupt them.
//
// It returns the groups on the way in which the probe, which may be nil, saw something. Groups that have a history are
// interpreted without the probe, so it returns all of those too.
func (l *launch) seekGroup(number uint64, probe *replay.Probe) (probed []uint64, err error) {
	if l.group != nil || l.next > number {
		l.restart()
	}
	for l.next < number {
		end := number
		for recorded := range l.histories {
			if recorded >= l.next {
				end = min(end, recorded)
			}
		}
		var found replay.Sightings
		if end > l.next {
			found, err = l.runBatch(end, probe, neverGiveUp)
		} else {
			found.Groups = []uint64{end}
			err = l.replayGroup(eventFilter{}, nil)
		}
		probed = append(probed, found.AllGroups()...)
		if err != nil {
			return nil, err
		}
	}
	return probed, nil
}

// replayGroup interprets the whole of the next group as it ran before, and visits the events that pass the filter.
func (l *launch) replayGroup(filter eventFilter, visit func(*event)) error {
	if err := l.enter(l.next); err != nil {
		return err
	}
	l.group.play(endOfTime, filter, visit)
	l.leave()
	return nil
}

// seek goes to a moment that the launch has been at before. It interprets that moment's group from its start, and
// visits the events on the way that pass the filter.
func (l *launch) seek(m moment, filter eventFilter, visit func(*event)) error {
	var own *history
	if l.group != nil && l.group.number == m.group {
		own = l.group.history
		if l.group.stepper.Undo() {
			l.group = nil
		}
	}
	if _, err := l.seekGroup(m.group, nil); err != nil {
		return err
	}
	if err := l.enter(m.group); err != nil {
		return err
	}
	if own != nil {
		l.group.history = own
	}
	l.group.play(m.clock, filter, visit)
	return nil
}
