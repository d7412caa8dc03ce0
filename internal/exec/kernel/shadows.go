package kernel

import (
	"clinic/internal/check/race"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// bindShadows gives memory to the shadows of global objects, if the launch's code uses them.
func (t *table) bindShadows(used map[*ir.Object]bool) {
	type familyField struct {
		family uint64
		field  ir.Field
	}
	var shared map[familyField][]byte
	for i, o := range t.f.Objects {
		if o.Shadow == nil || o.Space != ir.Global || used != nil && !used[o] {
			continue
		}
		owner, view := &t.bindings[t.described[i]], t.view(t.described[i])
		key := familyField{owner.Fields[ir.FieldFamily], o.Shadow.Field}
		if key.family == 0 || !race.IsStamp(key.field) {
			t.bindShadow(&t.bindings[i], o.Shadow, owner, view)
			continue
		}
		if shared == nil {
			shared = map[familyField][]byte{}
		}
		if shared[key] == nil {
			shared[key] = t.allocate(o.Shadow.SizeFor(uint64(len(view.Allocation.Bytes()))))
		}
		t.bindings[i].Memory = start(shared[key][o.Shadow.SizeFor(view.Offset):])
	}
}

func (t *table) bindShadow(binding *engine.Binding, shadow *ir.Shadow, owner *engine.Binding, view *memory.View) {
	switch {
	case race.IsStamp(shadow.Field):
		t.bindStamps(binding)
	case shadow.Field != uninit.Written || shadow.Of.PerLaunch:
		binding.Memory = start(t.allocate(binding.Fields[ir.FieldSize]))
	case owner.Fields[ir.FieldUnwritten] != 0:
		binding.Memory = start(view.Allocation.Shadow()[view.Offset:])
	}
}

func (t *table) reserve(size uint64) *memory.Allocation {
	// Clearing a huge page costs about as much as thirty small ones.
	const bytesPerItem = 256
	return memory.Reserve(size, size/bytesPerItem <= engine.Volume(t.launch.Grid.Global))
}

func (t *table) allocate(size uint64) []byte {
	allocation := t.reserve(size)
	t.temporary = append(t.temporary, allocation)
	return allocation.Bytes()
}
