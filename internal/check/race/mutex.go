package race

import "sync"

// A briefMutex tries again at once when it is taken. It is for locks that are held
// for less time than one round of sync.Mutex's own spinning takes.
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
