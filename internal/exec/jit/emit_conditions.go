package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// allLanesAre returns a scalar test which implies that a truth value is as wanted in every lane, if there is such a
// test. For example, an affine index is below a limit in every lane if it is in the last one. A test that fails
// implies nothing, and the caller must then look at the lanes. A null test always holds.
func (e *emitter) allLanesAre(v *ir.Value, wanted bool) (test llvm.Value, exists bool) {
	shape := e.shape(v)
	switch {
	case v.Op == ir.Const && (v.Int == 1) == wanted:
		return llvm.Value{}, true
	case shape.Kind != simd.Varying && wanted:
		return e.and(e.base(v), e.valid(v)), true
	case shape.Kind != simd.Varying:
		return e.and(e.Not(e.base(v)), e.valid(v)), true
	case v.Op == ir.Xor && v.Args[1].IsConst(1):
		return e.allLanesAre(v.Args[0], !wanted)
	case v.Op.IsOverflowTest() && !wanted:
		return e.noLaneOverflows(v)
	case v.Op == ir.And || v.Op == ir.Or:
		return e.allLanesCombine(v, wanted)
	case v.Op.IsOrdering():
		return e.allLanesCompare(v, wanted)
	}
	return llvm.Value{}, false
}

// allLanesCombine is allLanesAre for And and Or.
func (e *emitter) allLanesCombine(v *ir.Value, wanted bool) (test llvm.Value, exists bool) {
	x, hasX := e.allLanesAre(v.Args[0], wanted)
	y, hasY := e.allLanesAre(v.Args[1], wanted)
	needsBoth := (v.Op == ir.And) == wanted
	switch {
	case !hasX || !hasY:
		// Even where one side would be enough, the side that has a test may be the one that seldom decides.
		return llvm.Value{}, false
	case needsBoth:
		return e.and(x, y), true
	case x.IsNil() || y.IsNil():
		return llvm.Value{}, true
	}
	return e.or(x, y), true
}

// allLanesCompare is allLanesAre for the comparisons < and <=.
func (e *emitter) allLanesCompare(v *ir.Value, wanted bool) (test llvm.Value, exists bool) {
	x, y := v.Args[0], v.Args[1]
	xShape, yShape := e.shape(x), e.shape(y)
	if xShape.Kind == simd.Varying || yShape.Kind == simd.Varying {
		return llvm.Value{}, false
	}
	xFirst, xLast := e.ends(x)
	yFirst, yLast := e.ends(y)
	valid := e.and(e.valid(x), e.valid(y))
	if v.Op == ir.ULt && wanted && yShape.Offsets == nil {
		// This is how bounds are tested. It takes one comparison, with a limit that seldom changes.
		limit := e.subtractOrZero(yFirst, e.constant(x.Type, xShape.Offsets.Span()))
		return e.and(valid, e.Compare(llvm.TestULT, xFirst, limit)), true
	}
	order := atMost(v.Op == ir.SLt || v.Op == ir.SLe)
	valid = e.and(valid, e.Compare(order, xFirst, xLast), e.Compare(order, yFirst, yLast))
	if wanted {
		return e.and(valid, e.Compare(integerTests[v.Op], xLast, yFirst)), true
	}
	return e.and(valid, e.Not(e.Compare(integerTests[v.Op], xFirst, yLast))), true
}

// noLaneOverflows tests for overflow at the two ends of an affine operand. If the other operand is uniform,
// the results of all lanes lie between those two.
func (e *emitter) noLaneOverflows(v *ir.Value) (test llvm.Value, exists bool) {
	x, y := v.Args[0], v.Args[1]
	xShape, yShape := e.shape(x), e.shape(y)
	if xShape.Kind == simd.Varying || yShape.Kind == simd.Varying || xShape.Offsets != nil && yShape.Offsets != nil {
		return llvm.Value{}, false
	}
	xFirst, xLast := e.ends(x)
	yFirst, yLast := e.ends(y)
	xNoWrap := e.Compare(llvm.TestSLE, xFirst, xLast)
	yNoWrap := e.Compare(llvm.TestSLE, yFirst, yLast)
	firstFits := e.Not(e.operate(v.Op, ir.I1, x.Type, xFirst, yFirst))
	lastFits := e.Not(e.operate(v.Op, ir.I1, x.Type, xLast, yLast))
	return e.and(e.valid(x), e.valid(y), xNoWrap, yNoWrap, firstFits, lastFits), true
}
