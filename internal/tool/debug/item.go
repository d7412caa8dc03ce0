package debug

import (
	"encoding/binary"
	"errors"
	"math"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/expr"
)

// An item is what the marks have told about one work-item.
type item struct {
	last  *ir.Pos   // of a statement or a return
	homes []pointer // of each variable
	// result is where the last call has left its own.
	result pointer
	// accessed has the watched components of the access that it is in the midst of.
	accessed []component

	// The copies of lifted objects, which bits of them are initialised, and which bytes the user has set since.
	bytes, written []byte
	edited         []bool
	hasEdits       bool
	origins        map[uint64]pointer // by where a pointer is among the bytes
}

// A pointer leads into an object of the launch, or a lifted one.
type pointer struct {
	lifted *lifted
	object uint32
	offset uint64
}

func newItem(s *symbols) item {
	return item{
		homes: make([]pointer, len(s.variables)), origins: map[uint64]pointer{},
		bytes: make([]byte, s.liftedSize), written: make([]byte, s.liftedSize), edited: make([]bool, s.liftedSize),
	}
}

func (it *item) reset() {
	it.last, it.hasEdits, it.accessed = nil, false, nil
	clear(it.homes)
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

func put(to []byte, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(to, word[:])
}

func (g *group) assign(it *item, marker ir.Marker, size uint64, args []uint64) {
	at, bits, written := g.symbols.lifted[marker.Object].start+marker.Offset, args[0], uint64(math.MaxUint64)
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

// Recall implements replay.Watcher.
func (g *group) Recall(recall *ir.Value, number int, value uint64) uint64 {
	it := &g.items[number]
	if !it.hasEdits {
		return value
	}
	marker := recall.Aux.(ir.Marker)
	at := g.symbols.lifted[marker.Object].start + marker.Offset
	if marker.Pointer && !marker.Poison && it.edited[at] {
		return binary.LittleEndian.Uint64(it.bytes[at:]) - g.base(it.origins[at])
	}
	for i := range recall.Type.Size() {
		if it.edited[at+i] {
			if value &^= 0xff << (8 * i); !marker.Poison {
				value |= uint64(it.bytes[at+i]) << (8 * i)
			}
		}
	}
	return value
}

// An edit is an assignment of the user's. It goes by address, as a replay may number the objects anew.
type edit struct {
	clock   uint64
	item    int
	address uint64
	bytes   []byte
}

func (g *group) apply(e edit) {
	to, _ := g.objectAt(e.address)
	if to.lifted == nil {
		g.stepper.Edit(e.item, to.object, to.offset, e.bytes)
		return
	}
	it := &g.items[e.item]
	it.hasEdits = true
	for i, b := range e.bytes {
		at := to.lifted.start + to.offset + uint64(i)
		it.bytes[at], it.written[at], it.edited[at] = b, 0xff, true
	}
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
			if p, found = (pointer{object: i, offset: offset}), true; offset < o.Size {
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

// Store implements expr.World.
func (w *world) Store(to *expr.Block, writes []expr.Write) error {
	if to.Space == ir.Constant {
		return errors.New("constant memory cannot be set")
	}
	for _, write := range writes {
		if err := w.checkPointer(to, write); err != nil {
			return err
		}
	}
	w.launch.replay.SaveAll()
	for _, write := range writes {
		w.script.edits = append(w.script.edits, edit{w.stepper.Clock(), w.item, to.Address + write.Offset, write.Bytes})
		w.apply(w.script.edits[w.applied])
		w.applied++
	}
	w.launch.forgetFuture()
	return nil
}

// checkPointer refuses what the kernel could not follow: its code knows which object a lifted pointer leads into,
// and has no memory for lifted objects.
func (w *world) checkPointer(to *expr.Block, write expr.Write) error {
	if write.Origin != nil && write.Origin.Address >= liftedAddresses {
		return errors.New("a pointer cannot be set to a variable that the kernel keeps in registers")
	}
	p, _ := w.objectAt(to.Address)
	if p.lifted == nil {
		return nil
	}
	old, isPointer := w.items[w.item].origins[p.lifted.start+write.Offset]
	if isPointer && (old.lifted != nil || write.Origin == nil || write.Origin.Address != w.base(old)) {
		return errors.New("this pointer can only be moved within the buffer or array that it points into")
	}
	return nil
}
