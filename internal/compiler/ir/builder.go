package ir

import "slices"

// A Builder appends values to a block. It never simplifies them.
type Builder struct {
	Func  *Function
	Block *Block
	Pos   *Pos // given to each new value
}

// Append adds a value, which must not be in a block yet, to the end of the builder's block.
func (b *Builder) Append(v *Value) *Value {
	v.Block = b.Block
	b.Block.Values = append(b.Block.Values, v)
	return v
}

// Emit appends an operation.
func (b *Builder) Emit(op Op, t Type, args ...*Value) *Value {
	v := b.Func.NewValue(op, t, args...)
	v.Pos = b.Pos
	return b.Append(v)
}

// EmitInt appends an operation that has an Int.
func (b *Builder) EmitInt(op Op, t Type, n uint64, args ...*Value) *Value {
	v := b.Emit(op, t, args...)
	v.Int = n
	return v
}

// EmitAux appends an operation that has an Aux.
func (b *Builder) EmitAux(op Op, t Type, aux any, args ...*Value) *Value {
	v := b.Emit(op, t, args...)
	v.Aux = aux
	return v
}

// Const returns a constant.
func (b *Builder) Const(t Type, bits uint64) *Value { return b.Func.Const(t, bits) }

// Op appends a comparison, or an operation whose result has the type of its first argument.
func (b *Builder) Op(op Op, args ...*Value) *Value {
	if op.IsComparison() {
		return b.Emit(op, I1, args...)
	}
	return b.Emit(op, args[0].Type, args...)
}

// OpConst is Op with a constant of x's type as the second argument.
func (b *Builder) OpConst(op Op, x *Value, bits uint64) *Value {
	return b.Op(op, x, b.Const(x.Type, bits))
}

// Not inverts every bit of x.
func (b *Builder) Not(x *Value) *Value { return b.OpConst(Xor, x, ^uint64(0)) }

// NonZero tests whether any bit of the integer x is set.
func (b *Builder) NonZero(x *Value) *Value { return b.OpConst(Ne, x, 0) }

// All returns the conjunction of some conditions.
func (b *Builder) All(first *Value, rest ...*Value) *Value {
	for _, condition := range rest {
		first = b.Op(And, first, condition)
	}
	return first
}

// Select appends a Select.
func (b *Builder) Select(condition, yes, no *Value) *Value {
	return b.Emit(Select, yes.Type, condition, yes, no)
}

// Resize converts an integer to the type t. If t is wider it applies extend, which is ZExt or SExt.
func (b *Builder) Resize(x *Value, t Type, extend Op) *Value {
	switch {
	case t.Bits() > x.Type.Bits():
		return b.Emit(extend, t, x)
	case t.Bits() < x.Type.Bits():
		return b.Emit(Trunc, t, x)
	}
	return x
}

// Reinterpret gives the bits of x the type t, which has the same width.
func (b *Builder) Reinterpret(x *Value, t Type) *Value {
	switch {
	case x.Type == t:
		return x
	case x.Type == Ptr:
		return b.Reinterpret(b.Emit(PtrToInt, I64, x), t)
	case t == Ptr:
		return b.Emit(IntToPtr, Ptr, b.Reinterpret(x, I64))
	}
	return b.Emit(Bitcast, t, x)
}

// Offset advances a pointer by a constant number of bytes.
func (b *Builder) Offset(pointer *Value, bytes uint64) *Value {
	if bytes == 0 {
		return pointer
	}
	return b.Emit(PtrAdd, Ptr, pointer, b.Const(I64, bytes))
}

// Info reads a field of an object.
func (b *Builder) Info(object *Value, field Field) *Value {
	return b.EmitInt(Info, field.Type(), uint64(field), object)
}

// Fits tests whether an access of some bytes, at least 1, at an offset lies within size bytes. The test cannot
// overflow, and fails for a negative offset.
func (b *Builder) Fits(offset *Value, bytes uint64, size *Value) *Value {
	return b.Op(ULt, offset, b.OpConst(Sub, b.OpConst(UMax, size, bytes-1), bytes-1))
}

// ObjectBits is the number of bits in the result of [Builder.ShortIndex].
const ObjectBits = 16

// ShortIndex returns the index of an object as an I32, or 0 if the index does not fit in ObjectBits. Only an object
// that [Find] added at run time can have so large an index.
func (b *Builder) ShortIndex(object *Value) *Value {
	index := b.Reinterpret(object, I32)
	return b.Select(b.OpConst(ULt, index, 1<<ObjectBits), index, b.Const(I32, 0))
}

// Call calls a function and returns its results.
func (b *Builder) Call(callee *Function, args ...*Value) []*Value {
	call := b.EmitAux(Call, Tuple, callee, args...)
	results := make([]*Value, len(callee.Results))
	for i, t := range callee.Results {
		results[i] = b.EmitInt(Extract, t, uint64(i), call)
	}
	return results
}

// Phi adds a phi to the builder's block, after those that it has.
func (b *Builder) Phi(t Type, args ...*Value) *Value {
	phi := b.Func.NewValue(Phi, t, args...)
	phi.Block = b.Block
	phi.Pos = b.Pos
	b.Block.Values = slices.Insert(b.Block.Values, len(b.Block.Phis()), phi)
	return phi
}

// Jump ends the block with a jump.
func (b *Builder) Jump(to *Block) {
	b.Emit(Jump, Void)
	b.Block.AddEdge(to)
}

// Branch ends the block with a conditional branch. The two targets must differ.
func (b *Builder) Branch(condition *Value, yes, no *Block) {
	b.Emit(Branch, Void, condition)
	b.Block.AddEdge(yes)
	b.Block.AddEdge(no)
}
