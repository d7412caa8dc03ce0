package cl

import "github.com/tidwall/btree"

// An addressIndex finds buffers by the addresses of their memory. They must not overlap. The zero value is empty.
type addressIndex struct{ byStart btree.Map[uint64, *Buffer] }

func (x *addressIndex) add(b *Buffer)    { x.byStart.Set(b.addresses().Start, b) }
func (x *addressIndex) remove(b *Buffer) { x.byStart.Delete(b.addresses().Start) }

// at returns the buffer that an address points into or just past, or nil.
func (x *addressIndex) at(address Address) (found *Buffer) {
	x.byStart.Descend(uint64(address), func(start uint64, b *Buffer) bool {
		if uint64(address)-start <= b.Size {
			found = b
		}
		return false
	})
	return found
}

// holding returns the buffer that holds the byte at an address, or nil.
func (x *addressIndex) holding(address Address) *Buffer {
	if b := x.at(address); b != nil && b.offsetOf(address) < b.Size {
		return b
	}
	return nil
}

func (b *Buffer) offsetOf(address Address) uint64 { return uint64(address) - b.addresses().Start }
