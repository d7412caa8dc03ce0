package objects

import (
	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// BindShadows gives memory to the shadows of global objects. If used is not nil, only those in it get any.
// The engines supply the shadows of local and private objects.
func (t *Table) BindShadows(used map[*ir.Object]bool) {
	// A family is a set of buffers that overlap.
	type familyField struct {
		family uint64
		field  ir.Field
	}
	var shared map[familyField][]byte
	var packed map[familyField]*engine.Binding
	for i, o := range t.layout.f.Objects {
		if o.Shadow == nil || o.Space != ir.Global || used != nil && !used[o] {
			continue
		}
		owner := &t.bindings[t.layout.owners[i]]
		view := t.argumentView(t.layout.owners[i])
		key := familyField{owner.Fields[ir.FieldFamily], o.Shadow.Field}
		if key.family == 0 || !key.field.Storage().IsSharedByAliases() {
			t.bindShadow(&t.bindings[i], o.Shadow, owner, view)
			continue
		}
		if shared == nil {
			shared = map[familyField][]byte{}
			packed = map[familyField]*engine.Binding{}
		}
		size := o.Shadow.SizeFor(uint64(len(view.Allocation.Bytes())))
		if t.layout.options.IsPacked(o.Shadow) || key.field == check.Directory {
			// The offsets into these count from the start of the family's memory, so each member has all of the shadow.
			if packed[key] == nil {
				packed[key] = &t.bindings[i]
				packed[key].Fields[ir.FieldSize] = size
				t.bindShadow(packed[key], o.Shadow, owner, view)
			}
			t.bindings[i] = *packed[key]
			continue
		}
		if shared[key] == nil {
			shared[key] = t.Allocate(size)
		}
		t.bindings[i].Memory = Start(shared[key][o.Shadow.SizeFor(view.Offset):])
	}
}

// bindShadow gives memory to one shadow, as its kind says; see ir.ShadowStorage.
func (t *Table) bindShadow(binding *engine.Binding, shadow *ir.Shadow, owner *engine.Binding, view *memory.View) {
	switch storage := shadow.Field.Storage(); {
	case storage == ir.SharedByAliases:
		t.bindStamps(binding, shadow, owner)
	case storage != ir.KeptWithBuffer || shadow.Of.PerLaunch:
		binding.Memory = Start(t.Allocate(binding.Fields[ir.FieldSize]))
	case owner.Fields[ir.FieldUnwritten] != 0:
		binding.Memory = Start(view.Allocation.Shadow()[view.Offset:])
	}
}

// reserve asks for huge pages only if the launch has enough work-items to touch much of the memory.
// Clearing a huge page costs about as much as thirty small ones.
func (t *Table) reserve(size uint64) *memory.Allocation {
	const bytesPerItem = 256
	return memory.Reserve(size, size/bytesPerItem <= t.inputs.Items)
}

// FreeCleared frees, before Unbind, the memory of a shadow that the caller has set to zeros again.
func (t *Table) FreeCleared(shadow *engine.Binding) {
	for _, allocation := range t.temporary {
		if shadow.Memory != nil && Start(allocation.Bytes()) == shadow.Memory {
			allocation.FreeCleared()
			shadow.Memory = nil
		}
	}
}

// Allocate returns zeroed memory that lasts until Unbind.
func (t *Table) Allocate(size uint64) []byte {
	allocation := t.reserve(size)
	t.temporary = append(t.temporary, allocation)
	return allocation.Bytes()
}
