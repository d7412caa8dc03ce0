package kernel

import (
	"clinic/internal/check"
	"clinic/internal/engine"
	"clinic/internal/ir"
	"clinic/internal/memory"
	"clinic/internal/options"
)

// bindShadows gives memory to the shadows of global objects, if the launch's code uses them.
func (t *table) bindShadows(used []bool) {
	type familyField struct {
		family uint64
		field  ir.Field
	}
	var shared map[familyField][]byte
	for i, o := range t.f.Objects {
		if o.Shadow == nil || o.Space != ir.Global || used != nil && !used[i] {
			continue
		}
		owner, view := &t.bindings[t.described[i]], t.view(t.described[i])
		key := familyField{owner.Fields[ir.FieldFamily], o.Shadow.Field}
		if key.family == 0 || !key.field.IsStamp() {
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
	case shadow.Field != ir.FieldWritten:
		binding.Memory = start(t.allocate(binding.Fields[ir.FieldSize]))
	case owner.Fields[ir.FieldUnwritten] != 0:
		binding.Memory = start(view.Allocation.Shadow()[view.Offset:])
	}
}

func (t *table) allocate(size uint64) []byte {
	allocation, err := memory.Allocate(size)
	if err != nil {
		panic(err) // it only reserves addresses
	}
	t.temporary = append(t.temporary, allocation)
	return allocation.Bytes()
}

// release ends the launch. Without the initialisation check, it counts as having written all that it might have.
func (t *table) release(writes []bool) {
	settle := func(view *memory.View, written bool) {
		switch {
		case view == nil || view.Allocation == nil || !written:
		case t.inserted.Checks.Has(options.Uninit):
			view.Allocation.Settle()
		default:
			view.Allocation.MarkWritten(view.Range())
		}
	}
	for i, arg := range t.launch.Args {
		settle(arg.Buffer, writes[i])
	}
	for _, view := range t.found {
		settle(view, true)
	}
	for _, allocation := range t.temporary {
		allocation.Free()
	}
	t.launch, t.temporary = nil, nil
}

func (t *table) footprints() []Footprint {
	footprints := make([]Footprint, len(t.launch.Args))
	for i, o := range t.f.Objects {
		if !o.IsBuffer() {
			continue
		}
		contents := func(field ir.Field) []byte { return t.bindings[t.bindings[i].Fields[field]].Bytes() }
		pages := contents(ir.FieldPages)
		footprints[o.Param.Index] = Footprint{
			Read: check.Footprint(contents(ir.FieldBytesRead), pages), Written: check.Footprint(contents(ir.FieldBytesWritten), pages),
		}
	}
	return footprints
}
