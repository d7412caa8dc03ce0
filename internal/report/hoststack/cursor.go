package hoststack

// A cursor reads through a range of memory, and decodes the numbers of unwind tables.
// Once it has met the end or an unreadable byte, it has failed, and gives only zeros.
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

// fixedSigned is fixed for a signed number. Like sleb, it returns a negative one in two's complement.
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
