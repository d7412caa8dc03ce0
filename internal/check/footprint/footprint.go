// Package footprint records which bytes of its buffers a launch reads and writes. It finds no bug itself:
// the platform compares the footprints of commands that nothing orders. A launch records its footprint either while
// it runs, through [Check], or afterwards, through a stripped copy of its kernel that [Outline] makes.
//
// Each buffer gets a shadow with a byte for each byte that is read, one for the bytes that are written,
// and a coarse one with a byte for each page, which spares a scan of all that the launch left alone.
package footprint

import (
	"bytes"
	"iter"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// Check adds the shadows, if the launch asks for footprints.
var Check = &check.Check{
	Name:    "footprint",
	Phase:   check.KeepRecords,
	Enabled: func(o check.Options) bool { return o.Footprints },
	Insert: func(f *ir.Function, _ *check.Inserted) {
		markAccesses(f, func(*check.Access) bool { return true })
	},
}

// The shadows. A byte of one is 0xff if it is marked, and otherwise 0.
var (
	BytesRead    = ir.NewShadowField(ir.ShadowKind{Name: "bytesread"})
	BytesWritten = ir.NewShadowField(ir.ShadowKind{Name: "byteswritten"})
	pagesTouched = ir.NewShadowField(ir.ShadowKind{Name: "pages"})
)

const (
	// pageSize need not be the system's. A small one leaves little to scan around a scattered access.
	pageSize = 512
	// longestAccess is the most bytes that the mark of one page stands for. They may end in the next page.
	longestAccess = 128
)

// byteShadows returns the shadows in which an access marks its bytes.
func byteShadows(a *check.Access) (fields []ir.Field) {
	if a.Mode()&ir.Reads != 0 {
		fields = append(fields, BytesRead)
	}
	if a.Mode()&ir.Writes != 0 {
		fields = append(fields, BytesWritten)
	}
	return fields
}

func addShadows(f *ir.Function, a *check.Access) {
	for _, o := range a.Targets {
		if !check.IsBuffer(f, o) {
			continue
		}
		f.AddShadow(ir.Shadow{Of: o, Field: pagesTouched, Granule: pageSize, Width: 1})
		for _, field := range byteShadows(a) {
			f.AddShadow(ir.Shadow{Of: o, Field: field, Granule: 1, Width: 1})
		}
	}
}

func reachesBuffer(f *ir.Function, a *check.Access) bool {
	return slices.ContainsFunc(a.Targets, func(o *ir.Object) bool { return check.IsBuffer(f, o) })
}

// markAccesses makes the chosen accesses to buffers mark their bytes.
func markAccesses(f *ir.Function, chosen func(*check.Access) bool) {
	list, accesses := check.FindAccesses(f)
	for _, a := range list {
		if reachesBuffer(f, a) && chosen(a) {
			addShadows(f, a)
		} else {
			delete(accesses, a.Value)
		}
	}
	// One mark of a page serves all parts of a vector or a small struct, as far as they stand in one block.
	touches := map[*ir.Value]*ir.Value{}  // by the condition, which the parts share with their Touch
	markedIn := map[*ir.Value]*ir.Block{} // by Touch
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.Touch && v.Aux.(ir.Extent).Size <= longestAccess {
			touches[v.Args[2]] = v
		}
		a := accesses[v]
		if a == nil {
			return v
		}
		mark := func(field ir.Field, offset *ir.Value, t ir.Type) {
			shadow, usable := check.ShadowOf(b, a.Object(), field, a.Inside())
			b.Emit(ir.Write, ir.Void, shadow, offset, usable, b.Const(t, t.Mask()))
		}
		if touch := touches[a.Inside()]; touch == nil {
			mark(pagesTouched, b.OpConst(ir.UDiv, a.Offset(), pageSize), ir.I8)
		} else if markedIn[touch] != b.Block {
			mark(pagesTouched, b.OpConst(ir.UDiv, touch.Args[1], pageSize), ir.I8)
			markedIn[touch] = b.Block
		}
		for _, field := range byteShadows(a) {
			mark(field, a.Offset(), a.AccessType().AsInt())
		}
		return v
	})
}

// Shadows are the fields that lead to a buffer's shadows.
var Shadows = []ir.Field{BytesRead, BytesWritten, pagesTouched}

// TakeRanges returns the bytes of a buffer that a launch has touched, given the contents of the buffer's shadows.
// It sets the shadows to zeros again.
func TakeRanges(contents func(ir.Field) []byte) (read, written []memory.Range) {
	pages := contents(pagesTouched)
	defer clear(pages)
	return takeMarked(contents(BytesRead), pages), takeMarked(contents(BytesWritten), pages)
}

// markedRuns yields the ranges of marked bytes that start within a part of a shadow.
func markedRuns(marks []byte, part memory.Range) iter.Seq[memory.Range] {
	return func(yield func(memory.Range) bool) {
		for at, end := part.Start, min(part.End, uint64(len(marks))); at < end; {
			skipped := bytes.IndexByte(marks[at:end], 0xff)
			if skipped < 0 {
				return
			}
			start := at + uint64(skipped)
			at = uint64(len(marks))
			if length := bytes.IndexByte(marks[start:], 0); length >= 0 {
				at = start + uint64(length)
			}
			if !yield(memory.Range{Start: start, End: at}) {
				return
			}
		}
	}
}

func takeMarked(marks, pages []byte) (ranges []memory.Range) {
	for touched := range markedRuns(pages, memory.Range{End: uint64(len(pages))}) {
		part := memory.Range{Start: touched.Start * pageSize, End: touched.End*pageSize + longestAccess}
		for r := range markedRuns(marks, part) {
			ranges = append(ranges, r)
			clear(marks[r.Start:r.End])
		}
	}
	return ranges
}
