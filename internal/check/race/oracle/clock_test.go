package oracle

import "slices"

// An epoch is a time of one actor. Times start at 1. The actors are the threads, and also those single operations that
// can be known apart from their threads: copies and atomic writes.
type epoch struct{ actor, time int }

// A clock has, for each actor, its latest time that is known to have happened. Clocks are never changed in place.
type clock []int

func (c clock) time(actor int) int {
	if actor < len(c) {
		return c[actor]
	}
	return 0
}

func (c clock) knows(e epoch) bool { return c.time(e.actor) >= e.time }

func (c clock) knowsAll(other clock) bool {
	for actor, time := range other {
		if c.time(actor) < time {
			return false
		}
	}
	return true
}

// with returns a clock that also knows an epoch.
func (c clock) with(e epoch) clock {
	only := make(clock, e.actor+1)
	only[e.actor] = e.time
	return c.join(only)
}

// join returns a clock that knows what either one does.
func (c clock) join(other clock) clock {
	if c.knowsAll(other) {
		return c
	}
	joined := make(clock, max(len(c), len(other)))
	for actor := range joined {
		joined[actor] = max(c.time(actor), other.time(actor))
	}
	return joined
}

// meet returns a clock that knows what both do.
func (c clock) meet(other clock) clock {
	met := slices.Clone(c)
	for actor := range met {
		met[actor] = min(c[actor], other.time(actor))
	}
	return met
}
