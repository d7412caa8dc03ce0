package debug

import (
	"encoding/binary"
	"errors"

	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/expr"
)

// An edit is an assignment that the user has made. It holds an address and not the number of an object, because a
// replay may number the objects differently.
type edit struct {
	clock   uint64
	item    int
	address uint64
	bytes   []byte
}

// Store implements expr.Scope. It makes the user's assignment, and records it in the group's history.
func (c *callScope) Store(to *expr.Block, writes []expr.Write) error {
	if to.Space == ir.Constant {
		return errors.New("constant memory cannot be set")
	}
	for _, write := range writes {
		if err := c.checkPointer(to, write); err != nil {
			return err
		}
	}
	c.launch.replay.SaveAll()
	for _, write := range writes {
		e := edit{clock: c.stepper.Clock(), item: c.item, address: to.Address + write.Offset, bytes: write.Bytes}
		c.history.edits = append(c.history.edits, e)
		c.apply(c.history.edits[c.applied])
		c.applied++
	}
	c.launch.forgetPredictions()
	return nil
}

// checkPointer refuses to set a pointer that the kernel could not follow. No pointer can be set to a lifted object,
// which has no memory. A pointer that is itself lifted must stay within its object, because the kernel takes only its
// offset from the debugger.
func (c *callScope) checkPointer(to *expr.Block, write expr.Write) error {
	if write.Origin != nil && write.Origin.Address >= liftedAddresses {
		return errors.New("a pointer cannot be set to a variable that the kernel keeps in registers")
	}
	p, _ := c.objectAt(to.Address)
	if p.lifted == nil {
		return nil
	}
	old, isPointer := c.items[c.item].origins[p.lifted.start+write.Offset]
	if isPointer && (old.lifted != nil || write.Origin == nil || write.Origin.Address != c.base(old)) {
		return errors.New("this pointer can only be moved within the buffer or array that it points into")
	}
	return nil
}

// apply makes an edit, in the launch's memory or in the work-item's copy of a lifted object.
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
		it.bytes[at] = b
		it.written[at] = 0xff
		it.edited[at] = true
	}
}

// Recall implements replay.Watcher. The kernel is about to use the value of a lifted variable, and Recall replaces the
// bytes that the user has set. If the value is a mask of uninitialised bits, it clears those bytes instead.
func (g *group) Recall(recall *ir.Value, number int, value uint64) uint64 {
	g.watchLifted(recall, number, recall.Type.Size())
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
			value &^= 0xff << (8 * i)
			if !marker.Poison {
				value |= uint64(it.bytes[at+i]) << (8 * i)
			}
		}
	}
	return value
}
