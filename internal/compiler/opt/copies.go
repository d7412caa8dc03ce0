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
	offset  uint64
	typ     ir.Type
	padding bool // its bytes may belong to no member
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
			store := b.Emit(ir.Store, ir.Void, b.Offset(v.Args[0], p.offset), values[i])
			if p.padding {
				store.Int = ir.MaybePadding
			}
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
	for _, pointer := range v.Args {
		if t := pointee(pointer, v.Int); t != nil {
			l.add(t, 0)
			break
		}
	}
	l.pad(v.Int)
	return l.pieces
}

func mayHavePadding(v *ir.Value) bool {
	return slices.ContainsFunc(layoutOf(v), func(p piece) bool { return p.padding })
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
	return ir.IntType(8 * uint(size&-size))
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
func (l *layout) add(t *ir.DataType, offset uint64) {
	if t == nil || offset < l.end {
		return
	}
	switch t.Kind {
	case ir.ArrayData, ir.VectorData:
		for i := uint64(0); i < t.Count && t.Element != nil; i++ {
			l.add(t.Element, offset+i*t.Element.Size)
		}
	case ir.StructData:
		for _, member := range t.Members {
			l.add(member.Type, offset+member.Offset)
		}
	case ir.UnionData, ir.OpaqueData: // any of its bytes may be padding
	default:
		l.pad(offset)
		l.pieces = append(l.pieces, piece{offset: offset, typ: scalarType(t)})
		l.end = offset + t.Size
	}
}

// pad covers the bytes up to end with pieces of padding, each as wide as fits.
func (l *layout) pad(end uint64) {
	for l.end < end {
		t := l.word
		for l.end%t.Size() != 0 || l.end+t.Size() > end {
			t = ir.IntType(t.Bits() / 2)
		}
		l.pieces = append(l.pieces, piece{offset: l.end, typ: t, padding: true})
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
