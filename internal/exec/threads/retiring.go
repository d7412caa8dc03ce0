package threads

import "time"

// In a launch whose groups wait for each other, each thread has a share of the device's compute units: its places for
// resident groups. If each group waits for the one before it, more threads help only while all of them have a processor.
// On a busy machine, every hand-over would wait for the system to run the next thread. So a thread that waits much
// retires: it takes no further groups, and leaves its places to the other threads. The last thread never does.

// reviewInterval is how many groups a thread finishes between two looks at its time.
const reviewInterval = 64

// A review is what a thread had done at its last such look.
type review struct {
	finished        uint64
	elapsed, waited time.Duration
}

// waitsMuch reports whether a thread has waited for over a third of its time, both in all and since an earlier review.
// One long wait at the start of a launch is then no reason to retire.
func (r review) waitsMuch(earlier review) bool {
	return 3*r.waited > r.elapsed && 3*(r.waited-earlier.waited) > r.elapsed-earlier.elapsed
}

// retires reports whether the thread has just given up its places.
func (t *thread) retires() bool {
	if len(t.resident) > 0 || t.finished < t.reviewed.finished+reviewInterval {
		return false
	}
	earlier := t.reviewed
	t.reviewed = review{t.finished, time.Since(t.started), t.waited}
	if !t.reviewed.waitsMuch(earlier) {
		return false
	}
	if t.unretired.Add(-1) == 0 {
		t.unretired.Add(1)
		return false
	}
	t.vacantPlaces.Add(t.places)
	return true
}

// takeVacantPlaces gives the thread the places of those that have retired.
func (t *thread) takeVacantPlaces() {
	if t.vacantPlaces.Load() != 0 {
		t.places += t.vacantPlaces.Swap(0)
	}
}
