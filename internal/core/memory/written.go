package memory

import (
	"bytes"
	"encoding/binary"
)

// written records which bytes of an allocation have been written.
//
// Most allocations are written from start to end, and a count of the bytes at the start describes those. Only an
// allocation that is written out of order gets a shadow, which has a bit for each of its bits. The count then grows
// as the shadow fills, and the shadow is dropped when the count covers everything.
type written struct {
	prefix uint64      // this many bytes at the start are known to be written
	shadow *Allocation // a set bit for each bit that is written, or nil if only the prefix is
}

// MarkWritten records that some bytes have been written.
func (a *Allocation) MarkWritten(r Range) {
	switch {
	case r.End <= a.prefix || r.Start >= r.End:
		return
	case r.Start <= a.prefix && (a.shadow == nil || r.End == a.Size()):
		a.prefix = r.End
	default:
		fill(a.Shadow()[r.Start:r.End])
	}
	a.Settle()
}

// CopyFrom copies bytes, and whether each was ever written.
func (a *Allocation) CopyFrom(at uint64, source *Allocation, from Range) {
	end := at + from.End - from.Start
	copy(a.Part(Range{at, end}, Replacing), source.Part(from, Reading))
	if source.IsWritten(from) {
		a.MarkWritten(Range{at, end})
		return
	}
	copy(a.Shadow()[at:], source.Shadow()[from.Start:from.End])
	a.prefix = min(a.prefix, at)
	a.Settle()
}

// IsWritten reports whether a range lies within the written start of the allocation. It does not consult the shadow,
// so it may be false for bytes that have been written.
func (a *Allocation) IsWritten(r Range) bool { return r.End <= a.prefix }

// Shadow returns a byte for each of the allocation's, with a bit set for each that has been written.
// A kernel may set more bits, after which the caller must call Settle.
func (a *Allocation) Shadow() []byte {
	if a.shadow == nil {
		a.shadow = Reserve(a.Size(), !a.scattered)
		fill(a.shadow.bytes[:a.prefix])
	}
	return a.shadow.bytes
}

// Settle extends the written start of the allocation as far as the shadow allows, and drops the shadow once everything
// has been written. Each call goes on where the last one stopped, so all calls together read the shadow about once.
func (a *Allocation) Settle() {
	if a.shadow == nil {
		return
	}
	rest := a.shadow.bytes[a.prefix:]
	for len(rest) >= len(ones) && bytes.Equal(rest[:len(ones)], ones) {
		rest = rest[len(ones):]
	}
	for len(rest) >= 8 && binary.LittleEndian.Uint64(rest) == ^uint64(0) {
		rest = rest[8:]
	}
	for len(rest) > 0 && rest[0] == 0xff {
		rest = rest[1:]
	}
	a.prefix = a.Size() - uint64(len(rest))
	if len(rest) == 0 {
		a.shadow.Free()
		a.shadow = nil
	}
}

// Size returns the number of bytes.
func (a *Allocation) Size() uint64 { return uint64(len(a.bytes)) }

var ones = bytes.Repeat([]byte{0xff}, 4096)

// fill marks a part of a shadow as written.
func fill(shadow []byte) {
	for len(shadow) > 0 {
		shadow = shadow[copy(shadow, ones):]
	}
}
