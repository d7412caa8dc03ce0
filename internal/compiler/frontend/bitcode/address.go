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
// the access s.a[4] is then out of bounds, although it stays inside s. rows.go does the same for the rows of an array.

// A step is one index of a getelementptr. It advances the pointer by offset + index*stride.
type step struct {
	index          llvm.Value
	offset, stride uint64
	record         llvm.Type // the struct whose member it selects, or nil
	array          llvm.Type // the array or vector whose element it selects, or nil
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
				s.array = t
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
		pointer = t.narrow(pointer, member, member.Type.Size)
	}
	var pending uint64 // the sum of the constant steps that have not yet been added to the pointer
	narrowTo := func(member ir.Member, size uint64) {
		pointer = t.narrow(t.b.Offset(pointer, pending), member, size)
		pending = 0
	}
	isFirst, inRow := true, false
	for s := range t.steps(gep) {
		if inRow && !t.library && t.isAccessedAtOnce(gep) {
			narrowTo(ir.Member{}, t.layout.Size(s.array))
		}
		inRow = s.selectsRow() || isFirst && t.startsInRow(gep)
		isFirst = false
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
		if i >= 0 && confines(members, i) {
			narrowTo(members[i], size)
		}
	}
	return t.b.Offset(pointer, pending)
}

// confines reports whether accesses through member i of a struct must stay inside that member. Only arrays are
// confined, and not those of no elements, which merely mark a position. Nor is an array of one element at the end of a
// struct, which programs use as a tail of any length.
func confines(members []ir.Member, i int) bool {
	t := members[i].Type
	return t.Kind == ir.ArrayData && t.Size > 0 && (i < len(members)-1 || t.Count > 1)
}

// narrow restricts a pointer, which points to the start of a member or a row, to the bytes of that.
func (t *translator) narrow(pointer *ir.Value, member ir.Member, size uint64) *ir.Value {
	if pointer.Op == ir.Narrow && pointer.Aux == member && pointer.Int == size {
		return pointer
	}
	narrowed := t.b.EmitInt(ir.Narrow, ir.Ptr, size, pointer)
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
			found = offset == 0 && confines(inner.Members, i)
			inner = member.Type
		default:
			return member, false
		}
	}
	return member, false
}
