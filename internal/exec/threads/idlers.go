package threads

import (
	"sync"
	"sync/atomic"
	"time"
)

// A thread is idle if the last turn of each of its groups has changed nothing, and it can start no other group.
// It then spins for a moment, as a wait for a group on another thread is usually short. After that it sleeps.
//
// Idle threads also find a deadlock, and need no time limit for it. An epoch ends whenever a thread comes to sleep that
// has made progress since it last did so. A thread confirms an epoch if it is still idle after turns that all began
// within that epoch. Once every thread has confirmed the same epoch, each group has read the memory as it now is, and
// has changed nothing. None of them can be the first to do so.

const (
	spinTime = 50 * time.Microsecond
	// spinTimeForHost applies if only the host program can end the wait, as that wakes no thread.
	spinTimeForHost = 10 * time.Millisecond
	// sleepTime bounds a sleep, as other threads tell of their progress only between turns.
	sleepTime = time.Millisecond
)

// idlers is what the threads of a launch share in order to wait.
type idlers struct {
	sleeping atomic.Int32
	wake     chan struct{}

	mutex     sync.Mutex // guards the rest
	threads   int        // that have not ended
	epoch     uint64
	confirmed int // by how many threads
}

// An idler is one thread's part of that.
type idler struct {
	since  time.Time     // when it became idle; zero if it is not
	waited time.Duration // in all

	progressed      bool   // since it last came to sleep
	seen, confirmed uint64 // the epoch at that time, and the last one that it has confirmed
}

func (s *idlers) init(threads int) {
	s.threads = threads
	s.epoch = 1
	s.wake = make(chan struct{}, threads)
}

// noteProgress is called when a thread may have changed what others wait for.
func (s *idlers) noteProgress(t *idler) {
	t.progressed = true
	t.endWait()
	s.wakeAll()
}

func (t *idler) endWait() {
	if !t.since.IsZero() {
		t.waited += time.Since(t.since)
		t.since = time.Time{}
	}
}

func (s *idlers) wakeAll() {
	for range s.sleeping.Load() {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// leave is called when a thread ends.
func (s *idlers) leave() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.threads--
	s.endEpoch()
	s.wakeAll()
}

func (s *idlers) endEpoch() {
	s.epoch++
	s.confirmed = 0
}

// wait is called by an idle thread between the turns of its groups. It reports whether the launch is in a deadlock.
func (s *idlers) wait(t *idler, hostMayWrite func() bool) (deadlock bool) {
	if t.since.IsZero() {
		t.since = time.Now()
	}
	idleFor := time.Since(t.since)
	if idleFor < spinTime {
		return false
	}
	allIdle := s.confirm(t)
	if allIdle && !hostMayWrite() {
		return true
	}
	if t.confirmed == t.seen && (!allIdle || idleFor >= spinTimeForHost) {
		s.sleep(t)
	}
	return false
}

// confirm ends or confirms the epoch, and reports whether all threads have confirmed it.
func (s *idlers) confirm(t *idler) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case t.progressed:
		t.progressed = false
		s.endEpoch()
	case t.seen == s.epoch && t.confirmed != s.epoch:
		t.confirmed = s.epoch
		s.confirmed++
	}
	t.seen = s.epoch
	return s.confirmed == s.threads
}

func (s *idlers) sleep(t *idler) {
	s.sleeping.Add(1)
	defer s.sleeping.Add(-1)
	select {
	case <-s.wake:
		t.endWait() // so it spins again
	case <-time.After(sleepTime):
	}
}
