package opt

import "clinic/internal/compiler/ir"

// A stretch is some consecutive bytes of a copy or fill that is too large to split.
type stretch struct {
	offset, size uint64
	flags        uint64 // the Int of its stores
	// An array whose elements have stores with several flags lists the stretches of one element.
	element     []stretch
	elementSize uint64
}

// stretchesOf divides a copy or fill into as few stretches as keep apart the bytes whose stores have different flags.
func stretchesOf(v *ir.Value) []stretch {
	return appendStretches(nil, movedType(v), 0, v.Int, region{})
}

// appendStretches adds the stretches of a type that has some size and starts at an offset.
func appendStretches(list []stretch, t *ir.DataType, offset, size uint64, in region) []stretch {
	if hasUnknownMembers(t) {
		return appendPlain(list, offset, size, unknownBytes)
	}
	in = in.inside(t)
	switch {
	case t.Kind == ir.StructData:
		end := offset
		for _, member := range t.Members {
			if start := offset + member.Offset; member.Type != nil && start >= end {
				list = appendPlain(list, end, start-end, ir.MaybePadding)
				list = appendStretches(list, member.Type, start, member.Type.Size, in)
				end = start + member.Type.Size
			}
		}
		return appendPlain(list, end, offset+size-end, ir.MaybePadding)
	case t.Kind == ir.VectorData:
		lanes := t.Count * t.Element.Size
		list = appendPlain(list, offset, lanes, in.nextFlags())
		return appendPlain(list, offset+lanes, size-lanes, ir.MaybePadding)
	case t.Kind != ir.ArrayData || size == 0:
		return appendPlain(list, offset, size, in.nextFlags())
	}
	element := appendStretches(nil, t.Element, 0, t.Element.Size, in)
	if len(element) == 1 && element[0].element == nil {
		return appendPlain(list, offset, size, element[0].flags)
	}
	return append(list, stretch{offset: offset, size: size, element: element, elementSize: t.Element.Size})
}

// appendPlain adds bytes whose stores all have the same flags.
func appendPlain(list []stretch, offset, size, flags uint64) []stretch {
	switch last := len(list) - 1; {
	case size == 0:
	case last >= 0 && list[last].element == nil && list[last].flags == flags:
		list[last].size += size
	default:
		list = append(list, stretch{offset: offset, size: size, flags: flags})
	}
	return list
}

// loopOverWords expands some stretches of a copy or fill, whose offsets count from start. No access is wider than word.
func (r *resolver) loopOverWords(v *ir.Value, stretches []stretch, start *ir.Value, word uint64) {
	for _, s := range stretches {
		step := lowestBit(word | s.offset | s.size)
		if s.element != nil {
			step = s.elementSize
		}
		move := func(index *ir.Value) {
			offset := r.Op(ir.Add, r.OpConst(ir.Add, start, s.offset), r.OpConst(ir.Mul, index, step))
			if s.element != nil {
				r.loopOverWords(v, s.element, offset, lowestBit(word|s.offset|step))
			} else {
				r.moveWord(v, offset, ir.IntType(8*uint(step)), s.flags)
			}
		}
		if s.size == step {
			move(r.Const(ir.I64, 0))
		} else {
			r.Repeat(s.size/step, move)
		}
	}
}

// moveWord emits the part of a copy or fill that lies at one offset.
func (r *resolver) moveWord(v, offset *ir.Value, word ir.Type, flags uint64) {
	advanced := func(v *ir.Value) *pointer {
		p := *r.pointer(v)
		p.offset = r.Op(ir.Add, p.offset, offset)
		return &p
	}
	var value *ir.Value
	if v.Op == ir.Copy {
		value = r.read(advanced(v.Args[1]), word)
	} else {
		value = repeatByte(r.Builder, v.Args[1], word)
	}
	to := advanced(v.Args[0])
	r.EmitInt(ir.Write, ir.Void, flags, to.object, to.offset, to.inside, value)
}

func lowestBit(n uint64) uint64 { return n & -n }
