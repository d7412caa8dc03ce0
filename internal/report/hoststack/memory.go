package hoststack

import (
	"unsafe"

	"golang.org/x/sys/unix"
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
	pages      [4]uintptr // the last addresses of other pages that were readable
	oldest     int        // an index into pages
}

func memoryOf(origin Origin) memory { return memory{start: origin.StackPointer, end: origin.StackEnd} }

// word returns the word at an address, which must be aligned.
func (m *memory) word(address uintptr) (value uintptr, ok bool) {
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

// probe asks the kernel whether an address can be read. rt_sigprocmask reads its new mask before it looks at the
// operation, so with an invalid operation it changes nothing, and its error tells. Every sandbox allows that call.
func (m *memory) probe(address uintptr) bool {
	last := address | (smallestPage - 1)
	for _, known := range m.pages {
		if known == last {
			return true
		}
	}
	const invalidOperation, maskSize = ^uintptr(0), 8
	_, _, err := unix.RawSyscall6(unix.SYS_RT_SIGPROCMASK, invalidOperation, last+1-maskSize, 0, maskSize, 0, 0)
	if err != unix.EINVAL {
		return false
	}
	m.pages[m.oldest] = last
	m.oldest = (m.oldest + 1) % len(m.pages)
	return true
}

// A cursor decodes the numbers of unwind tables. Once it has failed, it gives only zeros.
type cursor struct {
	memory  *memory
	at, end uintptr
	failed  bool
}

func (c *cursor) more() bool { return !c.failed && c.at < c.end }

func (c *cursor) byte() byte {
	if c.more() {
		if value, ok := c.memory.byte(c.at); ok {
			c.at++
			return value
		}
	}
	c.failed = true
	return 0
}

// fixed reads a little-endian number of some bytes.
func (c *cursor) fixed(size int) (value uintptr) {
	for i := range size {
		value |= uintptr(c.byte()) << (8 * i)
	}
	return value
}

// fixedSigned returns a negative number in two's complement, as do the other signed forms.
func (c *cursor) fixedSigned(size int) uintptr { return signExtend(c.fixed(size), 8*size) }

func (c *cursor) uleb() uintptr {
	value, _ := c.leb()
	return value
}

func (c *cursor) sleb() uintptr { return signExtend(c.leb()) }

func (c *cursor) leb() (value uintptr, bits int) {
	for more := true; more; bits += 7 {
		part := c.byte()
		value |= uintptr(part&0x7f) << bits
		more = part&0x80 != 0
	}
	return value, bits
}

func signExtend(value uintptr, bits int) uintptr {
	unused := max(64-bits, 0)
	return uintptr(int64(value) << unused >> unused)
}

// block returns a cursor for the next bytes, and skips them.
func (c *cursor) block(size uintptr) cursor {
	if size > c.end-c.at {
		c.failed = true
		return *c
	}
	c.at += size
	return cursor{memory: c.memory, at: c.at - size, end: c.at, failed: c.failed}
}
