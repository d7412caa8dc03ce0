package dispatch

import (
	"testing"
	"time"
)

func TestCompilingIsDueWhenHalfItsPriceIsExpected(t *testing.T) {
	for _, c := range []struct {
		spent, perGroup time.Duration
		groups          uint64
		due             bool
	}{
		{0, 0, 1 << 40, false},
		{time.Second - 1, 0, 1, false},
		{time.Second, 0, 1, true},
		{time.Second / 2, time.Millisecond, 749, false},
		{time.Second / 2, time.Millisecond, 750, true},
		{time.Second / 10, time.Hour, 1, false},
		{time.Second / 5, time.Hour, 1 << 62, true},
	} {
		p := payoff{price: 3 * time.Second, spent: c.spent}
		if p.isDue(c.perGroup, c.groups) != c.due {
			t.Errorf("wrong for %+v", c)
		}
	}
}

func TestOnlyCodeInTheCacheIsLoadedWithoutATrial(t *testing.T) {
	cached, fresh := payoff{price: time.Second, wasCompiled: true}, payoff{price: time.Second}
	if !cached.isDueAtOnce(2e9) || cached.isDueAtOnce(1e8) || fresh.isDueAtOnce(1e18) {
		t.Error("only the cached code for the long launch should be due")
	}
}

func TestWaitingForAProcessorIsNoReasonToCompile(t *testing.T) {
	for _, c := range []struct{ elapsed, work, processorTime, want time.Duration }{
		{time.Second, 2 * time.Second, 3 * time.Second, time.Second},
		{time.Second, 2 * time.Second, time.Second / 2, time.Second / 4},
		{time.Millisecond, 2 * time.Millisecond, 0, time.Millisecond},
	} {
		if got := withoutWaiting(c.elapsed, c.work, c.processorTime); got != c.want {
			t.Errorf("got %v for %+v", got, c)
		}
	}
}
