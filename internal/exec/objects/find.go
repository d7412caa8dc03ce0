package objects

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/tidwall/btree"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
)

// maxBindings bounds the objects of a launch, with the buffers that it reaches by address alone and their shadows.
const maxBindings = 1 << 22

// reserveBindings gives the table room that never moves, as running code holds its address. The garbage collector does
// not look there. That does no harm, since the launch and the table also hold all that a binding points to.
func (t *Table) reserveBindings() {
	if cap(t.bindings) < maxBindings {
		room := memory.Reserve(maxBindings*uint64(unsafe.Sizeof(engine.Binding{})), false)
		t.bindings = unsafe.Slice((*engine.Binding)(Start(room.Bytes())), maxBindings)
		runtime.AddCleanup(t, (*memory.Allocation).Free, room)
	}
}

// A foundBuffer is a buffer that Find has bound.
type foundBuffer struct {
	end    uint64 // its address plus its size
	object uint32
}

// foundBuffers holds such buffers by their addresses.
type foundBuffers = btree.Map[uint64, foundBuffer]

// holder returns the argument or the found buffer that holds an address, or 0. The buffers may be nil.
func (t *Table) holder(buffers *foundBuffers, address uint64) (object uint32) {
	for i, o := range t.layout.f.Objects {
		if fields := &t.bindings[i].Fields; o.IsBuffer() && address-fields[ir.FieldAddress] < fields[ir.FieldSize] {
			return uint32(i)
		}
	}
	if buffers != nil {
		buffers.Descend(address, func(_ uint64, last foundBuffer) bool {
			if address < last.end {
				object = last.object
			}
			return false
		})
	}
	return object
}

// Find answers an ir.Find. It returns the object that holds an address, or 0, and binds it if it is new to the launch.
func (t *Table) Find(address uint64) uint32 {
	if object, settled := t.findPublished(address); settled {
		return object
	}
	return t.findUnderLock(address)
}

// findPublished is the part of Find that needs no lock. It serves once a buffer has been found a few times.
func (t *Table) findPublished(address uint64) (object uint32, settled bool) {
	object = t.holder(t.published.Load(), address)
	return object, object != 0 || t.inputs.Find == nil
}

// A Finder spares one thread of a launch the table's lock for a stray pointer that it follows again and again.
type Finder struct {
	// strays has the answers for some addresses that no buffer holds, such as those of a buffer that was released.
	strays map[uint64]uint32
}

// maxStrays bounds Finder.strays, which then starts afresh.
const maxStrays = 1 << 16

// Find is Table.Find.
func (f *Finder) Find(t *Table, address uint64) uint32 {
	if object, settled := t.findPublished(address); settled {
		return object
	}
	if object, known := f.strays[address]; known {
		return object
	}
	object := t.findUnderLock(address)
	if object == 0 || t.Binding(object).Fields[ir.FieldSize] == 0 {
		if f.strays == nil || len(f.strays) == maxStrays {
			f.strays = map[uint64]uint32{}
		}
		f.strays[address] = object
	}
	return object
}

// publishIfDue notes that a thread has taken the lock for a buffer that Table.published lacks. A copy of the tree is
// cheap, but the next insertions must then copy its nodes. So that waits until the lock has cost about as much.
func (t *Table) publishIfDue() {
	const buffersPerLock = 16
	t.unpublishedFinds++
	if t.unpublishedFinds*buffersPerLock >= t.byAddress.Len() {
		t.published.Store(t.byAddress.Copy())
		t.unpublishedFinds = 0
	}
}

func (t *Table) findUnderLock(address uint64) uint32 {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	object := t.holder(&t.byAddress, address)
	if object != 0 {
		t.publishIfDue()
		return object
	}
	view := t.inputs.Find(address)
	if view == nil {
		return 0
	}
	if view.Allocation != nil {
		object = t.bindFound(view)
		start := view.Allocation.Address() + view.Offset
		t.byAddress.Set(start, foundBuffer{start + view.Size, object})
		t.publishIfDue()
		return object
	}
	// The host has released the buffer. It has no bytes, so it is known by the call that released it.
	isSame := func(other *memory.View) bool {
		return other != nil && other.Allocation == nil && other.Released == view.Released
	}
	if i := slices.IndexFunc(t.found, isSame); i >= 0 {
		return uint32(len(t.layout.f.Objects) + i)
	}
	return t.bindFound(view)
}

// bindFound binds a buffer with its shadows. The checks say which it needs by giving them to object 0.
func (t *Table) bindFound(view *memory.View) uint32 {
	index, binding := t.addBinding(view)
	t.bindBuffer(binding, view)
	for i, o := range t.layout.f.Objects {
		if o.Shadow != nil && t.layout.owners[i] == 0 {
			shadowIndex, shadow := t.addBinding(nil)
			binding.Fields[o.Shadow.Field] = uint64(shadowIndex)
			shadow.Fields[ir.FieldSize] = o.Shadow.SizeFor(binding.Fields[ir.FieldSize])
			t.bindShadow(shadow, o.Shadow, binding, view)
		}
	}
	return index
}

func (t *Table) addBinding(view *memory.View) (uint32, *engine.Binding) {
	index := t.Count()
	if index == maxBindings {
		const format = "'%s' follows pointers into more separate blocks than clinic can track in one launch"
		panic(fault.LimitError(fmt.Sprintf(format, t.layout.f.Name)))
	}
	moves := len(t.found) == cap(t.found)
	t.found = append(t.found, view)
	if moves {
		t.foundRoom.Store(new(t.found[:cap(t.found)]))
	}
	*t.Binding(index) = engine.Binding{}
	return index, t.Binding(index)
}
