package bitcode

import (
	"iter"
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// This file translates getelementptr. Besides doing its arithmetic, it narrows a pointer that enters an array inside a
// struct to that array. In
//
//	struct { int a[4]; int b; } s;
//
// the access s.a[4] is then out of bounds, although it stays inside s.

// A step is one index of a getelementptr. It advances the pointer by offset + index*stride.
type step struct {
	index          llvm.Value
	offset, stride uint64
	record         llvm.Type // the struct whose member it selects, or nil
	result         llvm.Type // what the pointer then points to
}

// steps yields one step for each index of a getelementptr.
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
				s.record = t
				s.offset = m.layout.Offset(t, member)
				t = t.Part(member)
			default:
				t = t.Part(0)
				s.stride = m.layout.Size(t)
			}
			s.result = t
			if !yield(s) {
				return
			}
		}
	}
}

// elementPointer translates a getelementptr, which may be an instruction or a constant expression.
func (t *translator) elementPointer(gep llvm.Value) *ir.Value {
	if gep.Type().Kind() != llvm.PointerKind {
		t.refuse("vectors of pointers are not supported")
	}
	pointer := t.scalar(gep.Operand(0))
	if member, ok := t.foldedMember(gep); ok {
		pointer = t.narrow(pointer, member)
	}
	var pending uint64 // the sum of the constant steps that have not yet been added to the pointer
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
		members := t.infer(s.record).Members
		size := t.layout.Size(s.result)
		i := slices.IndexFunc(members, func(m ir.Member) bool { return m.Offset == s.offset && m.Type.Size == size })
		if i >= 0 && confines(members, i, sized) {
			pointer = t.narrow(t.b.Offset(pointer, pending), members[i])
			pending = 0
		}
	}
	return t.b.Offset(pointer, pending)
}

// sizedSteps is steps, and also reports for each step whether what it selects is known to end where its type ends.
// That is so for a variable, for an element of an array, and for a member that another member follows. It is not so for
// the target of an arbitrary pointer, which may have been allocated with extra room for its last member.
func (m *importer) sizedSteps(gep llvm.Value) iter.Seq2[step, bool] {
	return func(yield func(step, bool) bool) {
		first, sized := true, false
		for s := range m.steps(gep) {
			switch {
			case first:
				first = false
				sized = !s.index.IsZero() || m.isSized(gep.Operand(0), s.result)
			case s.record.IsNil():
				sized = true
			default:
				follows := func(member ir.Member) bool { return member.Offset > s.offset }
				sized = sized || slices.ContainsFunc(m.infer(s.record).Members, follows)
			}
			if !yield(s, sized) {
				return
			}
		}
	}
}

// isSized reports whether a pointer is known to point to a struct of type t that has no extra room at its end.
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

// confines reports whether accesses through member i of a struct must stay inside that member. Only arrays are
// confined, and not those of no elements, which merely mark a position. Programs use an array at the end of a struct as
// a tail of any length. So that one is confined only if the struct is known to be sized, and the array is not declared
// with one element, as such tails usually are.
func confines(members []ir.Member, i int, sized bool) bool {
	t := members[i].Type
	return t.Kind == ir.ArrayData && t.Size > 0 && (i < len(members)-1 || sized && t.Count > 1)
}

// narrow restricts a pointer, which points to the start of a member, to the bytes of that member.
func (t *translator) narrow(pointer *ir.Value, member ir.Member) *ir.Value {
	if pointer.Op == ir.Narrow && pointer.Aux == member {
		return pointer
	}
	narrowed := t.b.EmitInt(ir.Narrow, ir.Ptr, member.Type.Size, pointer)
	narrowed.Aux = member
	return narrowed
}

// foldedMember returns the member of a struct that gep indexes, in the case that the step to that member is missing.
// Clang folds that step away for the first member of a struct at a constant address, as it adds nothing to the address.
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
			offset %= inner.Element.Size
			inner = inner.Element
		case ir.StructData:
			i := slices.IndexFunc(inner.Members, func(m ir.Member) bool { return offset-m.Offset < m.Type.Size })
			if i < 0 {
				return member, false
			}
			member = inner.Members[i]
			offset -= member.Offset
			found = offset == 0 && confines(inner.Members, i, true)
			inner = member.Type
		default:
			return member, false
		}
	}
	return member, false
}
