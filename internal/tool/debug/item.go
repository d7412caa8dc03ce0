package debug

import (
	"encoding/binary"
	"math"

	"clinic/internal/compiler/ir"
)

// An item is what the debugger knows of one work-item, from the marks that it has passed.
type item struct {
	last      *ir.Pos   // the last statement that it came to, or the last call that it returned from
	locations []pointer // where each variable is, by variable.number
	// result is where the value is that the last call returned.
	result pointer
	// accessed has the watched components so far of a vector or struct that the work-item is reading or writing.
	// accessedBy is the operation of the first of them.
	accessed   []component
	accessedBy *ir.Value

	// bytes has the copies of all lifted objects, one after another. In written, a bit is set if the same bit of bytes
	// is initialised. In edited, an entry is set if the user has changed that byte since the kernel last assigned it.
	bytes, written []byte
	edited         []bool
	hasEdits       bool
	origins        map[uint64]pointer // what each pointer among the bytes points into, by its offset there
}

// A pointer is an offset into a lifted object or, if lifted is nil, into an object of the launch.
type pointer struct {
	lifted *lifted
	object uint32
	offset uint64
}

func newItem(s *symbols) item {
	return item{
		locations: make([]pointer, len(s.variables)), origins: map[uint64]pointer{},
		bytes: make([]byte, s.liftedSize), written: make([]byte, s.liftedSize), edited: make([]bool, s.liftedSize),
	}
}

func (it *item) reset() {
	it.last = nil
	it.hasEdits = false
	it.accessed = nil
	clear(it.locations)
	clear(it.bytes)
	clear(it.written)
	clear(it.edited)
	clear(it.origins)
}

func (it *item) forget(o *lifted) {
	clear(it.bytes[o.start:][:o.Size])
	clear(it.written[o.start:][:o.Size])
	clear(it.edited[o.start:][:o.Size])
}

// pointer decodes the pointer in the arguments of a mark.
func (g *group) pointer(marker ir.Marker, args []uint64) pointer {
	if marker.Target != nil {
		return pointer{lifted: g.symbols.lifted[marker.Target], offset: args[0]}
	}
	return pointer{object: uint32(args[1]), offset: args[0]}
}

// base returns the address of what a pointer leads into.
func (g *group) base(p pointer) uint64 {
	if p.lifted != nil {
		return p.lifted.address
	}
	return g.launch.replay.Object(p.object).Address
}

// put stores as many of the low bytes of a number as fit.
func put(to []byte, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(to, word[:])
}

// assign repeats one of the kernel's assignments in the work-item's copy of a lifted object.
func (g *group) assign(it *item, marker ir.Marker, size uint64, args []uint64) {
	at := g.symbols.lifted[marker.Object].start + marker.Offset
	bits := args[0]
	written := uint64(math.MaxUint64)
	if marker.Pointer {
		it.origins[at] = g.pointer(marker, args)
		bits += g.base(it.origins[at])
	} else if size == 8 {
		delete(it.origins, at)
	}
	if marker.Poison {
		written = ^args[len(args)-1]
	}
	put(it.bytes[at:][:size], bits)
	put(it.written[at:][:size], written)
	clear(it.edited[at:][:size])
}

// objectAt returns the object that holds an address, or else one that ends there.
func (g *group) objectAt(address uint64) (p pointer, found bool) {
	if n := (address - liftedAddresses) / liftedStride; n < uint64(len(g.symbols.liftedList)) {
		return pointer{lifted: g.symbols.liftedList[n], offset: address % liftedStride}, true
	}
	replay := g.launch.replay
	for i := uint32(1); i < replay.ObjectCount() && address != 0; i++ {
		o := replay.Object(i)
		if offset := address - o.Address; o.Shadow == nil && o.Size > 0 && offset <= o.Size {
			p = pointer{object: i, offset: offset}
			found = true
			if offset < o.Size {
				return p, true
			}
		}
	}
	if !found && address != 0 {
		if i := replay.Find(address); i != 0 && replay.Object(i).Size > 0 {
			return pointer{object: i, offset: address - replay.Object(i).Address}, true
		}
	}
	return p, found
}
