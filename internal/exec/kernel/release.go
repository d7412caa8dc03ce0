package kernel

import (
	"clinic/internal/check/footprint"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
)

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
	t.freeTemporary()
	t.launch = nil
}

func (t *table) freeTemporary() {
	for _, allocation := range t.temporary {
		allocation.Free()
	}
	t.temporary = nil
	t.returnStamps()
}

// footprints must come before release.
func (t *table) footprints() []Footprint {
	footprints := make([]Footprint, len(t.launch.Args))
	for i, o := range t.f.Objects {
		if !o.IsBuffer() {
			continue
		}
		contents := func(field ir.Field) []byte { return t.bindings[t.bindings[i].Fields[field]].Bytes() }
		read, written := footprint.Ranges(contents)
		footprints[o.Param.Index] = Footprint{Read: read, Written: written}
	}
	return footprints
}
