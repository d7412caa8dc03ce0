package order

import (
	"runtime"
	"sync/atomic"
)

// A Lock guards the records of one place in a kernel's memory. It lives in a shadow, so it is a plain word that starts
// as zero. It is held only for a moment, so those who want it spin.
type Lock struct{ held atomic.Uint32 }

// spinsBeforeYielding bounds the time that is wasted while the holder's thread has no processor.
const spinsBeforeYielding = 200

// Lock waits until the lock is free, and takes it.
func (l *Lock) Lock() {
	for !l.held.CompareAndSwap(0, 1) {
		for spins := 0; l.held.Load() != 0; spins++ {
			if spins > spinsBeforeYielding {
				runtime.Gosched()
			}
		}
	}
}

// Unlock frees the lock.
func (l *Lock) Unlock() { publish(&l.held, 0) }
