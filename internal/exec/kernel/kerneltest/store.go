package kerneltest

import (
	"bytes"
	"os"
	"unsafe"

	"clinic/internal/core/memory"
	"clinic/internal/sys/pages"
)

// A store is the memory that a buffer shares with its sub-buffers.
//
// A written one stays in place, so that stored pointers are the same on both engines. One of its ends
// touches a page that cannot be accessed, which shows an engine that reads more than the kernel does.
// Beyond the other end are guard bytes, which show a stray write.
type store struct {
	size       uint64
	initial    []byte        // nil if nobody writes it
	written    *memory.Range // the part of initial that is written, or nil for all
	allocation *memory.Allocation

	mapping, data, guard []byte
}

const guardByte = 0xa5

// place gives a written store its memory, and returns the address.
func (s *store) place(guardAfter bool) (address uint64, err error) {
	page, size := os.Getpagesize(), int(s.size)
	open := (size/page + 2) * page
	if s.mapping, err = pages.Reserve(open + 2*page); err != nil {
		return 0, err
	}
	room := s.mapping[page:][:open]
	if guardAfter {
		s.data = room[:size]
		s.guard = room[size:]
	} else {
		s.guard = room[:open-size]
		s.data = room[open-size:]
	}
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(s.data)))), pages.Protect(room, pages.ReadWrite)
}

func (s *store) reset() (err error) {
	if s.initial == nil {
		s.allocation, err = memory.Allocate(s.size)
		return err
	}
	copy(s.data, s.initial)
	copy(s.guard, bytes.Repeat([]byte{guardByte}, len(s.guard)))
	whole := memory.Adopt(s.data[:s.size:s.size])
	s.allocation = whole
	if s.written != nil {
		if s.allocation, err = memory.Allocate(s.size); err == nil {
			s.allocation.CopyFrom(s.written.Start, whole, *s.written)
		}
	}
	return err
}

func (s *store) guardIntact() bool { return bytes.Count(s.guard, []byte{guardByte}) == len(s.guard) }

// unmap gives back the memory of the script's written stores.
func (s *script) unmap() {
	for _, l := range s.launches {
		for _, a := range l.arguments {
			if a.store != nil && a.store.mapping != nil {
				pages.Unmap(a.store.mapping)
				a.store.mapping = nil
			}
		}
	}
}
