package simd

import (
	"math/bits"
	"slices"

	"clinic/internal/compiler/ir"
)

// maxLikelyDepth bounds the code on the rare paths, each of which computes its likely values anew.
const maxLikelyDepth = 20

// infer returns the shape of a value that is no phi, from those of its arguments.
func (p *Plan) infer(r *Region, v *ir.Value) Shape {
	shape := p.inferUnbounded(r, v)
	if shape.Kind != Likely {
		return shape
	}
	for _, arg := range v.Args {
		shape.depth = max(shape.depth, r.Shape(arg).depth)
	}
	if shape.depth++; isSlow(v.Op) {
		shape.depth += 3
	}
	if shape.depth > maxLikelyDepth {
		return varying
	}
	return shape
}

func (p *Plan) inferUnbounded(r *Region, v *ir.Value) Shape {
	worst, allUniform := Affine, true
	for _, arg := range v.Args {
		shape := r.Shape(arg)
		if shape.Kind == unknown {
			return shape
		}
		worst, allUniform = max(worst, shape.Kind), allUniform && shape.Offsets == nil
	}
	switch {
	case v.Op == ir.Argument:
		return r.Params[v.Int].Shape
	case v.Op == ir.LocalID || v.Op == ir.GroupID || v.Op == ir.GlobalID:
		return Shape{Kind: Affine, Offsets: p.idOffsets(v.Op, int(v.Int))}
	case v.Op == ir.Ballot || v.Op == ir.Shuffle && r.Shape(v.Args[1]).Uniform():
		return uniform
	case worst == Varying || v.Op == ir.Shuffle || v.Op == ir.Update || v.Op == ir.Find:
		return varying
	case v.Op == ir.Read:
		if worst == Affine && allUniform && p.sharedByLanes(r.Func, v.Args[0]) {
			return uniform
		}
		return varying
	case v.Op == ir.Info && worst != Affine:
		return varying
	case allUniform:
		return Shape{Kind: worst}
	}
	shape := inferAffine(r, v)
	if shape.Kind != Varying {
		shape.Kind = max(shape.Kind, worst)
	}
	return shape
}

func (p *Plan) idOffsets(op ir.Op, dimension int) Offsets {
	var groups Offsets
	if dimension == 0 {
		groups = p.Layout.GroupOffsets()
	}
	switch {
	case op == ir.GroupID || op == ir.GlobalID && p.Layout.Local[dimension] == 1:
		return groups
	case op == ir.LocalID:
		return p.Layout.LocalOffsets(dimension)
	}
	return p.Layout.LocalOffsets(dimension).Plus(groups, int64(p.Layout.Local[dimension]), ir.I64)
}

// sharedByLanes reports whether all lanes see the same copy of an object.
func (p *Plan) sharedByLanes(f *ir.Function, object *ir.Value) bool {
	targets, _ := f.Targets(object)
	return !slices.ContainsFunc(targets, func(o *ir.Object) bool {
		return o.Space == ir.Private || o.Space == ir.Local && p.Layout.Groups > 1
	})
}

// inferAffine handles an operation on affine values, some of which have offsets.
func inferAffine(r *Region, v *ir.Value) Shape {
	if !v.Type.IsInt() || v.Type == ir.I1 {
		return varying
	}
	x := r.Shape(v.Args[0]).Offsets
	switch v.Op {
	case ir.Trunc:
		return Shape{Kind: Affine, Offsets: x.Times(1, v.Type)}
	case ir.SExt, ir.ZExt:
		if ExtendsExactly(v, x) {
			return Shape{Kind: Affine, Offsets: x}
		}
		return Shape{Kind: Likely, Offsets: x}
	case ir.Select:
		if yes, no := r.Shape(v.Args[1]).Offsets, r.Shape(v.Args[2]).Offsets; slices.Equal(yes, no) {
			return Shape{Kind: Affine, Offsets: yes}
		}
	}
	if len(v.Args) != 2 {
		return varying
	}
	y := r.Shape(v.Args[1]).Offsets
	switch {
	case v.Op == ir.Add:
		return Shape{Kind: Affine, Offsets: x.Plus(y, 1, v.Type)}
	case v.Op == ir.Sub:
		return Shape{Kind: Affine, Offsets: x.Plus(y, -1, v.Type)}
	case ir.SMin <= v.Op && v.Op <= ir.UMax && (x == nil || y == nil):
		return Shape{Kind: Likely, Offsets: x.Plus(y, 1, v.Type)}
	case ir.And <= v.Op && v.Op <= ir.Xor && (x == nil || y == nil) && v.Args[1].Op != ir.Const:
		return Shape{Kind: Likely, Offsets: x.Plus(y, 1, v.Type)}
	case y != nil:
	case v.Args[1].Op == ir.Const:
		return inferWithConstant(v, x, v.Args[1].Int)
	case v.Op == ir.SDiv || v.Op == ir.UDiv:
		return Shape{Kind: Likely}
	case v.Op == ir.SRem || v.Op == ir.URem:
		return Shape{Kind: Likely, Offsets: x}
	}
	return varying
}

// inferWithConstant expects that a vector's lanes seldom lie on two sides of a multiple of a larger number.
func inferWithConstant(v *ir.Value, x Offsets, c uint64) Shape {
	shift := c % uint64(v.Type.Bits())
	switch op := v.Op; {
	case op == ir.Mul:
		return Shape{Kind: Affine, Offsets: x.Times(int64(c), v.Type)}
	case op == ir.Shl:
		return Shape{Kind: Affine, Offsets: x.Times(1<<shift, v.Type)}
	case op == ir.And && bits.Len64(c) <= x.trailingZeros():
		return uniform
	case op == ir.And && ClearsOnlyCommonBits(v, x):
		return Shape{Kind: Affine, Offsets: x}
	case op == ir.And && (c+1)&^c > x.Span(), (op == ir.SRem || op == ir.URem) && c > x.Span():
		return Shape{Kind: Likely, Offsets: x}
	case (op == ir.Or || op == ir.Xor) && c&-c > x.Span():
		return Shape{Kind: Likely, Offsets: x}
	case (op == ir.LShr || op == ir.AShr) && 1<<shift > x.Span(), (op == ir.SDiv || op == ir.UDiv) && c > x.Span():
		return Shape{Kind: Likely}
	}
	return varying
}

// ExtendsExactly reports whether v is an extension that keeps the offsets of its operand.
// The base then lies so near an active lane, which is small, that it cannot have wrapped.
func ExtendsExactly(v *ir.Value, offsets Offsets) bool {
	if v.Op != ir.SExt || v.Int != ir.SmallOperand {
		return false
	}
	least, greatest := offsets.Extremes()
	near := int64(1) << (v.Args[0].Type.Bits() - 3)
	return -near < least && greatest < near
}

// ClearsOnlyCommonBits reports whether v is an And that rounds down to a multiple of what divides all offsets.
func ClearsOnlyCommonBits(v *ir.Value, offsets Offsets) bool {
	return v.Op == ir.And && v.Args[1].Op == ir.Const && bits.Len64(^v.Args[1].Int&v.Type.Mask()) <= offsets.trailingZeros()
}
