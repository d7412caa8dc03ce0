package jit

import (
	"slices"
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

var atomics = map[ir.AtomicKind]struct {
	shared llvm.AtomicOperation
	op     ir.Op // which gives the new value from the old one and the operand
}{
	ir.AtomicStore: {shared: llvm.AtomicExchange}, ir.AtomicExchange: {shared: llvm.AtomicExchange},
	ir.AtomicAdd: {llvm.AtomicAdd, ir.Add}, ir.AtomicSub: {llvm.AtomicSub, ir.Sub},
	ir.AtomicAnd: {llvm.AtomicAnd, ir.And}, ir.AtomicOr: {llvm.AtomicOr, ir.Or}, ir.AtomicXor: {llvm.AtomicXor, ir.Xor},
	ir.AtomicSMin: {llvm.AtomicSMin, ir.SMin}, ir.AtomicSMax: {llvm.AtomicSMax, ir.SMax},
	ir.AtomicUMin: {llvm.AtomicUMin, ir.UMin}, ir.AtomicUMax: {llvm.AtomicUMax, ir.UMax},
}

// update performs an atomic operation for one lane after another.
func (e *emitter) update(v *ir.Value) {
	targets, open := e.region.Func.Targets(v.Args[0])
	shared := open || slices.ContainsFunc(targets, func(o *ir.Object) bool { return e.homes[o] == nil })
	kind, t := v.Aux.(ir.Atomicity).Kind, e.scalarType(v.Type)
	pointers := e.spill(e.lanePointers(e.placeOf(v.Args[0]), v.Args[1]))
	operand, expected := e.laneReader(v.Args[3]), e.laneReader(v.Args[4])
	results := e.spill(llvm.ConstZero(e.vectorType(v.Type)))
	pointer := func(lane llvm.Value) llvm.Value {
		return e.Load(e.context.Pointer(), e.Index(e.context.Pointer(), pointers, lane))
	}
	perform := func(lane llvm.Value) {
		at := pointer(lane)
		var old llvm.Value
		atomically := func() []llvm.Value { return []llvm.Value{e.updateShared(kind, at, operand(lane), expected(lane))} }
		plainly := func() []llvm.Value { return []llvm.Value{e.updateOwn(kind, v.Type, at, operand(lane), expected(lane))} }
		if shared {
			old = e.either(e.isAligned(at, v.Type, targets), atomically, func() []llvm.Value { return e.locked(plainly) })[0]
		} else {
			old = plainly()[0]
		}
		e.Store(e.Index(t, results, lane), old)
	}
	if lanes := e.enabled(v.Args[2]); shared {
		if e.shape(v.Args[1]).Kind == simd.Varying { // atomic instructions would wait for their cache misses one by one
			e.forEachLane(lanes, func(lane llvm.Value) { e.prefetchForWriting(pointer(lane)) })
		}
		e.forEachLane(lanes, perform)
	} else { // the loop would cost as much as the updates
		e.either(e.all(lanes), func() []llvm.Value {
			for lane := range e.lanes {
				perform(e.i64(uint64(lane)))
			}
			return nil
		}, func() []llvm.Value {
			e.forEachLane(lanes, perform)
			return nil
		})
	}
	e.define(v, e.Load(e.vectorType(v.Type), results))
}

func (e *emitter) prefetchForWriting(pointer llvm.Value) {
	const write, keep, data = 1, 3, 1
	e.Intrinsic("llvm.prefetch", []llvm.Type{pointer.Type()}, pointer, e.constant(ir.I32, write), e.constant(ir.I32, keep), e.constant(ir.I32, data))
}

// isAligned tests a pointer into any of some objects. An atomic instruction on a misaligned
// one may trap, or stall the whole machine. Shadows need no test.
func (e *emitter) isAligned(pointer llvm.Value, t ir.Type, objects []*ir.Object) llvm.Value {
	if len(objects) > 0 && objects[0].Shadow != nil {
		return llvm.Value{}
	}
	address := e.Cast(llvm.OpPtrToInt, pointer, e.scalarType(ir.I64))
	return e.Compare(llvm.TestEQ, e.Binary(llvm.OpAnd, address, e.i64(t.Size()-1)), e.i64(0))
}

// locked emits code that one thread of the process runs at a time.
func (e *emitter) locked(emit func() []llvm.Value) []llvm.Value {
	lock, spin, held := e.framePointer(unsafe.Offsetof(frame{}.lock)), e.newBlock(), e.newBlock()
	e.Jump(spin)
	e.MoveTo(spin)
	e.Branch(e.Compare(llvm.TestEQ, e.Atomic(llvm.AtomicExchange, lock, e.i64(1)), e.i64(0)), held, spin)
	e.MoveTo(held)
	results := emit()
	e.Atomic(llvm.AtomicExchange, lock, e.i64(0))
	return results
}

// spill puts a vector on the stack, where its lanes can be indexed.
func (e *emitter) spill(vector llvm.Value) llvm.Value {
	pointer := e.entry.Alloca(vector.Type(), cacheLine)
	e.Store(pointer, vector)
	return pointer
}

func (e *emitter) laneReader(v *ir.Value) func(lane llvm.Value) llvm.Value {
	if e.shape(v).Uniform() {
		return func(llvm.Value) llvm.Value { return e.base(v) }
	}
	t, lanes := e.scalarType(v.Type), e.spill(e.vector(v))
	return func(lane llvm.Value) llvm.Value { return e.Load(t, e.Index(t, lanes, lane)) }
}

func (e *emitter) updateShared(kind ir.AtomicKind, at, operand, expected llvm.Value) llvm.Value {
	switch kind {
	case ir.AtomicLoad:
		return e.LoadAtomic(operand.Type(), at)
	case ir.AtomicCompareExchange:
		return e.CompareExchange(at, expected, operand)
	}
	return e.Atomic(atomics[kind].shared, at, operand)
}

// updateOwn needs no atomic instruction, as one thread runs a whole group.
func (e *emitter) updateOwn(kind ir.AtomicKind, t ir.Type, at, operand, expected llvm.Value) llvm.Value {
	old := e.Load(operand.Type(), at)
	switch kind {
	case ir.AtomicLoad:
	case ir.AtomicStore, ir.AtomicExchange:
		e.Store(at, operand)
	case ir.AtomicCompareExchange:
		e.Store(at, e.Select(e.Compare(llvm.TestEQ, old, expected), operand, old))
	default:
		e.Store(at, e.operate(atomics[kind].op, t, t, old, operand))
	}
	return old
}
