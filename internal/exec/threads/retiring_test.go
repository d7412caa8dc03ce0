package threads

import (
	"testing"
	"time"
)

func TestThreadsThatMostlyWaitLeaveTheirPlacesToTheLast(t *testing.T) {
	s := &scheduler{}
	s.unretired.Store(3)
	newThread := func(waited time.Duration) *thread {
		started := time.Now().Add(-time.Hour)
		return &thread{scheduler: s, idler: idler{waited: waited}, started: started, places: 2, finished: reviewInterval}
	}
	if newThread(10 * time.Minute).retires() {
		t.Error("a thread that mostly works retires")
	}
	recovered := newThread(50 * time.Minute)
	recovered.reviewed = review{elapsed: 51 * time.Minute, waited: 50 * time.Minute}
	if recovered.retires() {
		t.Error("a thread retires that has waited only at first")
	}
	for range 2 {
		if !newThread(50 * time.Minute).retires() {
			t.Error("a thread that mostly waits goes on")
		}
	}
	last := newThread(50 * time.Minute)
	if last.retires() {
		t.Error("the last thread retires")
	}
	last.takeVacantPlaces()
	if last.places != 6 {
		t.Errorf("the last thread has %d of the 6 places", last.places)
	}
}
