package jit

import (
	"slices"
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// atomicInstructions has the kinds of atomic operation on integers, other than loads and compare-exchanges.
var atomicInstructions = map[ir.AtomicKind]llvm.AtomicOperation{
	ir.AtomicStore: llvm.AtomicExchange, ir.AtomicExchange: llvm.AtomicExchange,
	ir.AtomicAdd: llvm.AtomicAdd, ir.AtomicSub: llvm.AtomicSub,
	ir.AtomicAnd: llvm.AtomicAnd, ir.AtomicOr: llvm.AtomicOr, ir.AtomicXor: llvm.AtomicXor,
	ir.AtomicSMin: llvm.AtomicSMin, ir.AtomicSMax: llvm.AtomicSMax,
	ir.AtomicUMin: llvm.AtomicUMin, ir.AtomicUMax: llvm.AtomicUMax,
}

// fence emits an ir.Fence. One thread runs a whole group, so only a fence between groups needs an instruction.
func (e *emitter) fence(v *ir.Value) {
	flags := v.Args[0]
	mayBeGlobal := flags.Op != ir.Const || flags.Int&(ir.FenceGlobal|ir.FenceImages) != 0
	if v.Aux.(ir.Atomicity).Scope == ir.DeviceScope && mayBeGlobal {
		e.Fence()
	}
}

// update performs an atomic operation for one lane after another.
// It needs atomic instructions only for memory that other threads can reach.
func (e *emitter) update(v *ir.Value) {
	targets, open := e.region.Func.Targets(v.Args[0])
	shared := open || slices.ContainsFunc(targets, func(o *ir.Object) bool { return e.plan.storage[o] == nil })
	kind := v.Aux.(ir.Atomicity).Kind
	pointers := e.spill(e.lanePointers(e.locate(v.Args[0]), v.Args[1]))
	operand, expected := e.laneReader(v.Args[3]), e.laneReader(v.Args[4])
	results := e.spill(llvm.ConstZero(e.vectorType(v.Type)))
	pointer := func(lane llvm.Value) llvm.Value { return e.loadLane(e.context.Pointer(), pointers, lane) }
	perform := func(lane llvm.Value) {
		at := pointer(lane)
		atomically := func() llvm.Value { return e.updateAtomically(kind, v.Type, at, operand(lane), expected(lane)) }
		plainly := func() llvm.Value { return e.updatePlainly(kind, v.Type, at, operand(lane), expected(lane)) }
		var old llvm.Value
		if shared {
			aligned := e.testAlignment(at, v.Type, targets)
			old = e.eitherValue(aligned, atomically, func() llvm.Value { return e.locked(plainly) })
		} else {
			old = plainly()
		}
		e.Store(e.Index(e.scalarType(v.Type), results, lane), old)
	}
	lanes := e.enabled(v.Args[2])
	if shared {
		// Atomic instructions would wait for their cache misses one by one. A check has read its shadow just before.
		if e.shape(v.Args[1]).Kind == simd.Varying && !areShadows(targets) {
			e.forEachLane(lanes, func(lane llvm.Value) { e.prefetch(pointer(lane), forWriting) })
		}
		e.forEachLane(lanes, perform)
	} else {
		// The loop costs as much as plain updates do, so it is unrolled for a full vector.
		unrolled := func() {
			for lane := range e.lanes {
				perform(e.i64(uint64(lane)))
			}
		}
		e.ifElse(e.all(lanes), unrolled, func() { e.forEachLane(lanes, perform) })
	}
	e.define(v, e.Load(e.vectorType(v.Type), results))
}

// testAlignment tests a pointer into any of some objects. An atomic instruction on a misaligned
// one may trap, or stall the whole machine. Shadows are always aligned, and need no test.
func (e *emitter) testAlignment(pointer llvm.Value, t ir.Type, objects []*ir.Object) llvm.Value {
	if areShadows(objects) {
		return llvm.Value{}
	}
	address := e.Cast(llvm.OpPtrToInt, pointer, e.scalarType(ir.I64))
	return e.Compare(llvm.TestEQ, e.and(address, e.i64(t.Size()-1)), e.i64(0))
}

// areShadows reports whether the targets of an access are shadows. If one is, all are.
func areShadows(targets []*ir.Object) bool { return len(targets) > 0 && targets[0].Shadow != nil }

// locked emits code under a spin lock, so that one thread of the process runs it at a time.
func (e *emitter) locked(emit func() llvm.Value) llvm.Value {
	lock := e.framePointer(unsafe.Offsetof(frame{}.lock))
	spin, held := e.newBlock(), e.newBlock()
	e.Jump(spin)
	e.MoveTo(spin)
	wasFree := e.Compare(llvm.TestEQ, e.Atomic(llvm.AtomicExchange, lock, e.i64(1)), e.i64(0))
	e.Branch(wasFree, held, spin)
	e.MoveTo(held)
	result := emit()
	e.Atomic(llvm.AtomicExchange, lock, e.i64(0))
	return result
}

// laneReader returns a function that gives one lane of v, where the lane's number is known only as the code runs.
func (e *emitter) laneReader(v *ir.Value) func(lane llvm.Value) llvm.Value {
	if e.shape(v).Uniform() {
		return func(llvm.Value) llvm.Value { return e.base(v) }
	}
	spilled := e.spill(e.vector(v))
	return func(lane llvm.Value) llvm.Value { return e.loadLane(e.scalarType(v.Type), spilled, lane) }
}

// updateAtomically makes one lane's update with an atomic instruction, and returns the old value.
func (e *emitter) updateAtomically(kind ir.AtomicKind, t ir.Type, at, operand, expected llvm.Value) llvm.Value {
	switch {
	case kind == ir.AtomicLoad:
		return e.LoadAtomic(operand.Type(), at)
	case kind == ir.AtomicCompareExchange:
		return e.CompareExchange(at, expected, operand)
	case !kind.IsReal():
		return e.Atomic(atomicInstructions[kind], at, operand)
	}
	retry, done := e.newBlock(), e.newBlock()
	e.Jump(retry)
	e.MoveTo(retry)
	old := e.LoadAtomic(operand.Type(), at)
	found := e.CompareExchange(at, old, e.combine(kind, t, old, operand))
	e.Branch(e.Compare(llvm.TestEQ, found, old), done, retry)
	e.MoveTo(done)
	return old
}

// combine returns what an atomic operation with an [ir.AtomicKind.Op] leaves in memory.
func (e *emitter) combine(kind ir.AtomicKind, t ir.Type, old, operand llvm.Value) llvm.Value {
	as := kind.OperandType(t)
	cast := func(x llvm.Value, to ir.Type) llvm.Value { return e.Cast(llvm.OpBitCast, x, e.scalarType(to)) }
	return cast(e.operate(kind.Op(), as, as, cast(old, as), cast(operand, as)), t)
}

// updatePlainly makes one lane's update with a load and a store, and returns the old value.
func (e *emitter) updatePlainly(kind ir.AtomicKind, t ir.Type, at, operand, expected llvm.Value) llvm.Value {
	old := e.Load(operand.Type(), at)
	switch kind {
	case ir.AtomicLoad:
	case ir.AtomicStore, ir.AtomicExchange:
		e.Store(at, operand)
	case ir.AtomicCompareExchange:
		e.Store(at, e.Select(e.Compare(llvm.TestEQ, old, expected), operand, old))
	default:
		e.Store(at, e.combine(kind, t, old, operand))
	}
	return old
}
