package check

import (
	"bytes"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// pageSize is the granule of a coarse map, which spares a scan of all that a launch left alone.
const pageSize = 4096

// longestAccess is the most bytes that one mark in that map answers for. They may end in the next page.
const longestAccess = 128

// insertFootprints marks each byte of a buffer that is read or written.
func insertFootprints(f *ir.Function) {
	list, accesses := findAccesses(f)
	fields := func(a *access) (fields []ir.Field) {
		if a.mode()&ir.Reads != 0 {
			fields = append(fields, FieldBytesRead)
		}
		if a.mode()&ir.Writes != 0 {
			fields = append(fields, FieldBytesWritten)
		}
		return fields
	}
	for _, a := range list {
		for _, o := range a.targets {
			if o.IsBuffer() {
				f.AddShadow(ir.Shadow{Of: o, Field: FieldPages, Granule: pageSize, Width: 1})
				for _, field := range fields(a) {
					f.AddShadow(ir.Shadow{Of: o, Field: field, Granule: 1, Width: 1})
				}
			}
		}
	}
	// One mark serves all parts of a vector or a small struct. They have their Touch's condition.
	touches, paged := map[*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Block{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Touch && v.Aux.(ir.Extent).Size <= longestAccess {
			touches[v.Args[2]] = v
		}
		a := accesses[v]
		if a == nil || !slices.ContainsFunc(a.targets, (*ir.Object).IsBuffer) {
			return v
		}
		mark := func(field ir.Field, offset *ir.Value, t ir.Type) {
			shadow, usable := a.shadow(b, field, a.inside())
			b.Emit(ir.Write, ir.Void, shadow, offset, usable, b.Const(t, t.Mask()))
		}
		if touch := touches[a.inside()]; touch == nil {
			mark(FieldPages, b.OpConst(ir.UDiv, a.offset(), pageSize), ir.I8)
		} else if paged[touch] != b.Block {
			mark(FieldPages, b.OpConst(ir.UDiv, touch.Args[1], pageSize), ir.I8)
			paged[touch] = b.Block
		}
		for _, field := range fields(a) {
			mark(field, a.offset(), bitsType(a.AccessType()))
		}
		return v
	})
}

// Footprint returns the bytes that a launch has marked, given the contents of the two shadows.
func Footprint(marks, pages []byte) (ranges []memory.Range) {
	scanned := 0
	for page, touched := range pages {
		if touched == 0 {
			continue
		}
		for at, end := max(page*pageSize, scanned), min((page+1)*pageSize+longestAccess, len(marks)); at < end; at = scanned {
			skipped := bytes.IndexByte(marks[at:end], 0xff)
			if skipped < 0 {
				break
			}
			start := at + skipped
			if length := bytes.IndexByte(marks[start:], 0); length >= 0 {
				scanned = start + length
			} else {
				scanned = len(marks)
			}
			ranges = append(ranges, memory.Range{Start: uint64(start), End: uint64(scanned)})
		}
	}
	return ranges
}
