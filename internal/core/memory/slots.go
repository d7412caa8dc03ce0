package memory

import (
	"math/bits"
	"sync"

	"golang.org/x/sys/unix"
)

// slots deals out small blocks that lie outside Go's heap, as a host that overruns one must harm no
// more than another. So they hold none of the bookkeeping, and come from chunks between guard pages.
// Memory never goes back to the system, but serves later blocks of its size.
var slots struct {
	sync.Mutex
	unused []byte              // of the newest chunk
	free   map[uint64][][]byte // by size
}

const chunkSize = 4 << 20

// slotSize leaves a margin, in which a slight overrun harms nothing, and rounds up by at most a quarter.
func slotSize(size uint64) uint64 {
	size += Alignment
	step := max(uint64(1)<<bits.Len64(size)/8, Alignment)
	return (size + step - 1) / step * step
}

// takeSlot returns size bytes of zeros. Their capacity is the whole slot.
func takeSlot(size uint64) ([]byte, error) {
	slots.Lock()
	defer slots.Unlock()
	whole := slotSize(size)
	if free := slots.free[whole]; len(free) > 0 {
		slot := free[len(free)-1][:size]
		slots.free[whole] = free[:len(free)-1]
		clear(slot)
		return slot, nil
	}
	if uint64(len(slots.unused)) < whole {
		chunk, err := mapChunk()
		if err != nil {
			return nil, err
		}
		slots.unused = chunk[Alignment:] // a margin before the first slot too
	}
	slot := slots.unused[:size:whole]
	slots.unused = slots.unused[whole:]
	return slot, nil
}

func returnSlot(slot []byte) {
	slots.Lock()
	defer slots.Unlock()
	if slots.free == nil {
		slots.free = map[uint64][][]byte{}
	}
	whole := uint64(cap(slot))
	slots.free[whole] = append(slots.free[whole], slot)
}

func mapChunk() ([]byte, error) {
	guard := unix.Getpagesize()
	pages, err := unix.Mmap(-1, 0, guard+chunkSize+guard, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, err
	}
	chunk := pages[guard:][:chunkSize]
	if err := unix.Mprotect(chunk, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		_ = unix.Munmap(pages) // fails only for a range that Mmap did not return
		return nil, err
	}
	return chunk, nil
}
