package kernel

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
)

// maxBindings bounds the objects of a launch with the blocks that it reaches by address alone, and their shadows.
const maxBindings = 1 << 22

// reserveBindings gives the table room that never moves, as running code holds its address. The collector does not
// look there, which does no harm: the launch and the table hold all that a binding points to.
func (t *table) reserveBindings() {
	if cap(t.bindings) < maxBindings {
		room := memory.Reserve(maxBindings*uint64(unsafe.Sizeof(engine.Binding{})), false)
		t.bindings = unsafe.Slice((*engine.Binding)(start(room.Bytes())), maxBindings)
		runtime.AddCleanup(t, (*memory.Allocation).Free, room)
	}
}

func (t *table) binding(index uint32) *engine.Binding { return &t.bindings[:index+1][index] }

// holder returns the bound buffer that holds an address, or 0. It also says where among the found ones the address belongs.
func (t *table) holder(address uint64) (object uint32, rank int) {
	holds := func(index uint32) bool {
		fields := &t.binding(index).Fields
		return address-fields[ir.FieldAddress] < fields[ir.FieldSize]
	}
	for i, o := range t.f.Objects {
		if o.IsBuffer() && holds(uint32(i)) {
			return uint32(i), 0
		}
	}
	rank, _ = slices.BinarySearchFunc(t.byAddress, address+1, func(index uint32, limit uint64) int {
		return cmp.Compare(t.binding(index).Fields[ir.FieldAddress], limit)
	})
	if rank > 0 && holds(t.byAddress[rank-1]) {
		return t.byAddress[rank-1], rank
	}
	return 0, rank
}

// find returns the object that holds an address, and binds it if it is new to the launch.
func (t *table) find(address uint64) uint32 {
	t.mutex.RLock()
	object, _ := t.holder(address)
	t.mutex.RUnlock()
	if object != 0 || t.launch.Find == nil {
		return object
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	object, rank := t.holder(address)
	if object != 0 {
		return object
	}
	view := t.launch.Find(address)
	if view == nil {
		return 0
	}
	if view.Allocation != nil {
		object = t.bindFound(view)
		t.byAddress = slices.Insert(t.byAddress, rank, object)
		return object
	}
	released := func(other *memory.View) bool {
		return other != nil && other.Allocation == nil && other.Released == view.Released
	}
	if i := slices.IndexFunc(t.found, released); i >= 0 {
		return uint32(len(t.f.Objects) + i)
	}
	return t.bindFound(view)
}

// bindFound gives a buffer the shadows that object 0 has.
func (t *table) bindFound(view *memory.View) uint32 {
	index, binding := t.addBinding(view)
	t.bindBuffer(binding, view)
	for i, o := range t.f.Objects {
		if o.Shadow != nil && t.described[i] == 0 {
			shadowIndex, shadow := t.addBinding(nil)
			binding.Fields[o.Shadow.Field], shadow.Fields[ir.FieldSize] = uint64(shadowIndex), o.Shadow.SizeFor(binding.Fields[ir.FieldSize])
			t.bindShadow(shadow, o.Shadow, binding, view)
		}
	}
	return index
}

func (t *table) addBinding(view *memory.View) (uint32, *engine.Binding) {
	index := uint32(len(t.f.Objects) + len(t.found))
	if index == maxBindings {
		panic(fault.LimitError(fmt.Sprintf("'%s' follows pointers into more separate blocks than clinic can track in one launch", t.f.Name)))
	}
	t.found, *t.binding(index) = append(t.found, view), engine.Binding{}
	return index, t.binding(index)
}
