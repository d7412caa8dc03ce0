package memory

import (
	"slices"
	"sync"
	"time"

	"clinic/internal/sys/pages"
)

// spares are the pages of allocations that were freed lately. Many programs make and release buffers of the same sizes
// all the time, and fresh pages cost several times as much as clearing used ones does.
var spares struct {
	sync.Mutex
	list   []spare // oldest first
	weight int     // of them all
	expiry *time.Timer
}

type spare struct {
	bytes   []byte
	cleared bool
}

const (
	// maxUsedSpare bounds the size of a spare that must be cleared, as its next owner may touch little of it.
	maxUsedSpare    = 4 << 20
	maxSparesWeight = 64 << 20
	sparesLife      = time.Second
)

// weight stands for the memory that a spare takes. A large one was touched only in parts, or is not kept.
func (s spare) weight() int { return min(len(s.bytes), 2*maxUsedSpare) }

func (s spare) unmap() { pages.Unmap(s.bytes[:cap(s.bytes)]) }

// takeSpare returns size bytes of zeros, or nil.
func takeSpare(size uint64, mayClear bool) []byte {
	s := removeSpare(func(s spare) bool { return uint64(len(s.bytes)) == size && (s.cleared || mayClear) })
	if !s.cleared {
		clear(s.bytes)
	}
	return s.bytes
}

// removeSpare returns the newest spare that suits, or the zero value.
func removeSpare(suits func(spare) bool) spare {
	spares.Lock()
	defer spares.Unlock()
	for i, s := range slices.Backward(spares.list) {
		if suits(s) {
			spares.list = slices.Delete(spares.list, i, i+1)
			spares.weight -= s.weight()
			return s
		}
	}
	return spare{}
}

func keepUsed(bytes []byte) {
	if s := (spare{bytes: bytes}); len(bytes) <= maxUsedSpare {
		keep(s)
	} else {
		s.unmap()
	}
}

func keepCleared(bytes []byte) { keep(spare{bytes, true}) }

func keep(s spare) {
	spares.Lock()
	defer spares.Unlock()
	spares.list = append(spares.list, s)
	spares.weight += s.weight()
	trimSpares(maxSparesWeight)
	if spares.expiry == nil {
		spares.expiry = time.AfterFunc(sparesLife, expireSpares)
	}
}

func expireSpares() {
	spares.Lock()
	defer spares.Unlock()
	trimSpares(0)
	spares.expiry = nil
}

// trimSpares gives the oldest spares back to the system. The caller holds their mutex.
func trimSpares(weight int) {
	for spares.weight > weight {
		oldest := spares.list[0]
		spares.list = spares.list[1:]
		spares.weight -= oldest.weight()
		oldest.unmap()
	}
}
