package kernel

import (
	"sync"
	"time"

	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
)

// worthAThread is the least work that repays waking another thread, and worthAChunk the least that
// repays taking a range of groups.
const (
	worthAThread = 40 * time.Microsecond
	worthAChunk  = 5 * time.Microsecond
)

// progressSteps is the fewest ranges of a long launch, whose progress shows only as they end.
const progressSteps = 50

// A job deals out some groups of a launch in order, in ranges that shrink towards the end.
//
// The launching goroutine works too, and then waits only for the helpers that have taken a range.
// One that wakes later finds nothing left, and never touches the run, which may be in new use.
type job struct {
	run *run
	assignment
	started time.Time
	workers sync.WaitGroup

	mutex sync.Mutex
	// The groups from next up to end are still to be dealt. The end moves up when patience runs out.
	next, end   uint64
	unit        uint64 // every range but the last is a multiple of it
	longest     uint64
	shares      uint64 // a range is this fraction of what is left
	finished    uint64 // groups that surely did
	abandoned   bool
	err         error
	workingTime time.Duration
}

// share runs the groups on as many threads as pay.
func (j *job) share(threads int) {
	groups := j.end - j.next
	j.started, j.unit = time.Now(), j.granularity
	j.run.Stop.SetRunning(&j.started)
	defer j.run.Stop.SetRunning(nil)
	helpers := min(uint64(max(threads, 1)), (groups+j.unit-1)/j.unit) - 1
	if last := time.Duration(j.duration.Load()); last > 0 {
		helpers = min(helpers, uint64(last/worthAThread))
		j.unit *= uint64(float64(groups/j.unit)*float64(worthAChunk)/float64(last)) + 1
	}
	if j.shares = 1 + 3*helpers; j.patience > 0 {
		j.shares = groups + 1
	}
	j.longest = max(groups/progressSteps/j.unit, 1) * j.unit
	first, end := j.take(true)
	for range helpers {
		go func() {
			if first, end := j.take(true); first < end {
				j.work(first, end)
			}
		}()
	}
	j.work(first, end)
	j.workers.Wait()
	j.duration.Store(int64(j.workingTime))
	if j.raceless != nil && j.finished == j.run.Grid.GroupCount() && !j.run.log.Has(finding.DataRace) {
		j.raceless(j.workingTime)
	}
}

// take returns the next range, which is empty at the end. The launch waits for whoever joins and gets one.
func (j *job) take(join bool) (first, end uint64) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.abandoned || j.next == j.end {
		return 0, 0
	}
	first = j.next
	j.next = min(j.end, first+min(((j.end-first)/j.shares/j.unit+1)*j.unit, j.longest))
	if j.patience > 0 && time.Since(j.started) > j.patience {
		j.end = j.next
	}
	if join {
		j.workers.Add(1)
	}
	return first, j.next
}

func (j *job) work(first, end uint64) {
	defer j.workers.Done()
	started := time.Now()
	finished, err := j.runRanges(first, end)
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.workingTime += time.Since(started)
	// Whether all is dealt, or it was stopped or failed, nobody should start anything more.
	j.abandoned, j.finished = true, j.finished+finished
	if err != nil {
		j.err = err
	}
}

func (j *job) runRanges(first, end uint64) (finished uint64, err error) {
	defer fault.Recover(&err)
	host := &listener{run: j.run}
	host.Info = &j.run.info
	runner, err := j.Start(&j.run.Launch, host)
	if err != nil {
		return 0, err
	}
	for ; first < end && runner.Run(first, end); first, end = j.take(false) {
		finished += end - first
		j.run.Stop.Finished.Add(end - first)
	}
	runner.Close()
	host.finish()
	return finished, nil
}
