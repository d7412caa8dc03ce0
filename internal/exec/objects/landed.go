package objects

import (
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/ir"
)

// noteLandings tells each buffer of the unwritten bits that the launch has stored in it. If areReported is set, such
// a buffer counts as wholly written instead.
func (t *Table) noteLandings(areReported bool) {
	for object := range t.Count() {
		fields := &t.Binding(object).Fields
		view := t.Subject(object).View
		if fields[uninit.HasLanded] == 0 || view == nil || view.Allocation == nil {
			continue
		}
		cell := t.Binding(uint32(fields[uninit.HasLanded]))
		bits := t.Binding(uint32(fields[uninit.LandedBits]))
		switch {
		case cell.Memory == nil || view.Size == 0:
		case cell.Bytes()[0] == 0:
			if !t.layout.options.Aliased && !t.isFound(object) {
				t.FreeCleared(bits)
			}
		case fields[ir.FieldUnwritten] != 0:
			view.Allocation.Unsettle(view.Offset)
			if areReported {
				view.Allocation.MarkWritten(view.Range())
			}
		case bits.Memory != nil && !areReported:
			view.Allocation.MarkBitsUnwritten(view.Offset, bits.Bytes())
		}
	}
}
