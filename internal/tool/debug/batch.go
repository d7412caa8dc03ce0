package debug

import (
	"errors"
	"slices"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/tool/debug/replay"
)

// This file runs the groups that cannot stop, at full speed and in batches.
//
// After each batch, the debugger looks at the user's requests, at what the probe saw and at the new findings. If these
// show that a group of the batch should have stopped, the launch must restart and run up to that group. Restarts are
// expensive, so before one the launch runs on for up to runAheadTime, to learn which later groups will stop as well.

const (
	// Batches grow until they take batchTime. They are kept that short because an interrupt waits for the end of the
	// batch: only then is it known exactly which groups have written to memory.
	batchTime = 25 * time.Millisecond
	// firstBatchSize is the size of the first batch, for each thread and in units of replay.Replay.Granularity.
	firstBatchSize = 4
	// stuckAfter is how long a request of the user's waits for a batch to end, before the batch is given up.
	stuckAfter = 500 * time.Millisecond
	// stuckClock is how far the group that held up a batch is interpreted, so that it stops in the loop that held it.
	stuckClock = 1 << 22
	// runAheadTime is how long a launch runs on past a point that it must come back to.
	runAheadTime = time.Second
)

var errStuck = errors.New("a batch of work-groups did not end")

// A giveUpRule says when a batch that has not ended is given up. A cancelled launch gives up under every rule.
type giveUpRule int

const (
	neverGiveUp     giveUpRule = iota
	giveUpOnRequest            // when an interrupt or a new configuration has waited for stuckAfter
	giveUpOnTime               // when it has run for runAheadTime
	giveUpOnEither
)

// runBatch runs the groups from l.next to before end at full speed, and returns what the probe saw in them.
// If the batch is given up, the error is errStuck. Some groups are then half done, so the launch must restart.
func (l *launch) runBatch(end uint64, probe *replay.Probe, rule giveUpRule) (replay.Sightings, error) {
	stop := new(engine.Stop)
	endTimer := stop.RequestWhen(l.giveUpTest(stop, rule))
	defer endTimer()
	batch := replay.Range{First: l.next, End: end, Serial: l.serial, Probe: probe, Stop: stop}
	probed, complete, err := l.replay.Run(batch)
	switch {
	case err != nil:
		return probed, err
	case complete:
		l.next = end
		return probed, nil
	case l.isCancelled():
		return probed, errCancelled
	}
	if _, deadlocked := l.replay.Deadlocked(); deadlocked {
		return probed, errWaits
	}
	return probed, errStuck
}

// giveUpTest returns a function that reports whether a running batch is to be given up. That function also turns
// --timeout into an interrupt. It is called on a timer's goroutine, so all that it changes in the launch is atomic.
func (l *launch) giveUpTest(stop *engine.Stop, rule giveUpRule) func() bool {
	s := l.service
	configured := s.configured.Load()
	var requestedAt time.Duration // how long the batch had run when a request came, or has run if none has come
	return func() bool {
		running := stop.Running()
		onRequest := rule == giveUpOnRequest || rule == giveUpOnEither
		onTime := rule == giveUpOnTime || rule == giveUpOnEither
		if limit := s.env.Options.Timeout; onRequest && limit > 0 && running >= limit {
			l.timedOut.Store(true)
			s.interrupted.Store(true)
		}
		requested := s.interrupted.Load() || s.configured.Load() != configured
		if !requested || running < requestedAt {
			requestedAt = running
		}
		return l.isCancelled() || onRequest && running-requestedAt >= stuckAfter || onTime && running >= runAheadTime
	}
}

// nextStoppingGroup returns as next the first group, not before from, that is known to need interpreting. It returns
// as certain the first such group that is known without the help of probes and findings, such as the group of a
// breakpoint for one work-item. Each is l.total if there is no such group.
func (l *launch) nextStoppingGroup(from uint64) (next, certain uint64) {
	certain = l.total
	next = l.total
	for _, bp := range l.points.all {
		switch {
		case l.isSpent(bp):
		case bp.inOneGroup && bp.group >= from:
			certain = min(certain, bp.group)
		case bp.inOneGroup:
		case l.expectsStop && from >= l.probed.end && l.isLikelyToStop(bp):
			certain = from
		default:
			next = min(next, l.probed.nextPassingGroup(bp))
		}
	}
	next = min(next, certain)
	if i, _ := slices.BinarySearch(l.probed.groups, from); i < len(l.probed.groups) {
		next = min(next, l.probed.groups[i])
	}
	for _, v := range l.verdicts {
		if l.stopsFor(v) && v.Group >= from {
			next = min(next, v.Group)
		}
	}
	return next, certain
}

// isLikelyToStop reports whether the next hit of a point probably stops. Its condition is taken to hold often only if
// the launch has stopped before, since interpreting a long group in vain takes far more time than probing it.
func (l *launch) isLikelyToStop(bp *boundPoint) bool {
	return bp.hitTest.Passes(bp.hits.Load()+1) && (bp.text == "" || l.cause != nil)
}

// skipToStoppingGroup runs batches up to the next group that must be interpreted, or to the end of the launch.
func (l *launch) skipToStoppingGroup() error {
	from := l.next
	l.probed.counted = from
	var overshot time.Time // when the launch was first seen to have passed a group that stops
	for {
		before := l.points.configuration
		if err := l.bindPoints(); err != nil {
			return err
		}
		if before != l.points.configuration && overshot.IsZero() {
			from = l.next // new breakpoints do not apply to the groups that have already run
		}
		if l.probed.first > l.next || l.probed.end < l.next {
			l.probed = probeResults{first: l.next, end: l.next, counted: l.next}
		}
		target, certain := l.nextStoppingGroup(from)
		l.countHitsUpTo(min(target, l.next))
		l.flushOutputIfDue()
		interrupted := l.service.interrupted.Load()
		if target < l.next && overshot.IsZero() {
			overshot = time.Now()
		}
		hasRunAhead := l.next >= certain || time.Since(overshot) > runAheadTime
		switch {
		case target == 0 && l.next == 1: // to go back costs little, and the interpreter will run ahead for verdicts
			clear(l.verdicts)
			return l.goBack(from, target)
		case target < l.next && (hasRunAhead || interrupted):
			return l.goBack(from, target)
		case target == l.next, interrupted:
			return nil
		case target < l.next:
			target = certain // run ahead before going back
		}
		if err := l.runNextBatch(target, l.expectsStop && l.next == from); errors.Is(err, errStuck) {
			target, _ = l.nextStoppingGroup(from)
			return l.recoverFromStuck(target)
		} else if err != nil {
			return err
		}
	}
}

// goBack returns to the group target, which has run but should have stopped. If the order of atomic operations matters
// and the batches ran on several threads, a second run might stop elsewhere. Then it goes back to the group from, and
// searches again on one thread.
func (l *launch) goBack(from, target uint64) error {
	if l.serial || !l.replay.OrderMatters() {
		_, err := l.seekGroup(target, nil)
		return err
	}
	l.serial = true
	l.probed = probeResults{}
	clear(l.verdicts)
	if _, err := l.seekGroup(from, nil); err != nil {
		return err
	}
	return l.skipToStoppingGroup()
}

// runNextBatch runs one batch that ends before the group target at the latest, and records what the probe and the
// checks saw in it.
//
// If a stop is expected, the next group is probed by itself and for a limited time. It may have an endless loop that
// the user is looking into, and only the interpreter can stop in that.
func (l *launch) runNextBatch(target uint64, expectsStop bool) error {
	var probe *replay.Probe
	if l.next < l.probed.end {
		target = min(target, l.probed.end)
	} else {
		probe = l.probe()
	}
	rule := giveUpOnRequest
	if expectsStop && probe != nil {
		rule = giveUpOnEither
		target = l.next + 1
	}
	unit := l.replay.Granularity()
	l.batchSize = max(l.batchSize, unit*firstBatchSize*uint64(max(l.service.env.Options.Threads, 1)))
	started := time.Now()
	probed, err := l.runBatch(min(target, l.next/unit*unit+l.batchSize), probe, rule)
	if time.Since(started) < batchTime && l.batchSize < l.total {
		l.batchSize *= 8
	}
	l.probed.add(probed, l.next)
	l.updateVerdicts()
	return err
}

// recoverFromStuck restarts the launch after a batch was given up, typically because of an endless loop. It runs up to
// the group that held up the batch, or to the group target if that is earlier. That group ignores interrupts up to
// stuckClock, so that the user finds it in the loop and not at its first statement.
func (l *launch) recoverFromStuck(target uint64) error {
	stuck := l.next
	if item, found := l.replay.Stuck(); found {
		stuck = item.Group
	}
	l.countHitsUpTo(min(stuck, target))
	l.probed = probeResults{}
	l.interruptibleFrom = stuckClock
	l.restart()
	_, err := l.seekGroup(min(stuck, target), nil)
	return err
}
