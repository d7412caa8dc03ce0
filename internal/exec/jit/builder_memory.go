package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A variable is a stack slot that LLVM will turn into SSA form.
type variable struct {
	pointer llvm.Value
	typ     llvm.Type
}

// newVariable returns a variable that is set to initial at the current place in the code.
func (b *builder) newVariable(initial llvm.Value) variable {
	v := variable{b.entry.Alloca(initial.Type(), 1), initial.Type()}
	b.set(v, initial)
	return v
}

func (b *builder) get(v variable) llvm.Value    { return b.Load(v.typ, v.pointer) }
func (b *builder) set(v variable, x llvm.Value) { b.Store(v.pointer, x) }

// advance adds bytes to a pointer. If either is a vector, so is the result.
func (b *builder) advance(pointer, bytes llvm.Value) llvm.Value {
	return b.Index(b.scalarType(ir.I8), pointer, bytes)
}

// spill puts a vector on the stack, where its lanes can be indexed, and returns the pointer to it.
func (b *builder) spill(vector llvm.Value) llvm.Value {
	pointer := b.entry.Alloca(vector.Type(), cacheLine)
	b.Store(pointer, vector)
	return pointer
}

// loadLane reads one lane of a vector that was spilled.
func (b *builder) loadLane(element llvm.Type, spilled, lane llvm.Value) llvm.Value {
	return b.Load(element, b.Index(element, spilled, lane))
}

func (b *builder) loadMasked(t llvm.Type, at, mask llvm.Value) llvm.Value {
	return b.Intrinsic("llvm.masked.load", []llvm.Type{t, at.Type()}, at, b.i32(1), mask, llvm.ConstZero(t))
}

func (b *builder) storeMasked(at, contents, mask llvm.Value) {
	b.Intrinsic("llvm.masked.store", []llvm.Type{contents.Type(), at.Type()}, contents, at, b.i32(1), mask)
}

// gather reads through each pointer of a mask's lanes. The other lanes of the result are zero.
func (b *builder) gather(element llvm.Type, pointers, mask llvm.Value) llvm.Value {
	t := element.Vector(b.lanes)
	overloads := []llvm.Type{t, pointers.Type()}
	return b.Intrinsic("llvm.masked.gather", overloads, pointers, b.i32(1), b.orAll(mask), llvm.ConstZero(t))
}

// scatter writes through each pointer of a mask's lanes, from the lowest lane to the highest.
func (b *builder) scatter(values, pointers, mask llvm.Value) {
	overloads := []llvm.Type{values.Type(), pointers.Type()}
	b.Intrinsic("llvm.masked.scatter", overloads, values, pointers, b.i32(1), b.orAll(mask))
}

// zero clears some bytes.
func (b *builder) zero(pointer llvm.Value, size uint64) {
	overloads := []llvm.Type{pointer.Type(), b.scalarType(ir.I64)}
	b.Intrinsic("llvm.memset", overloads, pointer, b.constant(ir.I8, 0), b.i64(size), b.constant(ir.I1, 0))
}

// The purposes of a prefetch, as llvm.prefetch numbers them.
const (
	forReading = 0
	forWriting = 1
)

func (b *builder) prefetch(pointer llvm.Value, purpose int64) {
	const keepInCache, dataCache = 3, 1
	overloads := []llvm.Type{pointer.Type()}
	b.Intrinsic("llvm.prefetch", overloads, pointer, b.i32(purpose), b.i32(keepInCache), b.i32(dataCache))
}
