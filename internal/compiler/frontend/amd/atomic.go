package amd

import (
	"math"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// An Atomic changes a word of memory in one step, and gives the old value.
type Atomic struct {
	Operands int
	Apply    func(m *Machine, at Address, x ...*ir.Value) *ir.Value
}

// The atomic operations that are more than one of the IR's kinds with one operand.
var (
	// CompareExchange takes the expected value first.
	CompareExchange = Atomic{2, func(m *Machine, at Address, x ...*ir.Value) *ir.Value {
		return m.atomic(at, ir.AtomicCompareExchange, x[1], x[0])
	}}
	// ReverseSubtract stores the operand minus the old value.
	ReverseSubtract = Atomic{1, func(m *Machine, at Address, x ...*ir.Value) *ir.Value {
		return m.retry(at, func(old *ir.Value) *ir.Value { return m.Op(ir.Sub, x[0], old) })
	}}
	// Increment counts up to the operand, and then starts at 0.
	Increment = counter(ir.AtomicAdd, func(m *Machine, old, limit *ir.Value) *ir.Value {
		return m.Select(m.Op(ir.ULt, old, limit), m.OpConst(ir.Add, old, 1), m.Word(0))
	})
	// Decrement counts down to 0, and then starts at the operand.
	Decrement = counter(ir.AtomicSub, func(m *Machine, old, limit *ir.Value) *ir.Value {
		return m.Op(ir.UMin, m.OpConst(ir.Sub, old, 1), limit)
	})
	// MaskOr clears the bits of the first operand, and sets those of the second. Compilers store a single byte in
	// this way. It is emitted as an And and an Or, so that the other bytes keep their state, whether written or
	// unwritten.
	MaskOr = Atomic{2, func(m *Machine, at Address, x ...*ir.Value) *ir.Value {
		old := m.atomic(at, ir.AtomicAnd, m.Not(x[0]), m.Word(0))
		m.atomic(at, ir.AtomicOr, x[1], m.Word(0))
		return old
	}}
)

// AtomicOf returns the operation of a kind with one operand.
func AtomicOf(kind ir.AtomicKind) Atomic {
	return Atomic{1, func(m *Machine, at Address, x ...*ir.Value) *ir.Value {
		return m.atomic(at, kind, x[0], m.Word(0))
	}}
}

// counter returns an operation that counts and wraps at a limit; next gives the new value. Compilers express
// atomic_inc and atomic_dec with the largest limit, and for that the IR's operation unlimited does without a loop.
func counter(unlimited ir.AtomicKind, next func(m *Machine, old, limit *ir.Value) *ir.Value) Atomic {
	return Atomic{1, func(m *Machine, at Address, x ...*ir.Value) *ir.Value {
		return emit.Either(m.Builder, m.OpConst(ir.Eq, x[0], math.MaxUint32),
			func() []*ir.Value { return []*ir.Value{m.atomic(at, unlimited, m.Word(1), m.Word(0))} },
			func() []*ir.Value {
				return []*ir.Value{m.retry(at, func(old *ir.Value) *ir.Value { return next(m, old, x[0]) })}
			})[0]
	}}
}

func (m *Machine) atomic(at Address, kind ir.AtomicKind, operand, expected *ir.Value) *ir.Value {
	extent := ir.Extent{Size: wordSize, Align: wordSize, Mode: ir.Reads | ir.Writes | ir.Atomically, Space: at.space}
	access := m.EmitAux(ir.Access, ir.Ptr, extent, at.pointer)
	return m.EmitAux(ir.Atomic, ir.I32, ir.Atomicity{Kind: kind}, access, operand, expected)
}

// retry emits a loop of compare-and-exchange that replaces a word with next(old), and returns the old value. An
// access outside its object gives zero, which is also the first guess, so the loop ends there too.
func (m *Machine) retry(at Address, next func(old *ir.Value) *ir.Value) *ir.Value {
	loop := m.Func.NewBlock()
	m.Enter(loop)
	guess := m.Phi(ir.I32, m.Word(0))
	old := m.atomic(at, ir.AtomicCompareExchange, next(guess), guess)
	guess.Args = append(guess.Args, old)
	m.LeaveIf(m.Op(ir.Ne, old, guess), loop)
	return old
}
