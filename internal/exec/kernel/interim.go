package kernel

import (
	"sync"
	"time"

	"clinic/internal/check"
	"clinic/internal/core/fault"
)

const (
	// interimAge is how long a launch runs before Launch.Interim hears of its findings.
	interimAge = time.Second
	// interimDelay gathers the findings that come close together, so that a cause can hide its consequences.
	interimDelay = 200 * time.Millisecond
)

// An interim passes on the findings of a launch that goes on for long, and perhaps for ever.
// It has no timer, and costs nothing, until the launch has found something.
type interim struct {
	mutex   sync.Mutex
	started time.Time
	logs    []*check.Log // of the threads that have found something
	timer   *time.Timer  // nil unless findings wait to be passed on
	pending sync.WaitGroup
	failure error // of a timer's function
}

// noteFinding is called by a thread whose log has a finding at a new site.
func (r *run) noteFinding(log *check.Log, first bool) {
	i := &r.interim
	if r.table.launch.Interim == nil {
		return
	}
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if first {
		i.logs = append(i.logs, log)
	}
	if i.timer == nil {
		i.pending.Add(1)
		i.timer = time.AfterFunc(max(interimAge-time.Since(i.started), interimDelay), r.passOnFindings)
	}
}

func (r *run) passOnFindings() {
	i := &r.interim
	defer i.pending.Done()
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.timer = nil
	err := fault.Catch(func() error {
		r.table.launch.Interim(check.FindingsSoFar(&r.info, i.logs))
		return nil
	})
	if err != nil {
		i.failure = err
	}
}

// end is called when the launch's threads have ended. Afterwards Launch.Interim is not called again.
func (i *interim) end() error {
	i.mutex.Lock()
	if i.timer != nil && i.timer.Stop() {
		i.pending.Done()
	}
	i.mutex.Unlock()
	i.pending.Wait()
	err := i.failure
	i.logs = nil
	i.timer = nil
	i.failure = nil
	return err
}
