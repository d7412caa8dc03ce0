package prove

import (
	"math/bits"

	"clinic/internal/compiler/ir"
)

// This file has the transfer functions: for each operation on integers, an interval that holds all its results,
// given intervals that hold its arguments.

// arithmetic returns the interval of an operation on integers in x and y.
func arithmetic(v *ir.Value, x, y interval) interval {
	t, operand := v.Type, v.Args[0].Type
	switch {
	case x.lo == x.hi && y.lo == y.hi:
		return constant(t, ir.Evaluator(v.Op, t, operand)(uint64(x.lo)&operand.Mask(), uint64(y.lo)&operand.Mask(), 0))
	case v.Op.IsComparison():
		return compare(v.Op, operand, x, y)
	case v.Op.IsBitwise():
		return bitwise(v.Op, t, x, y)
	case operand == ir.I1 && v.Op == ir.SExt:
		return interval{lo: -1}
	case operand == ir.I1 && v.Op != ir.ZExt, t == ir.I1:
		return anyOf(t)
	}
	xLo, xHi := x.unsigned(operand)
	yLo, yHi := y.unsigned(operand)
	switch v.Op {
	case ir.Add, ir.Sub:
		r, _ := exactCorners(v.Op, t, x, y)
		return r.aligned(min(x.zeros, y.zeros))
	case ir.Mul:
		r, _ := exactCorners(v.Op, t, x, y)
		return r.aligned(x.zeros + y.zeros)
	case ir.SDiv, ir.UDiv, ir.SRem, ir.URem:
		return divide(v.Op, t, x, y)
	case ir.Shl, ir.LShr, ir.AShr:
		return shift(v.Op, t, x, y)
	case ir.SMin:
		return interval{min(x.lo, y.lo), min(x.hi, y.hi), min(x.zeros, y.zeros)}
	case ir.SMax:
		return interval{max(x.lo, y.lo), max(x.hi, y.hi), min(x.zeros, y.zeros)}
	case ir.UMin:
		return between(t, min(xLo, yLo), min(xHi, yHi))
	case ir.UMax:
		return between(t, max(xLo, yLo), max(xHi, yHi))
	case ir.Clz, ir.Ctz, ir.Popcount:
		return interval{hi: int64(t.Bits())}
	case ir.ZExt:
		return between(t, xLo, xHi).aligned(x.zeros)
	case ir.SExt, ir.Trunc, ir.Bitcast:
		if all := anyOf(t); x.lo < all.lo || x.hi > all.hi {
			return all.aligned(x.zeros)
		}
		return x
	}
	return anyOf(t)
}

// truth returns the interval of a condition that may be known to hold always, or never.
func truth(always, never bool) interval {
	switch {
	case always:
		return exactly(1)
	case never:
		return exactly(0)
	}
	return anyOf(ir.I1)
}

func compare(op ir.Op, t ir.Type, x, y interval) interval {
	xLo, xHi := x.unsigned(t)
	yLo, yHi := y.unsigned(t)
	switch {
	case op == ir.Eq:
		return truth(false, x.intersect(y).empty())
	case op == ir.Ne:
		return truth(x.intersect(y).empty(), false)
	case op == ir.ULt:
		return truth(xHi < yLo, xLo >= yHi)
	case op == ir.ULe:
		return truth(xHi <= yLo, xLo > yHi)
	case t == ir.I1:
		return anyOf(ir.I1)
	case op.IsOverflowTest():
		_, fits := exactCorners(op.Operation(), t, x, y)
		return truth(false, fits)
	case op == ir.SLt:
		return truth(x.hi < y.lo, x.lo >= y.hi)
	}
	return truth(x.hi <= y.lo, x.lo > y.hi)
}

func bitwise(op ir.Op, t ir.Type, x, y interval) interval {
	_, xHi := x.unsigned(t)
	_, yHi := y.unsigned(t)
	if op == ir.And {
		if x == exactly(-1) || y == exactly(-1) {
			return corners(t, x, y, func(a, b int64) (int64, bool) { return a & b, true })
		}
		return between(t, 0, min(xHi, yHi)).aligned(max(x.zeros, y.zeros))
	}
	if op == ir.Or && (x == exactly(-1) || y == exactly(-1)) {
		return exactly(-1)
	}
	result := between(t, 0, 1<<bits.Len64(xHi|yHi)-1)
	if result.lo == 0 {
		if sum := xHi + yHi; sum < uint64(result.hi) {
			result.hi = int64(sum)
		}
		if op == ir.Or {
			result.lo = max(x.lo, y.lo)
		}
	}
	return result.aligned(min(x.zeros, y.zeros))
}

func divide(op ir.Op, t ir.Type, x, y interval) interval {
	xLo, xHi := x.unsigned(t)
	yLo, yHi := y.unsigned(t)
	switch {
	case op == ir.UDiv && yLo == 0:
		return between(t, 0, xHi)
	case op == ir.UDiv:
		return between(t, xLo/yHi, xHi/yLo)
	case op == ir.URem:
		return between(t, 0, min(xHi, max(yHi, 1)-1))
	case y.lo <= 0:
		return anyOf(t)
	case op == ir.SDiv:
		return corners(t, x, y, func(a, b int64) (int64, bool) { return a / b, true })
	}
	return interval{lo: min(0, max(x.lo, 1-y.hi)), hi: max(0, min(x.hi, y.hi-1))}
}

func shift(op ir.Op, t ir.Type, x, count interval) interval {
	if count.lo < 0 || count.hi >= int64(t.Bits()) {
		count = interval{hi: int64(t.Bits()) - 1}
	}
	switch op {
	case ir.Shl:
		left := func(a, b int64) (int64, bool) { return a << b, a<<b>>b == a }
		return corners(t, x, count, left).aligned(x.zeros + uint8(count.lo))
	case ir.AShr:
		return corners(t, x, count, func(a, b int64) (int64, bool) { return a >> b, true })
	}
	lo, hi := x.unsigned(t)
	return between(t, lo>>count.hi, hi>>count.lo)
}
