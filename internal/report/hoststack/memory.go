package hoststack

import (
	"encoding/binary"
	"unsafe"

	"clinic/internal/sys/pages"
)

const (
	wordSize = unsafe.Sizeof(uintptr(0))
	// smallestPage divides every size that a page may have.
	smallestPage = 4096
)

// A memory reads the process's own memory at addresses that may be wild. It never causes a fault, because the host's
// handler for SIGSEGV would see that. It remembers what it found readable, so it must not outlive a call of OpenCL.
type memory struct {
	start, end uintptr    // of a range that is known to be readable, and needs no system call
	pages      [4]uintptr // other pages that were readable, each given by its last address
	oldest     int        // an index into pages
	// copied, unless nil, has what the memory from start on once held. No other word can then be read.
	copied []byte
}

func memoryOf(origin Origin) memory { return memory{start: origin.StackPointer, end: origin.StackEnd} }

// word returns the word at an address, which must be aligned.
func (m *memory) word(address uintptr) (value uintptr, ok bool) {
	if m.copied != nil {
		if address < m.start || address-m.start+wordSize > uintptr(len(m.copied)) {
			return 0, false
		}
		return uintptr(binary.NativeEndian.Uint64(m.copied[address-m.start:])), true
	}
	if address%wordSize != 0 || !m.readable(address) {
		return 0, false
	}
	return **(**uintptr)(unsafe.Pointer(&address)), true
}

func (m *memory) byte(address uintptr) (value byte, ok bool) {
	if !m.readable(address) {
		return 0, false
	}
	return **(**byte)(unsafe.Pointer(&address)), true
}

func (m *memory) readable(address uintptr) bool {
	return m.start <= address && address < m.end || m.probe(address)
}

// probe asks the system whether an address can be read, unless its page is among the last few that could.
func (m *memory) probe(address uintptr) bool {
	last := address | (smallestPage - 1)
	for _, known := range m.pages {
		if known == last {
			return true
		}
	}
	if !pages.Readable(address) {
		return false
	}
	m.pages[m.oldest] = last
	m.oldest = (m.oldest + 1) % len(m.pages)
	return true
}
