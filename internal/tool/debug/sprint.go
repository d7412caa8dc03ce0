package debug

import (
	"errors"
	"slices"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/tool/debug/replay"
)

// A forecast has the groups of a range in which a probe has seen something.
type forecast struct {
	first, end uint64
	probed     []uint64
}

const (
	// Sprints grow until they take this long. An interrupt waits for the end of one, as memory is in order only then.
	sprintTime = 25 * time.Millisecond
	// A sprint starts with so many groups for each thread.
	firstStride = 4
	// stuckAfter is how long a request waits before the sprint is given up, and the launch replayed.
	stuckAfter = 500 * time.Millisecond
	// stuckClock is how far a group that was stuck is stepped, to be in the loop that held it.
	stuckClock = 1 << 22
	// scoutingTime is how long a launch runs on past a group that will stop, to learn of more before it has to restart.
	scoutingTime = time.Second
)

var errStuck = errors.New("a sprint did not end")

// A patience says when a sprint is given up.
type patience int

const (
	endless    patience = iota
	untilAsked          // when a request of the user's has waited for stuckAfter
	brief               // when it has run for scoutingTime
)

// sprint runs groups at full speed. If it is given up, the error is errStuck, and the launch must restart.
func (l *launch) sprint(end uint64, probe *replay.Probe, p patience) (probed []uint64, err error) {
	stop, configured := new(engine.Stop), l.service.configured.Load()
	var unasked time.Duration // of the sprint's time, before a request of the user's
	defer stop.RequestWhen(func() bool {
		running := stop.Running()
		if limit := l.service.env.Options.Timeout; p == untilAsked && limit > 0 && running >= limit {
			l.timedOut.Store(true)
			l.service.interrupted.Store(true)
		}
		if asked := l.service.interrupted.Load() || l.service.configured.Load() != configured; !asked || running < unasked {
			unasked = running
		}
		return l.isCutShort() || p == untilAsked && running-unasked >= stuckAfter || p == brief && running >= scoutingTime
	})()
	probed, complete, err := l.replay.Run(replay.Range{First: l.next, End: end, Serial: l.serial, Probe: probe, Stop: stop})
	switch {
	case err != nil:
		return nil, err
	case complete:
		l.next = end
		return probed, nil
	case l.isCutShort():
		return nil, errCutShort
	}
	return probed, errStuck
}

// nextStop returns the first group from one on that is known to be able to stop, or the limit.
// It also returns the first of those that no probe or finding is needed to know of.
func (l *launch) nextStop(from uint64) (next, certain uint64) {
	certain = l.total
	for _, t := range l.traps.all {
		switch {
		case t.confined && t.group >= from:
			certain = min(certain, t.group)
		case !t.confined && l.eager && from >= l.forecast.end:
			certain = from
		}
	}
	next = certain
	if i, _ := slices.BinarySearch(l.forecast.probed, from); i < len(l.forecast.probed) {
		next = min(next, l.forecast.probed[i])
	}
	for _, v := range l.verdicts {
		if l.wants(v) && v.Group >= from {
			next = min(next, v.Group)
		}
	}
	return next, certain
}

// approach runs at full speed up to the next group that must be stepped through, or to the end of the launch.
func (l *launch) approach() error {
	from := l.next
	var overshot time.Time
	for {
		traps := l.traps.configuration
		if err := l.refresh(); err != nil {
			return err
		}
		if traps != l.traps.configuration && overshot.IsZero() {
			from = l.next
		}
		if l.forecast.first > l.next || l.forecast.end < l.next {
			l.forecast = forecast{first: l.next, end: l.next}
		}
		target, certain := l.nextStop(from)
		interrupted := l.service.interrupted.Load()
		if target < l.next && overshot.IsZero() {
			overshot = time.Now()
		}
		switch {
		case target < l.next && (l.next >= certain || interrupted || time.Since(overshot) > scoutingTime):
			return l.goBack(from, target)
		case target == l.next, interrupted:
			return nil
		case target < l.next:
			target = certain
		}
		if err := l.scout(target); errors.Is(err, errStuck) {
			target, _ = l.nextStop(from)
			return l.recoverFromStuck(target)
		} else if err != nil {
			return err
		}
	}
}

// goBack returns to a group that turned out to stop. If threads may have had a say in that, it looks again without them.
func (l *launch) goBack(from, target uint64) error {
	if l.serial || !l.replay.OrderMatters() {
		_, err := l.reach(target, nil)
		return err
	}
	l.serial, l.forecast = true, forecast{}
	clear(l.verdicts)
	if _, err := l.reach(from, nil); err != nil {
		return err
	}
	return l.approach()
}

// scout runs one sprint towards a group, and takes note of what it comes upon.
func (l *launch) scout(target uint64) error {
	var probe *replay.Probe
	if l.next < l.forecast.end {
		target = min(target, l.forecast.end)
	} else {
		probe = l.probe()
	}
	unit := l.replay.Granularity()
	l.stride = max(l.stride, unit*firstStride*uint64(max(l.service.env.Options.Threads, 1)))
	started := time.Now()
	probed, err := l.sprint(min(target, l.next/unit*unit+l.stride), probe, untilAsked)
	if time.Since(started) < sprintTime && l.stride < l.total {
		l.stride *= 8
	}
	l.forecast.end, l.forecast.probed = max(l.forecast.end, l.next), append(l.forecast.probed, probed...)
	l.judge()
	return err
}

// recoverFromStuck replays the launch up to the group that held it, or to an earlier one that will stop.
func (l *launch) recoverFromStuck(target uint64) error {
	stuck := l.next
	if item, found := l.replay.Stuck(); found {
		stuck = item.Group
	}
	l.forecast, l.calm = forecast{}, stuckClock
	l.restart()
	_, err := l.reach(min(stuck, target), nil)
	return err
}
