package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// emitAffine computes the base of an affine or likely value. For a likely one it also computes whether the lanes
// really are the base plus their offsets. They are if the value's own guard holds, and those of its arguments.
func (e *emitter) emitAffine(v *ir.Value) {
	var base, valid llvm.Value
	switch guard := e.shape(v).Guard; guard.Test {
	case simd.NoTest:
		base = e.apply(v, e.base)
	case simd.AtMostLimit, simd.AtLeastLimit:
		base, valid = e.guardLimit(v, guard)
	case simd.LowBitsSet, simd.LowBitsClear:
		base, valid = e.guardLowBits(v, guard)
	case simd.NoWrap, simd.NoJump:
		base, valid = e.guardContinuity(v, guard)
	}
	for _, arg := range v.Args {
		valid = e.and(valid, e.valid(arg))
	}
	e.values[v.ID] = emitted{base: base, valid: valid}
}

// ends returns the values of an affine v in the lanes with the least and the greatest offset.
func (e *emitter) ends(v *ir.Value) (first, last llvm.Value) {
	least, greatest := e.shape(v).Offsets.Extremes()
	first = e.add(e.base(v), e.constant(v.Type, uint64(least)))
	last = e.add(e.base(v), e.constant(v.Type, uint64(greatest)))
	return first, last
}

// baseFromFirst returns the base of v, given its value in the lane with the least offset.
func (e *emitter) baseFromFirst(v *ir.Value, first llvm.Value) llvm.Value {
	least, _ := e.shape(v).Offsets.Extremes()
	return e.sub(first, e.constant(v.Type, uint64(least)))
}

// atMost returns the comparison <=.
func atMost(signed bool) llvm.IntegerTest {
	if signed {
		return llvm.TestSLE
	}
	return llvm.TestULE
}

// guardLimit emits a minimum or maximum that is expected to be its affine argument.
func (e *emitter) guardLimit(v *ir.Value, guard simd.Guard) (base, valid llvm.Value) {
	x, limit := v.Args[guard.Operand], v.Args[1-guard.Operand]
	order := atMost(guard.Signed)
	first, last := e.ends(x)
	within := e.Compare(order, e.base(limit), first)
	if guard.Test == simd.AtMostLimit {
		within = e.Compare(order, last, e.base(limit))
	}
	return e.base(x), e.and(within, e.Compare(order, first, last))
}

// guardLowBits emits a bitwise operation that is expected to change only bits above those in which the lanes differ.
func (e *emitter) guardLowBits(v *ir.Value, guard simd.Guard) (base, valid llvm.Value) {
	x, mask := v.Args[guard.Operand], v.Args[1-guard.Operand]
	first, last := e.ends(x)
	changed := e.base(mask)
	if guard.Test == simd.LowBitsSet {
		changed = e.Not(changed)
	}
	minusOne := e.constant(v.Type, v.Type.Mask())
	belowChanged := e.and(e.add(changed, minusOne), e.Not(changed)) // all bits below the lowest changed one
	base = e.baseFromFirst(v, e.Binary(instructions[v.Op], first, e.base(mask)))
	noWrap := e.Compare(atMost(guard.Signed), first, last)
	differing := e.Binary(llvm.OpXor, first, last)
	return base, e.and(noWrap, e.Compare(llvm.TestULE, differing, belowChanged))
}

// guardContinuity emits an operation that is expected neither to wrap nor to jump between the first and last lane.
func (e *emitter) guardContinuity(v *ir.Value, guard simd.Guard) (base, valid llvm.Value) {
	x := v.Args[guard.Operand]
	resultFor := func(lane llvm.Value) llvm.Value {
		return e.apply(v, func(arg *ir.Value) llvm.Value {
			if arg == x {
				return lane
			}
			return e.base(arg)
		})
	}
	first, last := e.ends(x)
	firstResult := resultFor(first)
	base = e.baseFromFirst(v, firstResult)
	valid = e.Compare(atMost(guard.Signed), first, last)
	if guard.NonNegative {
		valid = e.and(valid, e.Compare(llvm.TestSGE, first, llvm.ConstZero(first.Type())))
	}
	if guard.Test == simd.NoJump {
		rise := e.sub(resultFor(last), firstResult)
		valid = e.and(valid, e.Compare(llvm.TestEQ, rise, e.constant(v.Type, e.shape(v).Offsets.Span())))
	}
	return base, valid
}
