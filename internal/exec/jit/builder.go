package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// A builder writes one LLVM function that works on vectors of some number of lanes. It knows nothing of the kernel.
//
// Wherever its methods, or the emitter's, take a truth value or a mask of lanes, a null llvm.Value stands for true
// or for all lanes. No code is then emitted to test it.
type builder struct {
	llvm.Builder
	context  llvm.Context
	module   llvm.Module
	function llvm.Value
	// entry appends to the function's first block, which has the variables and what never changes in a launch.
	entry    llvm.Builder
	features features
	lanes    int
}

// newBuilder returns a builder for a function that has no blocks yet. The caller must call dispose.
func newBuilder(context llvm.Context, module llvm.Module, function llvm.Value, features features, lanes int) builder {
	b := builder{
		Builder:  context.NewBuilder(module),
		entry:    context.NewBuilder(module),
		context:  context,
		module:   module,
		function: function,
		features: features,
		lanes:    lanes,
	}
	context.AddFlag(function, -1, "nounwind")
	switch {
	case features.avx512:
		context.AddSetting(function, "prefer-vector-width", "512")
		context.AddSetting(function, "min-legal-vector-width", "512")
		context.AddSetting(function, "tune-cpu", "icelake-server")
	case features.avx2:
		// Tuned for other processors, LLVM replaces a gather by a load for each lane.
		// That runs no faster, and takes four times as long to compile.
		context.AddSetting(function, "tune-cpu", "skylake")
	}
	return b
}

func (b *builder) dispose() {
	b.entry.Dispose()
	b.Dispose()
}

// defineBody gives the function its first block, followed by the code that emit writes.
func (b *builder) defineBody(emit func()) {
	first, body := b.newBlock(), b.newBlock()
	b.entry.MoveTo(first)
	b.MoveTo(body)
	emit()
	b.entry.Jump(body)
}

func (b *builder) newBlock() llvm.Block { return b.context.AddBlock(b.function) }

func (b *builder) scalarType(t ir.Type) llvm.Type {
	switch t {
	case ir.F32:
		return b.context.Float()
	case ir.F64:
		return b.context.Double()
	}
	return b.context.Int(t.Bits())
}

func (b *builder) vectorType(t ir.Type) llvm.Type { return b.scalarType(t).Vector(b.lanes) }

func isScalar(x llvm.Value) bool { return x.Type().Lanes() == 0 }

// typeLike returns a scalar type if x is a scalar, and otherwise a vector type as wide as x.
func typeLike(x llvm.Value, scalar llvm.Type) llvm.Type {
	if isScalar(x) {
		return scalar
	}
	return scalar.Vector(x.Type().Lanes())
}

func (b *builder) constant(t ir.Type, bits uint64) llvm.Value {
	return b.Cast(llvm.OpBitCast, llvm.ConstInt(b.context.Int(t.Bits()), bits&t.Mask()), b.scalarType(t))
}

func (b *builder) i64(n uint64) llvm.Value { return b.constant(ir.I64, n) }
func (b *builder) i32(n int64) llvm.Value  { return b.constant(ir.I32, uint64(n)) }

// constantLike returns a constant that is a vector if x is one.
func (b *builder) constantLike(x llvm.Value, t ir.Type, bits uint64) llvm.Value {
	if isScalar(x) {
		return b.constant(t, bits)
	}
	return llvm.ConstVector(slices.Repeat([]llvm.Value{b.constant(t, bits)}, x.Type().Lanes()))
}

func (b *builder) constantVector(t ir.Type, offsets simd.Offsets) llvm.Value {
	lanes := make([]llvm.Value, b.lanes)
	for lane := range lanes {
		lanes[lane] = b.constant(t, uint64(offsets.At(lane)))
	}
	return llvm.ConstVector(lanes)
}

func (b *builder) add(x, y llvm.Value) llvm.Value { return b.Binary(llvm.OpAdd, x, y) }
func (b *builder) sub(x, y llvm.Value) llvm.Value { return b.Binary(llvm.OpSub, x, y) }
func (b *builder) mul(x, y llvm.Value) llvm.Value { return b.Binary(llvm.OpMul, x, y) }
func (b *builder) or(x, y llvm.Value) llvm.Value  { return b.Binary(llvm.OpOr, x, y) }

// and returns the bitwise conjunction of its operands, leaving out those that are null.
func (b *builder) and(operands ...llvm.Value) (all llvm.Value) {
	for _, operand := range operands {
		switch {
		case operand.IsNil():
		case all.IsNil():
			all = operand
		default:
			all = b.Binary(llvm.OpAnd, all, operand)
		}
	}
	return all
}

// subtractOrZero returns x - y for unsigned numbers, or 0 if y is the greater.
func (b *builder) subtractOrZero(x, y llvm.Value) llvm.Value {
	return b.Intrinsic("llvm.usub.sat", []llvm.Type{x.Type()}, x, y)
}

// orAll returns a mask that is not null: a null one becomes a constant with all lanes.
func (b *builder) orAll(mask llvm.Value) llvm.Value {
	if mask.IsNil() {
		return b.Not(llvm.ConstZero(b.vectorType(ir.I1)))
	}
	return mask
}

// packed returns a mask as an integer with exactly one bit for each lane.
func (b *builder) packed(mask llvm.Value) llvm.Value {
	return b.Cast(llvm.OpBitCast, b.orAll(mask), b.context.Int(uint(b.lanes)))
}

// unpacked returns the mask that the low bits of a number describe.
func (b *builder) unpacked(bits llvm.Value, lanes int) llvm.Value {
	return b.Cast(llvm.OpBitCast, b.Resize(bits, b.context.Int(uint(lanes))), b.scalarType(ir.I1).Vector(lanes))
}

// maskBits returns a mask as an I64.
func (b *builder) maskBits(mask llvm.Value) llvm.Value {
	return b.Resize(b.packed(mask), b.scalarType(ir.I64))
}

// any tests whether a mask has some lane.
func (b *builder) any(mask llvm.Value) llvm.Value {
	bits := b.packed(mask)
	return b.Compare(llvm.TestNE, bits, llvm.ConstZero(bits.Type()))
}

// all tests whether a mask has every lane.
func (b *builder) all(mask llvm.Value) llvm.Value {
	return b.Compare(llvm.TestEQ, b.packed(mask), b.packed(llvm.Value{}))
}

// repeat emits a loop over the I64 numbers from 0 up to count, which is at least 1.
func (b *builder) repeat(count uint64, body func(index llvm.Value)) {
	if count == 1 {
		body(b.i64(0))
		return
	}
	counter := b.newVariable(b.i64(0))
	header, after := b.newBlock(), b.newBlock()
	b.Jump(header)
	b.MoveTo(header)
	index := b.get(counter)
	body(index)
	next := b.add(index, b.i64(1))
	b.set(counter, next)
	b.Branch(b.Compare(llvm.TestULT, next, b.i64(count)), header, after)
	b.MoveTo(after)
}
