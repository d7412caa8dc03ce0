// Package threads deals the work-groups of a launch to threads.
//
// Groups are dealt in order, in ranges that shrink towards the end, so that the threads finish at about the same time.
// This is known as guided self-scheduling. If the same work has run before, its time decides how many threads are worth
// waking: a launch of a few microseconds stays on the calling goroutine.
//
// The groups of a kernel that may wait for other work-items take turns instead (turns.go), which also finds
// a deadlock (idlers.go).
package threads

import (
	"sync"
	"time"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/fault"
)

const (
	// worthAThread is the least work that repays waking another thread.
	worthAThread = 40 * time.Microsecond
	// worthARange is the least work that repays taking a range of groups.
	worthARange = 5 * time.Microsecond
	// progressSteps is the fewest ranges of a long launch, whose progress shows only as they end.
	progressSteps = 50
)

// A Host is the engine.Host of one thread.
type Host interface {
	engine.Host
	// Commit is called when the thread has run its last group, unless it has failed.
	Commit()
}

// Work is some groups of a launch, and the code that runs them.
type Work struct {
	Launch  *engine.Launch
	Program engine.Program
	NewHost func() Host

	// The groups are those from First up to End. There is at least one.
	First, End uint64
	// Granularity divides the length of every range but the last.
	Granularity uint64
	// MaxThreads includes the calling one.
	MaxThreads int
	// Expected is the Outcome.Time of the same work in an earlier launch, or 0 if that is not known.
	Expected time.Duration
	// TimeSlice, unless it is 0, is how long to go on dealing. The groups that are left then do not run.
	TimeSlice time.Duration
	// Waiting is nil unless the kernel has an ir.Yield. Granularity and TimeSlice do not apply then.
	Waiting *Waiting
}

// An Outcome says what became of some work.
type Outcome struct {
	// Finished counts the groups that surely ran to their end.
	Finished uint64
	// Stopped says that the launch's Stop or a deadlock cut the work short. The end of a time slice does not count.
	Stopped bool
	// Deadlock has the wavefronts that would have waited for ever, in order.
	Deadlock []engine.Pause
	// Time is the sum of the time that the threads worked.
	Time time.Duration
}

// A dealer hands out the ranges of one Work.
//
// The calling goroutine works too, and then waits only for the helpers that have taken a range. A helper that wakes
// later finds nothing left. It never touches the launch, whose memory may be in new use by then.
type dealer struct {
	work    Work
	started time.Time
	workers sync.WaitGroup

	unit    uint64 // every range but the last is a multiple of it
	longest uint64 // the most groups in a range
	shares  uint64 // a range is what is left, divided by this

	mutex sync.Mutex
	// The groups from next up to end are still to be dealt. The end is brought forward when the time slice is over.
	next, end uint64
	closed    bool // no more ranges are dealt
	outcome   Outcome
	err       error
}

// Run runs the groups on as many threads as pay. An error is a failure of clinic's own.
func Run(work Work) (Outcome, error) {
	d := &dealer{work: work, started: time.Now(), next: work.First, end: work.End}
	work.Launch.Stop.SetRunning(&d.started)
	defer work.Launch.Stop.SetRunning(nil)
	if work.Waiting != nil {
		return runInTurns(work)
	}
	helpers := d.chooseSizes()
	first, end := d.take(true)
	for range helpers {
		go func() {
			if first, end := d.take(true); first < end {
				d.runThread(first, end)
			}
		}()
	}
	d.runThread(first, end)
	d.workers.Wait()
	outcome := d.outcome
	outcome.Stopped = work.First+outcome.Finished < d.end
	return outcome, d.err
}

// chooseSizes decides how long the ranges are, and returns how many more threads to wake.
func (d *dealer) chooseSizes() (helpers uint64) {
	groups := d.end - d.next
	d.unit = d.work.Granularity
	helpers = min(uint64(max(d.work.MaxThreads, 1)), (groups+d.unit-1)/d.unit) - 1
	if expected := d.work.Expected; expected > 0 {
		helpers = min(helpers, uint64(expected/worthAThread))
		d.unit *= uint64(float64(groups/d.unit)*float64(worthARange)/float64(expected)) + 1
	}
	d.shares = 1 + 3*helpers
	if d.work.TimeSlice > 0 { // one unit at a time, so that the clock is read often
		d.shares = groups + 1
	}
	d.longest = max(groups/progressSteps/d.unit, 1) * d.unit
	return helpers
}

// take returns the next range, which is empty if none is left. A thread that asks for its first range sets joining.
// If it gets one, Run waits for that thread.
func (d *dealer) take(joining bool) (first, end uint64) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.closed || d.next == d.end {
		return 0, 0
	}
	first = d.next
	units := (d.end-first)/d.shares/d.unit + 1
	d.next = min(d.end, first+min(units*d.unit, d.longest))
	if d.work.TimeSlice > 0 && time.Since(d.started) > d.work.TimeSlice {
		d.end = d.next
	}
	if joining {
		d.workers.Add(1)
	}
	return first, d.next
}

// runThread does one thread's share, of which the first range is given.
func (d *dealer) runThread(first, end uint64) {
	defer d.workers.Done()
	started := time.Now()
	finished, err := d.runRanges(first, end)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.outcome.Time += time.Since(started)
	d.outcome.Finished += finished
	// Either all is dealt, or the launch was stopped or has failed. In each case nobody should start anything more.
	d.closed = true
	if err != nil {
		d.err = err
	}
}

func (d *dealer) runRanges(first, end uint64) (finished uint64, err error) {
	defer fault.Recover(&err)
	host := d.work.NewHost()
	runner, err := d.work.Program.Start(d.work.Launch, host)
	if err != nil {
		return 0, err
	}
	for first < end && runner.Run(first, end) {
		finished += end - first
		d.work.Launch.Stop.Finished.Add(end - first)
		first, end = d.take(false)
	}
	runner.Close()
	host.Commit()
	return finished, nil
}
