// Package memory holds device memory and what the checks know about it.
package memory

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"clinic/internal/core/fault"
)

// Alignment is the alignment of every allocation: that of long16, OpenCL C's largest type.
const Alignment = 128

// mapThreshold is the size from which an allocation gets pages of its own,
// which cost nothing until touched and go back to the system when freed.
const mapThreshold = 64 << 10

// An Allocation is a block of bytes at an address that never changes.
type Allocation struct {
	bytes   []byte
	free    func([]byte) // nil if the bytes are the collector's or the host's
	posing  uint64       // the address that kernels see, if it is not the real one
	replica Replica
	written
}

// Allocate returns size bytes of zeros that nobody has written yet.
func Allocate(size uint64) (*Allocation, error) { return allocate(size, 0, true) }

// AllocateExposed is Allocate for memory whose address the host may get, and then overrun or use too late.
// It is never in Go's heap, and so must be freed.
func AllocateExposed(size uint64) (*Allocation, error) {
	if size >= mapThreshold {
		return Allocate(size)
	}
	slot, err := takeSlot(size)
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	return &Allocation{bytes: slot, free: returnSlot}, nil
}

// Reserve is Allocate for memory of which perhaps little is touched, and which may be larger than the
// machine's. Dense says that most of it will be. It panics if even the addresses have run out.
func Reserve(size uint64, dense bool) *Allocation {
	a, err := allocate(size, unix.MAP_NORESERVE, dense)
	if err != nil {
		panic(fault.LimitError("the checks need more memory than the process may have: " + err.Error()))
	}
	return a
}

func allocate(size uint64, flags int, dense bool) (*Allocation, error) {
	if size < mapThreshold {
		// Go's collector never moves the heap.
		padded := make([]byte, size+Alignment)
		skip := -uintptr(unsafe.Pointer(&padded[0])) % Alignment
		return &Allocation{bytes: padded[skip:][:size]}, nil
	}
	// With a margin, a pointer past the end is never also one to the start of a neighbour.
	bytes, err := unix.Mmap(-1, 0, int(size+Alignment), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|flags)
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	if dense {
		_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE) // only a hint
	}
	return &Allocation{bytes: bytes[:size], free: unmap}, nil
}

func unmap(bytes []byte) {
	_ = unix.Munmap(bytes[:cap(bytes)]) // fails only for a range that Mmap did not return
}

// Adopt wraps memory that the host owns. It counts as written.
func Adopt(bytes []byte) *Allocation {
	return &Allocation{bytes: bytes, written: written{prefix: uint64(len(bytes))}}
}

// Bytes returns the contents, for any use.
func (a *Allocation) Bytes() []byte {
	if a.replica != nil {
		a.replica.Yield(Range{End: a.Size()}, Changing)
	}
	return a.bytes
}

// Margin returns some of the unused bytes after the contents. The host's memory has none.
func (a *Allocation) Margin() []byte {
	after := a.bytes[len(a.bytes):cap(a.bytes)]
	return after[:min(len(after), Alignment)]
}

// PoseAt makes kernels see the allocation at the address that its contents once had, so that pointers to it stay valid.
func (a *Allocation) PoseAt(address uint64) { a.posing = address }

// Address returns the address of the first byte.
func (a *Allocation) Address() uint64 {
	if a.posing != 0 {
		return a.posing
	}
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(a.bytes))))
}

// Free gives the memory back. The allocation is empty afterwards.
func (a *Allocation) Free() {
	a.dropReplica()
	if a.shadow != nil {
		a.shadow.Free()
	}
	if a.free != nil {
		a.free(a.bytes)
	}
	*a = Allocation{}
}
