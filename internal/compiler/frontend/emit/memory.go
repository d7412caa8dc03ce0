package emit

import "clinic/internal/compiler/ir"

// Element returns a pointer to element number index, an I64, of an array whose elements have the given size.
func Element(b *ir.Builder, array, index *ir.Value, size uint64) *ir.Value {
	switch {
	case index.Op == ir.Const:
		return b.Offset(array, index.Int*size)
	case size != 1:
		index = b.OpConst(ir.Mul, index, size)
	}
	return b.Emit(ir.PtrAdd, ir.Ptr, array, index)
}

// Temporary returns the address of a new private variable without a name.
func Temporary(b *ir.Builder, size, align uint64) *ir.Value {
	o := &ir.Object{Space: ir.Private, Size: size, Align: align}
	b.EmitAux(ir.Begin, ir.Void, o)
	return b.EmitAux(ir.Addr, ir.Ptr, o)
}

// Access emits the ir.Access that comes before size bytes are read or written, and returns the pointer to use for them.
// Like the functions below, it fills in the extent's size and mode, and takes its other fields from the caller.
func Access(b *ir.Builder, pointer *ir.Value, extent ir.Extent, size uint64, mode ir.Mode) *ir.Value {
	extent.Size = size
	extent.Mode = mode
	return b.EmitAux(ir.Access, ir.Ptr, extent, pointer)
}

// LoadLanes reads count consecutive values of one type in one access.
func LoadLanes(b *ir.Builder, pointer *ir.Value, extent ir.Extent, t ir.Type, count int) []*ir.Value {
	access := Access(b, pointer, extent, uint64(count)*t.Size(), ir.Reads)
	lanes := make([]*ir.Value, count)
	for i := range lanes {
		lanes[i] = b.Emit(ir.Load, t, b.Offset(access, uint64(i)*t.Size()))
	}
	return lanes
}

// StoreLanes writes consecutive values of one type in one access.
func StoreLanes(b *ir.Builder, pointer *ir.Value, extent ir.Extent, lanes ...*ir.Value) {
	size := lanes[0].Type.Size()
	access := Access(b, pointer, extent, uint64(len(lanes))*size, ir.Writes)
	for i, lane := range lanes {
		b.Emit(ir.Store, ir.Void, b.Offset(access, uint64(i)*size), lane)
	}
}

// Copy copies size bytes, in one access that reads them and one that writes them.
func Copy(b *ir.Builder, to *ir.Value, written ir.Extent, from *ir.Value, read ir.Extent, size uint64) {
	source := Access(b, from, read, size, ir.Reads)
	target := Access(b, to, written, size, ir.Writes)
	b.EmitInt(ir.Copy, ir.Void, size, target, source)
}
