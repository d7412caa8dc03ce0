package kernel

import (
	"sync"
	"time"

	"clinic/internal/check"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
)

const (
	// interimAge is how long a launch runs before Launch.Interim is told of its findings.
	interimAge = time.Second
	// interimDelay gathers the findings that come close together, so that a cause can hide its consequences.
	interimDelay = 200 * time.Millisecond
)

// An interim passes on the findings of a launch that goes on for long, and perhaps for ever.
// It has no timer, and costs nothing, until the launch has found something.
type interim struct {
	info    *check.LaunchInfo
	report  func([]finding.Finding) // Launch.Interim, while Kernel.Run is running
	started time.Time

	mutex   sync.Mutex
	logs    []*check.Log // of the threads that have found something
	timer   *time.Timer  // nil unless findings wait to be passed on
	pending sync.WaitGroup
	failure error // of a timer's function
}

func (i *interim) begin(report func([]finding.Finding)) {
	i.report = report
	i.started = time.Now()
}

// noteFinding is called by a thread whose log has a finding at a new site.
func (i *interim) noteFinding(log *check.Log, first bool) {
	if i.report == nil {
		return
	}
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if first {
		i.logs = append(i.logs, log)
	}
	if i.timer == nil {
		i.pending.Add(1)
		i.timer = time.AfterFunc(max(interimAge-time.Since(i.started), interimDelay), i.passOnFindings)
	}
}

func (i *interim) passOnFindings() {
	defer i.pending.Done()
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.timer = nil
	err := fault.Catch(func() error {
		i.report(check.FindingsSoFar(i.info, i.logs))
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
	i.report = nil
	i.logs = nil
	i.timer = nil
	i.failure = nil
	return err
}
