// Package memory holds device memory and what the checks know about it.
//
// An Allocation is the bytes of a buffer or an image, with a record of which of them have been written. A View is the
// part of an allocation that a kernel gets as an argument. While kernels run on a real device, an allocation also has
// a Replica there, from which bytes are fetched when the host needs them.
package memory

import (
	"fmt"
	"unsafe"

	"clinic/internal/core/fault"
	"clinic/internal/sys/pages"
)

// Alignment is the alignment of every allocation: that of long16, OpenCL C's largest type.
const Alignment = 128

// mapThreshold is the size from which an allocation gets pages of its own,
// which cost nothing until touched and go back to the system soon after they are freed.
const mapThreshold = 64 << 10

// An Allocation is a block of bytes at an address that never changes.
type Allocation struct {
	bytes   []byte
	free    func([]byte) // nil if the bytes belong to Go's garbage collector or to the host
	address uint64       // the address that kernels see, or 0 if they see the real one
	replica Replica
	dense   Range // the part that has last been given huge pages; see ExpectDense
	written
}

// Allocate returns size bytes of zeros that nobody has written yet.
func Allocate(size uint64) (*Allocation, error) { return allocate(size, pages.Map, true) }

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

// Reserve is Allocate for the checks' own memory, which may be larger than the machine's if little of it is touched.
// Dense says that most of it will be touched. Reserve panics if even the address space has run out.
func Reserve(size uint64, dense bool) *Allocation {
	a, err := allocate(size, pages.MapSparse, dense)
	if err != nil {
		panic(fault.LimitError("the checks need more memory than the process may have: " + err.Error()))
	}
	if dense {
		a.ExpectDense(Range{End: size})
	}
	return a
}

// allocate takes used memory, which it must clear and thus touch all over, only if mayClear says so.
func allocate(size uint64, mapPages func(size int) ([]byte, error), mayClear bool) (*Allocation, error) {
	if size < mapThreshold {
		// The address stays valid, because Go's garbage collector never moves what is on the heap.
		padded := make([]byte, size+Alignment)
		skip := -uintptr(unsafe.Pointer(&padded[0])) % Alignment
		return &Allocation{bytes: padded[skip:][:size]}, nil
	}
	if bytes := takeSpare(size, mayClear); bytes != nil {
		return &Allocation{bytes: bytes, free: keepUsed}, nil
	}
	// With a margin, a pointer past the end is never also one to the start of a neighbour.
	bytes, err := mapPages(int(size + Alignment))
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	if size >= hugePage {
		pages.AvoidHuge(bytes) // some systems use them unasked
	}
	return &Allocation{bytes: bytes[:size], free: keepUsed}, nil
}

const hugePage = 2 << 20

// ExpectDense says that most of a part is about to be touched, so that it should get huge pages. Without that, a few
// accesses that lie far apart cost only a small page each, both of the contents and of the record of what is written.
func (a *Allocation) ExpectDense(part Range) {
	if part.Size() < hugePage || a.free == nil || a.dense.Contains(part) {
		return
	}
	a.dense = part
	pages.PreferHuge(a.bytes[part.Start:part.End])
	if a.shadow != nil {
		a.shadow.ExpectDense(part)
	}
}

// Adopt wraps memory that the host owns. It counts as written.
func Adopt(bytes []byte) *Allocation {
	return &Allocation{bytes: bytes, written: written{prefix: uint64(len(bytes))}}
}

// Placeholder returns an allocation that has an address but no bytes, for a kernel that will not access it.
func Placeholder(address uint64) *Allocation { return &Allocation{address: address} }

// IsPlaceholder reports whether the allocation comes from Placeholder.
func (a *Allocation) IsPlaceholder() bool { return a.bytes == nil && a.address != 0 }

// Bytes returns the contents, which the caller may read and change. It first fetches what is newer in a replica.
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

// OwnPages returns the addresses of the pages that hold nothing but the allocation and its margin.
func (a *Allocation) OwnPages() Range {
	size := uint64(cap(a.bytes))
	if a.free != nil && a.Size() >= mapThreshold {
		size = wholePages(size)
	}
	return Range{a.Address(), a.Address() + size}.Inner(pages.Size())
}

// PoseAt makes kernels see the allocation at another address. A replayed launch uses the address that the contents had
// when they were captured, so that pointers to them stay valid.
func (a *Allocation) PoseAt(address uint64) { a.address = address }

// Address returns the address of the first byte.
func (a *Allocation) Address() uint64 {
	if a.address != 0 {
		return a.address
	}
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(a.bytes))))
}

// FreeCleared is Free for an allocation from Reserve that the caller has set to zeros again. Its pages can then serve
// another at no cost.
func (a *Allocation) FreeCleared() {
	if a.free != nil {
		a.free = keepCleared
	}
	a.Free()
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
