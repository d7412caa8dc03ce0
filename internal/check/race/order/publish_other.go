//go:build !amd64

package order

import "sync/atomic"

// publish stores a word so that a thread which loads it also sees all that this one has stored before.
func publish(word *atomic.Uint32, value uint32) { word.Store(value) }
