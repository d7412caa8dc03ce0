package order

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
)

// An ID names an element of an Arena. The ID 0 stands for none.
type ID uint32

const (
	// chunkLength is how many elements an arena gets from the system at once, and blockLength how many a thread
	// gets from the arena.
	chunkLength = 1 << 16
	blockLength = 1 << 8
	maxChunks   = 1 << 14
)

// An Arena holds elements that last until the end of a launch, and that hold no pointers. Its memory is outside Go's
// heap, so that a kernel's memory can refer to the elements, and so that the garbage collector need not look at them.
type Arena[T any] struct {
	chunks [maxChunks]*[chunkLength]T

	mutex sync.Mutex // guards the growth of chunks
	taken atomic.Uint32
}

// At returns an element. The caller must have learnt the ID by way of an atomic operation or a lock.
func (a *Arena[T]) At(id ID) *T { return &a.chunks[id/chunkLength%maxChunks][id%chunkLength] }

// Reset makes all elements free again.
func (a *Arena[T]) Reset() { a.taken.Store(0) }

// An Allocator hands out the elements of an arena to one thread.
type Allocator[T any] struct {
	arena *Arena[T]
	next  ID // a multiple of blockLength if the thread's block is used up
}

// NewAllocator returns an allocator that is valid until the arena is reset.
func (a *Arena[T]) NewAllocator() Allocator[T] { return Allocator[T]{arena: a} }

// New returns an element with any contents.
func (l *Allocator[T]) New() (ID, *T) {
	if l.next%blockLength == 0 {
		l.next = l.arena.takeBlock()
	}
	id := l.next
	l.next++
	return id, l.arena.At(id)
}

// takeBlock returns the first ID of a block. The block with the ID 0 is never used.
func (a *Arena[T]) takeBlock() ID {
	first := a.taken.Add(blockLength)
	if first >= maxChunks*chunkLength {
		panic(fault.LimitError("the launch synchronises more often than the race check can follow"))
	}
	chunk := &a.chunks[first/chunkLength]
	if atomic.LoadPointer((*unsafe.Pointer)(unsafe.Pointer(chunk))) == nil {
		a.grow(chunk, first >= chunkLength)
	}
	return ID(first)
}

func (a *Arena[T]) grow(chunk **[chunkLength]T, dense bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if *chunk == nil {
		room := memory.Reserve(uint64(unsafe.Sizeof(**chunk)), dense)
		runtime.AddCleanup(a, (*memory.Allocation).Free, room)
		atomic.StorePointer((*unsafe.Pointer)(unsafe.Pointer(chunk)), unsafe.Pointer(&room.Bytes()[0]))
	}
}
