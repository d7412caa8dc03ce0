package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"clinic/internal/core/fault"
)

// Stop asks runners to give up. They look at it between groups and on the back edges of loops.
// It also shows whoever may ask how the launch is doing.
type Stop struct {
	requested atomic.Uint32 // first, as generated code reads it
	started   atomic.Pointer[time.Time]
	// Finished counts the groups that have.
	Finished atomic.Uint64
}

// SetRunning notes since when groups have been running, or with nil that they wait for the compiler.
func (s *Stop) SetRunning(since *time.Time) { s.started.Store(since) }

// Running returns how long groups have been running, which is what a time limit should go by.
func (s *Stop) Running() time.Duration {
	if since := s.started.Load(); since != nil {
		return time.Since(*since)
	}
	return 0
}

// Request asks for the stop. Any goroutine may call it.
func (s *Stop) Request() { s.requested.Store(1) }

// Requested reports whether Request was called. A nil Stop never was.
func (s *Stop) Requested() bool { return s != nil && s.requested.Load() != 0 }

// RequestWhen asks for the stop once a test passes, which it makes now and then on other goroutines.
// No test is in progress or to come when end returns. A test that panics stops the launch, and end panics in its place.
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
		if failure = fault.Catch(func() error { wanted = due(); return nil }); wanted {
			s.Request()
		} else {
			timer.Reset(period)
		}
	})
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		ended = true
		if timer.Stop(); failure != nil {
			panic(failure)
		}
	}
}
