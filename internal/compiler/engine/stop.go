package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/core/fault"
)

// A Stop asks the runners of a launch to give up. They test it between groups and on the back edges of loops. It also
// holds the launch's progress, by which a time limit can decide whether to stop it.
type Stop struct {
	requested atomic.Uint32 // this must be the first field, as generated code reads it
	started   atomic.Pointer[time.Time]
	// Finished counts the groups that have run to their end.
	Finished atomic.Uint64
}

// SetRunning records the time since which groups have been running. Nil says that they are waiting for the compiler.
func (s *Stop) SetRunning(since *time.Time) { s.started.Store(since) }

// Running returns how long groups have been running. A time limit should use this, as it leaves out compilation.
func (s *Stop) Running() time.Duration {
	if since := s.started.Load(); since != nil {
		return time.Since(*since)
	}
	return 0
}

// These are the bits of Stop.requested.
const (
	forGood = 1 << iota
	interrupted
)

// Request asks the runners to stop. Any goroutine may call it.
func (s *Stop) Request() { s.requested.Or(forGood) }

// InterruptAfter asks the runners to stop after some time, but only until end is called. That reports whether the
// time had come and nobody has called Request.
func (s *Stop) InterruptAfter(patience time.Duration) (end func() (onlyInterrupted bool)) {
	fired := make(chan struct{})
	timer := time.AfterFunc(patience, func() {
		s.requested.Or(interrupted)
		close(fired)
	})
	return func() bool {
		if timer.Stop() {
			return false
		}
		<-fired
		return s.requested.And(forGood) == interrupted
	}
}

// Requested reports whether the runners are to stop. It returns false for a nil Stop.
func (s *Stop) Requested() bool { return s != nil && s.requested.Load() != 0 }

// RequestWhen calls due every 10 ms on another goroutine, and requests the stop once it returns true. Once end has
// returned, due is not running and will not be called again. If due panics, the launch is stopped and end panics.
func (s *Stop) RequestWhen(due func() bool) (end func()) {
	const period = 10 * time.Millisecond
	var (
		mutex   sync.Mutex
		timer   *time.Timer
		ended   bool
		failure error
	)
	mutex.Lock()
	defer mutex.Unlock()
	timer = time.AfterFunc(period, func() {
		mutex.Lock()
		defer mutex.Unlock()
		if ended {
			return
		}
		wanted := true
		failure = fault.Catch(func() error {
			wanted = due()
			return nil
		})
		if wanted {
			s.Request()
		} else {
			timer.Reset(period)
		}
	})
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		ended = true
		timer.Stop()
		if failure != nil {
			panic(failure)
		}
	}
}
