package order

import (
	"sync/atomic"
	"unsafe"
)

// publish stores a word so that a thread which loads it also sees all that this one has stored before. On x86 every store
// does that. Go's atomic store would also wait for the earlier ones to reach the cache, which takes far longer.
func publish(word *atomic.Uint32, value uint32) { *(*uint32)(unsafe.Pointer(word)) = value }
