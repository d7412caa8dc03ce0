package bitcode

import (
	"iter"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A step is one index of a getelementptr. It advances the pointer by offset + index*stride.
type step struct {
	index          llvm.Value
	offset, stride uint64
	record         llvm.Type // the struct whose member it selects, or nil
	result         llvm.Type // what the pointer then points to
}

func (m *importer) steps(gep llvm.Value) iter.Seq[step] {
	return func(yield func(step) bool) {
		t := gep.IndexedType()
		for i := 1; i < gep.OperandCount(); i++ {
			s := step{index: gep.Operand(i)}
			switch {
			case i == 1:
				s.stride = m.layout.Size(t)
			case t.Kind() == llvm.StructKind:
				member := int(s.index.Bits())
				s.record, s.offset, t = t, m.layout.Offset(t, member), t.Part(member)
			default:
				t = t.Part(0)
				s.stride = m.layout.Size(t)
			}
			if s.result = t; !yield(s) {
				return
			}
		}
	}
}

// elementPointer translates a getelementptr, an instruction or a constant.
func (t *translator) elementPointer(gep llvm.Value) *ir.Value {
	if gep.Type().Kind() != llvm.PointerKind {
		t.refuse("vectors of pointers are not supported")
	}
	pointer := t.scalar(gep.Operand(0))
	if member, ok := t.foldedMember(gep); ok {
		pointer = t.narrow(pointer, member)
	}
	var pending uint64 // constant steps add up
	for s, sized := range t.sizedSteps(gep) {
		pending += s.offset
		if index := t.scalar(s.index); index.Op == ir.Const {
			pending += s.stride * uint64(index.Type.Signed(index.Int))
		} else {
			pointer = emit.Element(t.b, pointer, t.b.Resize(index, ir.I64, ir.SExt), s.stride)
		}
		if s.record.IsNil() || s.result.Kind() != llvm.ArrayKind || t.library {
			continue
		}
		members, size := t.infer(s.record).Members, t.layout.Size(s.result)
		i := slices.IndexFunc(members, func(m ir.Member) bool { return m.Offset == s.offset && m.Type.Size == size })
		if i >= 0 && confines(members, i, sized) {
			pointer, pending = t.narrow(t.b.Offset(pointer, pending), members[i]), 0
		}
	}
	return t.b.Offset(pointer, pending)
}

// sizedSteps also says of each step whether what it selects is known to end where its type does. That holds for
// a variable, for an element of an array and for a member that another follows; not for all that a pointer may lead to.
func (m *importer) sizedSteps(gep llvm.Value) iter.Seq2[step, bool] {
	return func(yield func(step, bool) bool) {
		first, sized := true, false
		for s := range m.steps(gep) {
			switch {
			case first:
				first, sized = false, !s.index.IsZero() || m.isSized(gep.Operand(0), s.result)
			case s.record.IsNil():
				sized = true
			default:
				sized = sized || slices.ContainsFunc(m.infer(s.record).Members, func(later ir.Member) bool { return later.Offset > s.offset })
			}
			if !yield(s, sized) {
				return
			}
		}
	}
}

func (m *importer) isSized(pointer llvm.Value, t llvm.Type) (sized bool) {
	switch {
	case t.Kind() != llvm.StructKind:
	case pointer.Kind() == llvm.VariableValue:
		return pointer.ContentType() == t
	case pointer.Operation() == llvm.OpAlloca:
		return pointer.AllocatedType() == t
	case pointer.Operation() == llvm.OpGetElementPtr:
		for s, known := range m.sizedSteps(pointer) {
			sized = known && s.result == t
		}
	}
	return sized
}

// confines reports whether accesses through member i must stay inside it. An array of no elements is a marker.
// One at the end may be a tail of any length, unless it is known to be sized and has not the single element of that idiom.
func confines(members []ir.Member, i int, sized bool) bool {
	t := members[i].Type
	return t.Kind == ir.ArrayData && t.Size > 0 && (i < len(members)-1 || sized && t.Count > 1)
}

func (t *translator) narrow(pointer *ir.Value, member ir.Member) *ir.Value {
	if pointer.Op == ir.Narrow && pointer.Aux == member {
		return pointer
	}
	narrowed := t.b.EmitInt(ir.Narrow, ir.Ptr, member.Type.Size, pointer)
	narrowed.Aux = member
	return narrowed
}

// foldedMember returns the member of a struct that gep indexes, where Clang has folded
// away the step to it: it does so for the first member, at a constant address.
func (t *translator) foldedMember(gep llvm.Value) (member ir.Member, found bool) {
	array := gep.IndexedType()
	if t.library || array.Kind() != llvm.ArrayKind || gep.OperandCount() < 3 || !gep.Operand(1).IsZero() {
		return member, false
	}
	o, offset := t.locate(gep.Operand(0))
	if o == nil {
		return member, false
	}
	for inner := o.Type; inner != nil && offset < inner.Size; {
		switch inner.Kind {
		case ir.ArrayData:
			if offset == 0 && inner.Size == t.layout.Size(array) && inner.Count == uint64(array.PartCount()) {
				return member, found
			}
			inner, offset = inner.Element, offset%inner.Element.Size
		case ir.StructData:
			i := slices.IndexFunc(inner.Members, func(m ir.Member) bool { return offset-m.Offset < m.Type.Size })
			if i < 0 {
				return member, false
			}
			member, offset = inner.Members[i], offset-inner.Members[i].Offset
			found, inner = offset == 0 && confines(inner.Members, i, true), member.Type
		default:
			return member, false
		}
	}
	return member, false
}
