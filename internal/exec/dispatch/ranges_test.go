package dispatch

import (
	"testing"
	"time"

	"clinic/internal/check/prove"
)

func TestOnlyCostlyProofsLeadToAGuess(t *testing.T) {
	var r ranges
	launchesUntilGuess := func(work time.Duration) (launches int) {
		for ; !r.isOutOfPatience() && launches < 100; launches++ {
			r.hull = nil
			r.noteProof(&prove.Range{}, time.Millisecond)
			r.noteWork(work)
			r.noteWork(0) // of a launch that needed no proof
		}
		return launches
	}
	long := launchesUntilGuess(time.Second)
	short := launchesUntilGuess(time.Microsecond)
	r.noteGuess(nil)
	afterFailure := launchesUntilGuess(time.Microsecond)
	r.noteGuess(&plan{})
	afterSuccess := launchesUntilGuess(time.Microsecond)
	if got := [4]int{long, short, afterFailure, afterSuccess}; got != [4]int{100, 4, 8, 4} {
		t.Errorf("the guesses come after %v launches", got)
	}
}

func TestSlowerCodeMustSaveMoreThanItCosts(t *testing.T) {
	const compilation = 10 * time.Millisecond
	for _, c := range []struct {
		work, wasted   time.Duration
		tests, records bool
	}{
		{time.Microsecond, time.Millisecond, false, false},
		{time.Microsecond, 20 * time.Millisecond, true, false},
		{time.Microsecond, time.Second, true, true},
		{500 * time.Microsecond, time.Second, true, false},
		{5 * time.Millisecond, time.Second, false, false},
	} {
		r := ranges{lastProof: time.Millisecond, lastWork: c.work, wasted: c.wasted}
		if r.isWorth(testsSlowdown, compilation) != c.tests || r.isWorth(recordsSlowdown, compilation) != c.records {
			t.Errorf("wrong for %+v", c)
		}
	}
}
