package memory

import (
	"math/bits"
	"os"
	"sync"

	"clinic/internal/sys/pages"
)

// slots is an allocator for small blocks whose addresses the host gets. A host that overruns such a block must not
// damage Go's heap, and at worst damages another block. So the blocks come from chunks of their own between guard
// pages, and the allocator keeps none of its records there.
// Memory never goes back to the system. A freed slot serves a later block of the same size.
var slots struct {
	sync.Mutex
	unused []byte              // the rest of the newest chunk
	free   map[uint64][][]byte // by size
	paged  int                 // how many have been made of whole pages
}

const (
	chunkSize = 4 << 20
	// maxPagedSlots is how many slots get pages of their own, which can be protected, before they are packed.
	maxPagedSlots = 1024
)

// slotSize returns the size of the slot for a block. It adds a margin, in which a slight overrun harms nothing,
// and then rounds up by at most a quarter, so that there are few different sizes.
func slotSize(size uint64) uint64 {
	size += Alignment
	step := max(uint64(1)<<bits.Len64(size)/8, Alignment)
	return (size + step - 1) / step * step
}

// wholePages rounds a size up to a multiple of that of a page.
func wholePages(size uint64) uint64 { return (size + pages.Size() - 1) / pages.Size() * pages.Size() }

// takeSlot returns size bytes of zeros. Their capacity is the whole slot.
func takeSlot(size uint64) ([]byte, error) {
	slots.Lock()
	defer slots.Unlock()
	whole := slotSize(size)
	paged := slots.paged < maxPagedSlots
	if paged {
		whole = wholePages(size + Alignment)
	}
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
		slots.unused = chunk[pages.Size():] // a margin before the first slot too
	}
	if paged {
		slots.paged++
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
	guard := os.Getpagesize()
	space, err := pages.Reserve(guard + chunkSize + guard)
	if err != nil {
		return nil, err
	}
	chunk := space[guard:][:chunkSize]
	if err := pages.Protect(chunk, pages.ReadWrite); err != nil {
		pages.Unmap(space)
		return nil, err
	}
	return chunk, nil
}
