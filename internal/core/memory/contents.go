package memory

import "slices"

// Contents are the bytes of an allocation at some moment, and which of them had been written.
type Contents struct {
	Bytes  []byte
	Prefix uint64 // this many bytes at the start had been written
	Shadow []byte // a set bit for each bit that had been written, or nil if only the prefix had
}

// Contents returns the allocation's own memory and not a copy, so the result changes when the allocation does.
func (a *Allocation) Contents() Contents {
	c := Contents{Bytes: a.Bytes(), Prefix: a.prefix}
	if a.shadow != nil || len(a.islands) > 0 {
		c.Shadow = a.Shadow()
	}
	return c
}

// Clone returns a copy.
func (c Contents) Clone() Contents {
	return Contents{slices.Clone(c.Bytes), c.Prefix, slices.Clone(c.Shadow)}
}

// Written returns a mask of the bits of a byte that had been written.
func (c Contents) Written(at uint64) byte {
	switch {
	case at < c.Prefix:
		return 0xff
	case c.Shadow != nil:
		return c.Shadow[at]
	}
	return 0
}

// Allocate returns a new allocation with the contents.
func (c Contents) Allocate() (*Allocation, error) {
	a, err := Allocate(uint64(len(c.Bytes)))
	if err != nil {
		return nil, err
	}
	copy(a.Part(Range{End: a.Size()}, Replacing), c.Bytes)
	a.prefix = c.Prefix
	if c.Shadow != nil {
		copy(a.Shadow()[c.Prefix:], c.Shadow[c.Prefix:])
	}
	return a, nil
}
