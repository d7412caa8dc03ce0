package check

import "sync"

// A briefMutex is held for less time than one round of sync.Mutex's own spinning takes.
type briefMutex struct{ sync.Mutex }

func (m *briefMutex) Lock() {
	const attempts = 2000
	for range attempts {
		if m.TryLock() {
			return
		}
	}
	m.Mutex.Lock()
}
