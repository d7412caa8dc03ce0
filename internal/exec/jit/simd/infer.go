package simd

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// inferShapes makes one pass over a region, and reports whether any shape has changed. A shape only ever gets worse,
// so repeated passes come to an end.
func (p *Plan) inferShapes(r *Region) (changed bool) {
	for v := range r.Func.Values {
		switch {
		case v.Op == ir.Phi:
			changed = r.shapes[v.ID].worsen(inferPhi(r, v)) || changed
		case v.Op == ir.Suspend:
			changed = p.inferParams(r, v) || changed
		case v.Type != ir.Void:
			changed = r.shapes[v.ID].worsen(p.infer(r, v)) || changed
		}
	}
	return changed
}

func inferPhi(r *Region, phi *ir.Value) Shape {
	if r.Step(phi.Block).Join {
		return varying
	}
	shape := r.Shape(phi)
	for _, arg := range phi.Args {
		shape = shape.merge(r.Shape(arg))
	}
	return shape
}

// inferParams passes the shapes of a Suspend's arguments on to the region that it names.
// It reports whether the plan has changed.
func (p *Plan) inferParams(r *Region, suspend *ir.Value) (changed bool) {
	atBarrier := suspend.Int > 0
	if atBarrier && r.Step(suspend.Block).Masked() && !p.DivergentBarriers {
		p.DivergentBarriers = true
		changed = true
	}
	for i, arg := range suspend.Args {
		param := &p.Regions[suspend.Int].Params[i]
		shape := param.Shape.merge(r.Shape(arg))
		if p.DivergentBarriers {
			shape = varying
		}
		changed = param.Shape.worsen(shape) || changed
	}
	return changed
}

const (
	// maxLikelyDepth bounds the length of a chain of likely values. Wherever a guard fails, the generated
	// code computes the whole chain again with vectors, so long chains would make it large.
	maxLikelyDepth = 20
	// slowDepth is how many operations a slow one counts as in such a chain.
	slowDepth = 4
)

// infer returns the shape of a value that is not a phi, from the shapes of its arguments.
func (p *Plan) infer(r *Region, v *ir.Value) Shape {
	shape := p.inferUnbounded(r, v)
	if shape.Kind != Likely {
		return shape
	}
	for _, arg := range v.Args {
		shape.depth = max(shape.depth, r.Shape(arg).depth)
	}
	if isSlow(v.Op) {
		shape.depth += slowDepth
	} else {
		shape.depth++
	}
	if shape.depth > maxLikelyDepth {
		return varying
	}
	return shape
}

// inferUnbounded is infer without regard to maxLikelyDepth.
func (p *Plan) inferUnbounded(r *Region, v *ir.Value) Shape {
	worst := Affine
	noOffsets := true
	for _, arg := range v.Args {
		shape := r.Shape(arg)
		if shape.Kind == unknown {
			return shape
		}
		worst = max(worst, shape.Kind)
		noOffsets = noOffsets && shape.Offsets == nil
	}
	switch {
	case v.Op == ir.Argument:
		return r.Params[v.Int].Shape
	case v.Op.IsID():
		return Shape{Kind: Affine, Offsets: p.idOffsets(v.Op, int(v.Int))}
	case v.Op == ir.Ballot || v.Op == ir.Yield || v.Op == ir.Shuffle && r.Shape(v.Args[1]).Uniform():
		return uniform
	case worst == Varying || v.Op == ir.Shuffle || v.Op == ir.Update || v.Op == ir.Find || v.Op == ir.Locate:
		return varying
	case v.Op == ir.Read:
		if worst == Affine && noOffsets && p.sharedByLanes(r.Func, v.Args[0]) {
			return uniform
		}
		return varying
	case v.Op == ir.Info && worst != Affine:
		return varying
	case noOffsets:
		return Shape{Kind: worst}
	}
	shape := applyRules(r, v)
	shape.Kind = max(shape.Kind, worst)
	return shape
}

// idOffsets returns the offsets of a local, group or global id.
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
