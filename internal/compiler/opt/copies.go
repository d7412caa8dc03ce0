package opt

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// maxSplitSize is the largest copy or fill that becomes straight-line code. Larger ones become loops.
const maxSplitSize = 512

// A piece is one load or store of a split copy.
type piece struct {
	offset uint64
	typ    ir.Type
	flags  uint64 // the Int of its store
}

// unknownBytes are the flags for a part of a copy of which nothing says what it holds, such as a union.
const unknownBytes = ir.MaybePadding | ir.MaybeUnused

// A region is a part of the type that is copied.
type region struct {
	inStruct bool
	inArray  bool // which lies in a struct
	// started is nil outside the structs that are elements of such an array. It says that a scalar of the element has
	// had its flags.
	started      *bool
	inInnerArray bool // which lies in such an element
}

// inside returns the region of the members or elements of a type that lies in this one.
func (r region) inside(t *ir.DataType) region {
	switch t.Kind {
	case ir.ArrayData:
		r.inArray = r.inStruct
		r.inInnerArray = r.started != nil
	case ir.StructData:
		r.inStruct = true
		if r.inArray && r.started == nil {
			r.started = new(bool)
		}
	}
	return r
}

// nextFlags returns the flags for the store of the region's next scalar.
func (r region) nextFlags() uint64 {
	switch {
	case !r.inArray:
		return 0
	case r.started == nil || r.inInnerArray:
		return ir.MaybeUnused
	case *r.started:
		return ir.MaybeUnused | ir.ContinuesElement
	}
	*r.started = true
	return ir.MaybeUnused | ir.StartsElement
}

// hasUnknownMembers reports whether a type, which may be nil, leaves open which of its bytes hold values.
func hasUnknownMembers(t *ir.DataType) bool {
	if t == nil {
		return true
	}
	lacksElement := (t.Kind == ir.ArrayData || t.Kind == ir.VectorData) && t.Element == nil
	return lacksElement || t.Kind == ir.UnionData || t.Kind == ir.OpaqueData
}

// splitCopies turns small copies and fills, such as the assignment of a struct, into loads and stores. It guesses the
// type that is moved and makes one piece for each member, so that pointers stay pointers and padding is known.
// With a wrong guess the pieces still move every byte.
func splitCopies(f *ir.Function) (changed bool) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.Copy && v.Op != ir.Fill || v.Int > maxSplitSize {
			return v
		}
		changed = true
		pieces := layoutOf(v)
		values := make([]*ir.Value, len(pieces))
		for i, p := range pieces {
			if v.Op == ir.Copy {
				values[i] = b.Emit(ir.Load, p.typ, b.Offset(v.Args[1], p.offset))
			} else {
				values[i] = repeatByte(b, v.Args[1], p.typ)
			}
		}
		for i, p := range pieces {
			b.EmitInt(ir.Store, ir.Void, p.flags, b.Offset(v.Args[0], p.offset), values[i])
		}
		return nil
	})
	return changed
}

// repeatByte returns a value of type t whose bytes all equal an I8.
func repeatByte(b *ir.Builder, value *ir.Value, t ir.Type) *ir.Value {
	if value.IsConst(0) {
		return b.Const(t, 0)
	}
	wide := b.Resize(value, ir.IntType(t.Bits()), ir.ZExt)
	return b.Reinterpret(b.OpConst(ir.Mul, wide, 0x0101010101010101), t)
}

// layoutOf returns the pieces of a copy or fill, in the order of their offsets.
func layoutOf(v *ir.Value) []piece {
	l := layout{word: wordType(v)}
	if t := movedType(v); t != nil {
		l.add(t, 0, region{})
	} else {
		l.pad(v.Int, unknownBytes)
	}
	l.pad(v.Int, ir.MaybePadding)
	return l.pieces
}

// movedType guesses the type that a copy or fill moves. It may return nil.
func movedType(v *ir.Value) *ir.DataType {
	for _, pointer := range v.Args {
		if t := pointee(pointer, v.Int); t != nil {
			return t
		}
	}
	return nil
}

// wordType returns the type in which a copy or fill moves bytes that it knows nothing about:
// the widest, of up to 4 bytes, that divides its size and the alignment of its pointers.
func wordType(v *ir.Value) ir.Type {
	size := v.Int | 4
	for _, arg := range v.Args {
		if arg.Op == ir.Access {
			size |= max(arg.Aux.(ir.Extent).Align, 1)
		}
	}
	return ir.IntType(8 * uint(lowestBit(size)))
}

// pointee guesses the type of the given size that a pointer points to.
// It takes each variable offset for an index into some array.
func pointee(pointer *ir.Value, size uint64) *ir.DataType {
	var offset uint64
	derived := []ir.Op{ir.PtrAdd, ir.Narrow, ir.Access, ir.Recall}
	for ; slices.Contains(derived, pointer.Op); pointer = pointer.Args[0] {
		if pointer.Op == ir.PtrAdd {
			bytes, _ := analysis.Constant(pointer.Args[1])
			offset += bytes
		}
	}
	if pointer.Op != ir.Addr {
		return nil
	}
	for t, at := range pointer.Aux.(*ir.Object).Type.Enclosing(offset) {
		if at == 0 && t.Size == size {
			return t
		}
	}
	return nil
}

// A layout gathers the pieces of a copy or fill.
type layout struct {
	word   ir.Type // for bytes that belong to no known member
	pieces []piece
	end    uint64 // of the last piece
}

// add covers the scalars of a type that starts at an offset.
func (l *layout) add(t *ir.DataType, offset uint64, in region) {
	if t == nil || offset < l.end {
		return
	}
	l.pad(offset, ir.MaybePadding)
	in = in.inside(t)
	switch {
	case hasUnknownMembers(t):
		l.pad(offset+t.Size, unknownBytes)
	case t.Kind == ir.ArrayData || t.Kind == ir.VectorData:
		for i := range t.Count {
			l.add(t.Element, offset+i*t.Element.Size, in)
		}
	case t.Kind == ir.StructData:
		for _, member := range t.Members {
			l.add(member.Type, offset+member.Offset, in)
		}
	default:
		l.pieces = append(l.pieces, piece{offset: offset, typ: scalarType(t), flags: in.nextFlags()})
		l.end = offset + t.Size
	}
}

// pad covers the bytes up to end with pieces that have some flags, each as wide as fits.
func (l *layout) pad(end, flags uint64) {
	for l.end < end {
		t := l.word
		for l.end%t.Size() != 0 || l.end+t.Size() > end {
			t = ir.IntType(t.Bits() / 2)
		}
		l.pieces = append(l.pieces, piece{offset: l.end, typ: t, flags: flags})
		l.end += t.Size()
	}
}

func scalarType(t *ir.DataType) ir.Type {
	switch {
	case t.Kind == ir.PointerData:
		return ir.Ptr
	case t.Kind == ir.FloatData && t.Size == 4:
		return ir.F32
	case t.Kind == ir.FloatData && t.Size == 8:
		return ir.F64
	}
	return ir.IntType(8 * uint(t.Size))
}
