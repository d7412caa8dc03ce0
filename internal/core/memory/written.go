package memory

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"

	"clinic/internal/sys/pages"
)

// written records which bytes of an allocation have been written.
//
// Most allocations are written from start to end, and a count of the bytes at the start describes those. What the host
// writes out of order is kept in a list of ranges. Only if that grows long, or a kernel must know of single bytes, does
// the allocation get a shadow, which has a bit for each of its bits. The count then grows as the shadow fills, and the
// shadow is dropped when the count covers everything.
type written struct {
	prefix uint64 // this many bytes at the start are known to be written
	// islands are the written ranges after the prefix, in order and with gaps between them, while there is no shadow.
	islands []Range
	shadow  *Allocation // a set bit for each bit that is written, or nil
}

const maxIslands = 1024

// MarkWritten records that some bytes have been written.
func (a *Allocation) MarkWritten(r Range) {
	switch {
	case r.End <= a.prefix || r.Start >= r.End:
		return
	case r.Start <= a.prefix && r.End == a.Size():
		a.prefix = r.End
		a.islands = nil
	case a.shadow == nil && len(a.islands) < maxIslands:
		a.addIsland(r)
	default:
		a.Shadow()
		fill(a.shadow.Part(r, Replacing))
	}
	a.Settle()
}

// firstIslandUpTo returns the index of the first island that reaches an offset.
func (w *written) firstIslandUpTo(offset uint64) int {
	return sort.Search(len(w.islands), func(i int) bool { return w.islands[i].End >= offset })
}

// addIsland joins a range with the islands that it touches, and with the prefix if it touches that.
func (w *written) addIsland(r Range) {
	first := w.firstIslandUpTo(r.Start)
	end := first
	for ; end < len(w.islands) && w.islands[end].Start <= r.End; end++ {
		r = Range{min(r.Start, w.islands[end].Start), max(r.End, w.islands[end].End)}
	}
	if r.Start <= w.prefix {
		w.prefix = r.End
		w.islands = w.islands[end:]
	} else {
		w.islands = slices.Replace(w.islands, first, end, r)
	}
}

// Fill writes a pattern over a part, whose size is a multiple of the pattern's.
func (a *Allocation) Fill(part Range, pattern []byte) {
	isNew := a.prefix == 0 && len(a.islands) == 0 && a.shadow == nil && a.replica == nil
	if isNew && a.free != nil && part.Size() >= hugePage && slices.Max(pattern) == 0 {
		pages.Clear(a.bytes[part.Start:part.End]) // which gives no memory to the pages that have none yet
	} else {
		Repeat(a.Part(part, Replacing), pattern)
	}
	a.MarkWritten(part)
}

// Repeat fills some bytes with a pattern.
func Repeat(bytes, pattern []byte) {
	// Each round doubles what is filled, as long as that stays in the processor's first cache.
	longest := max(16<<10/len(pattern), 1) * len(pattern)
	for done := copy(bytes, pattern); done < len(bytes); {
		done += copy(bytes[done:], bytes[:min(done, longest)])
	}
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

// IsWritten reports whether a range is known to be written. It does not consult the shadow, so it may be false for
// bytes that have been written.
func (a *Allocation) IsWritten(r Range) bool {
	if r.End <= a.prefix {
		return true
	}
	i := a.firstIslandUpTo(r.End)
	return i < len(a.islands) && a.islands[i].Contains(r)
}

// Shadow returns a byte for each of the allocation's, with a bit set for each that has been written.
// A kernel may set more bits, after which the caller must call Settle.
func (a *Allocation) Shadow() []byte {
	if a.shadow == nil {
		a.shadow = Reserve(a.Size(), a.Size() < hugePage || a.dense.Size() == a.Size())
		a.shadow.ExpectDense(a.dense)
		for _, r := range append(a.islands, Range{End: a.prefix}) {
			fill(a.shadow.Part(r, Replacing))
		}
		a.islands = nil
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

// Unsettle must be called before Settle if a kernel may have cleared bits of the shadow, from some offset on.
func (a *Allocation) Unsettle(offset uint64) { a.prefix = min(a.prefix, offset) }

// MarkBitsUnwritten takes a mask for each byte from an offset on, and records that the bits in it are unwritten.
// The caller must then call Settle.
func (a *Allocation) MarkBitsUnwritten(offset uint64, masks []byte) {
	shadow := a.Shadow()[offset:][:len(masks)]
	for i, mask := range masks {
		shadow[i] &^= mask
	}
	a.Unsettle(offset)
}

// Size returns the number of bytes.
func (a *Allocation) Size() uint64 { return uint64(len(a.bytes)) }

var ones = bytes.Repeat([]byte{0xff}, 4096)

// fill marks a part of a shadow as written.
func fill(shadow []byte) { Repeat(shadow, ones) }
