package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// emitAffine computes the base of an affine or likely value, and the test that a likely one needs.
// Its cases mirror those of simd's inference.
func (e *emitter) emitAffine(v *ir.Value) {
	var base, valid llvm.Value
	switch op := v.Op; {
	case !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return e.shape(arg).Offsets != nil }),
		op == ir.Add, op == ir.Sub, op == ir.Mul, op == ir.Shl, op == ir.Trunc, op == ir.Select,
		simd.ExtendsExactly(v, e.shape(v.Args[0]).Offsets), op == ir.And && e.shape(v).Offsets == nil,
		simd.ClearsOnlyCommonBits(v, e.shape(v.Args[0]).Offsets):
		base = e.apply(v, e.base)
	case ir.SMin <= op && op <= ir.UMax:
		base, valid = e.likelyUnclamped(v)
	case ir.And <= op && op <= ir.Xor:
		base, valid = e.likelyAboveTheLanes(v)
	default:
		base, valid = e.likelyInOnePiece(v)
	}
	for _, arg := range v.Args {
		valid = e.and(valid, e.valid(arg))
	}
	e.values[v.ID] = value{base: base, valid: valid}
}

// ends returns the lanes of v with the least and the greatest offset.
func (e *emitter) ends(v *ir.Value) (first, last llvm.Value) {
	least, greatest := e.shape(v).Offsets.Extremes()
	return e.add(e.base(v), e.constant(v.Type, uint64(least))), e.add(e.base(v), e.constant(v.Type, uint64(greatest)))
}

func atMost(signed bool) llvm.IntegerTest {
	if signed {
		return llvm.TestSLE
	}
	return llvm.TestULE
}

func (e *emitter) withOffsetsFirst(v *ir.Value) (spread, common *ir.Value) {
	if e.shape(v.Args[0]).Offsets == nil {
		return v.Args[1], v.Args[0]
	}
	return v.Args[0], v.Args[1]
}

// likelyAboveTheLanes expects a bitwise operation to change only bits above those in which the lanes differ.
func (e *emitter) likelyAboveTheLanes(v *ir.Value) (base, valid llvm.Value) {
	x, mask := e.withOffsetsFirst(v)
	first, last := e.ends(x)
	changed := e.base(mask)
	if v.Op == ir.And {
		changed = e.Not(changed)
	}
	kept := e.Binary(llvm.OpAnd, e.add(changed, e.constant(v.Type, v.Type.Mask())), e.Not(changed)) // all below its lowest bit
	least, _ := e.shape(x).Offsets.Extremes()
	base = e.Binary(llvm.OpSub, e.Binary(instructions[v.Op], first, e.base(mask)), e.constant(v.Type, uint64(least)))
	return base, e.and(e.Compare(llvm.TestULE, first, last), e.Compare(llvm.TestULE, e.Binary(llvm.OpXor, first, last), kept))
}

// likelyUnclamped expects a minimum or maximum to be its affine argument.
func (e *emitter) likelyUnclamped(v *ir.Value) (base, valid llvm.Value) {
	x, limit := e.withOffsetsFirst(v)
	test := atMost(v.Op == ir.SMin || v.Op == ir.SMax)
	first, last := e.ends(x)
	within := e.Compare(test, e.base(limit), first)
	if v.Op == ir.SMin || v.Op == ir.UMin {
		within = e.Compare(test, last, e.base(limit))
	}
	return e.base(x), e.and(within, e.Compare(test, first, last))
}

// likelyInOnePiece handles the operations that are flat, or rise with their first argument, between jumps.
// It expects no jump between the first lane and the last.
func (e *emitter) likelyInOnePiece(v *ir.Value) (base, valid llvm.Value) {
	x := v.Args[0]
	first, last := e.ends(x)
	at := func(lane llvm.Value) llvm.Value {
		return e.apply(v, func(arg *ir.Value) llvm.Value {
			if arg == x {
				return lane
			}
			return e.base(arg)
		})
	}
	offsets := e.shape(v).Offsets
	least, _ := offsets.Extremes()
	atFirst := at(first)
	base = e.Binary(llvm.OpSub, atFirst, e.constant(v.Type, uint64(least)))
	ordered := e.Compare(atMost(v.Op == ir.SExt || v.Op == ir.AShr || v.Op == ir.SDiv || v.Op == ir.SRem), first, last)
	if v.Op == ir.SExt || v.Op == ir.ZExt {
		return base, ordered
	}
	if v.Op == ir.SRem { // around zero it rises for twice as long
		ordered = e.and(ordered, e.Compare(llvm.TestSGE, first, llvm.ConstZero(first.Type())))
	}
	rise := e.Binary(llvm.OpSub, at(last), atFirst)
	return base, e.and(ordered, e.Compare(llvm.TestEQ, rise, e.constant(v.Type, offsets.Span())))
}

// surely returns a scalar test which implies that a truth value is as wanted in every lane.
// It returns false if there is none.
func (e *emitter) surely(v *ir.Value, wanted bool) (llvm.Value, bool) {
	shape := e.shape(v)
	switch {
	case v.Op == ir.Const && (v.Int == 1) == wanted:
		return llvm.Value{}, true
	case shape.Kind != simd.Varying && wanted:
		return e.and(e.base(v), e.valid(v)), true
	case shape.Kind != simd.Varying:
		return e.and(e.Not(e.base(v)), e.valid(v)), true
	case v.Op == ir.Xor && v.Args[1].IsConst(1):
		return e.surely(v.Args[0], !wanted)
	case v.Op == ir.And || v.Op == ir.Or:
		return e.surelyBoth(v, wanted)
	case ir.SLt <= v.Op && v.Op <= ir.ULe:
		return e.surelyOrdered(v, wanted)
	case v.Op.IsOverflowTest() && !wanted:
		return e.surelyFits(v)
	}
	return llvm.Value{}, false
}

func (e *emitter) surelyBoth(v *ir.Value, wanted bool) (llvm.Value, bool) {
	x, hasX := e.surely(v.Args[0], wanted)
	y, hasY := e.surely(v.Args[1], wanted)
	if !hasX || !hasY {
		// One side's test would do where either side decides, but it may be the side that seldom does.
		return llvm.Value{}, false
	}
	if (v.Op == ir.And) == wanted {
		return e.and(x, y), true
	}
	if x.IsNil() || y.IsNil() {
		return llvm.Value{}, true
	}
	return e.Binary(llvm.OpOr, x, y), true
}

func (e *emitter) surelyOrdered(v *ir.Value, wanted bool) (llvm.Value, bool) {
	x, y := v.Args[0], v.Args[1]
	xShape, yShape := e.shape(x), e.shape(y)
	if xShape.Kind == simd.Varying || yShape.Kind == simd.Varying {
		return llvm.Value{}, false
	}
	xFirst, xLast := e.ends(x)
	yFirst, yLast := e.ends(y)
	valid := e.and(e.valid(x), e.valid(y))
	if v.Op == ir.ULt && wanted && yShape.Offsets == nil {
		// The test of bounds: one comparison, with a limit that seldom changes.
		limit := e.Intrinsic("llvm.usub.sat", []llvm.Type{yFirst.Type()}, yFirst, e.constant(x.Type, xShape.Offsets.Span()))
		return e.and(valid, e.Compare(llvm.TestULT, xFirst, limit)), true
	}
	order := atMost(v.Op == ir.SLt || v.Op == ir.SLe)
	valid = e.and(valid, e.Compare(order, xFirst, xLast), e.Compare(order, yFirst, yLast))
	if wanted {
		return e.and(valid, e.Compare(integerTests[v.Op], xLast, yFirst)), true
	}
	return e.and(valid, e.Not(e.Compare(integerTests[v.Op], xFirst, yLast))), true
}

// surelyFits tests for overflow at the two ends of an affine operand, between which the result is monotonic.
func (e *emitter) surelyFits(v *ir.Value) (llvm.Value, bool) {
	x, y := v.Args[0], v.Args[1]
	if xShape, yShape := e.shape(x), e.shape(y); max(xShape.Kind, yShape.Kind) == simd.Varying || xShape.Offsets != nil && yShape.Offsets != nil {
		return llvm.Value{}, false
	}
	xFirst, xLast := e.ends(x)
	yFirst, yLast := e.ends(y)
	return e.and(e.valid(x), e.valid(y), e.Compare(llvm.TestSLE, xFirst, xLast), e.Compare(llvm.TestSLE, yFirst, yLast),
		e.Not(e.operate(v.Op, ir.I1, x.Type, xFirst, yFirst)), e.Not(e.operate(v.Op, ir.I1, x.Type, xLast, yLast))), true
}
