package simd

import (
	"cmp"
	"fmt"
	"strings"

	"clinic/internal/compiler/ir"
)

// A Plan is a kernel made ready for vectors of one layout.
type Plan struct {
	Layout  Layout
	Regions []*Region // the kernel's start first; an ir.Suspend names the next
	Slots   []*Slot
	// Scattered says that the lanes of one vector may reach different barriers,
	// so that a region may start with only some of them.
	Scattered bool
}

// A Region is the code from the kernel's start, or from a barrier, up to the next barriers.
// A group runs it for each of its vectors before it goes on to another.
type Region struct {
	Barrier *ir.Value // nil for the first
	// Junction says that the barrier is not the kernel's, and that nobody waits at it.
	Junction bool
	Func     *ir.Function
	CFG      *ir.CFG
	Params   []Param

	shapes []Shape // by value ID
	steps  []Step  // by block ID
}

// A Slot is memory in which each vector keeps a value across barriers.
type Slot struct {
	Index int
	Type  ir.Type
}

// A Param is a value that a region finds in a slot.
type Param struct {
	Slot  *Slot
	Shape Shape
}

// Shape returns the shape of a value of the region.
func (r *Region) Shape(v *ir.Value) Shape {
	if v.Op == ir.Const {
		return uniform
	}
	return r.shapes[v.ID]
}

// Step returns the schedule of a block of the region.
func (r *Region) Step(b *ir.Block) *Step { return &r.steps[b.ID] }

// NewPlan plans a kernel in object form. It spoils the function.
func NewPlan(f *ir.Function, layout Layout) *Plan {
	p := &Plan{Layout: layout}
	p.Regions, p.Slots = cut(f)
	for _, r := range p.Regions {
		r.CFG = normalizeLoops(r.Func)
		r.shapes = make([]Shape, r.Func.ValueCount())
	}
	// Every value starts at its best. Varying values make branches divergent, and those make phis vary.
	for changed := true; changed; {
		changed = false
		for _, r := range p.Regions {
			r.schedule()
			changed = p.inferShapes(r) || changed
		}
	}
	return p
}

func (p *Plan) inferShapes(r *Region) (changed bool) {
	update := func(old *Shape, shape Shape) {
		if !old.Equal(shape) && shape.Kind >= old.Kind {
			*old, changed = shape, true
		}
	}
	for v := range r.Func.Values {
		switch {
		case v.Op == ir.Phi:
			update(&r.shapes[v.ID], mergeShapes(r, v))
		case v.Op == ir.Suspend:
			if v.Int > 0 && len(r.Step(v.Block).Waiting) > 0 {
				changed, p.Scattered = changed || !p.Scattered, true
			}
			for i, arg := range v.Args {
				param := &p.Regions[v.Int].Params[i]
				update(&param.Shape, param.Shape.merge(r.Shape(arg)))
				if p.Scattered {
					update(&param.Shape, varying)
				}
			}
		case v.Type != ir.Void:
			update(&r.shapes[v.ID], p.infer(r, v))
		}
	}
	return changed
}

func mergeShapes(r *Region, phi *ir.Value) Shape {
	if r.Step(phi.Block).Join {
		return varying
	}
	shape := r.Shape(phi)
	for _, arg := range phi.Args {
		shape = shape.merge(r.Shape(arg))
	}
	return shape
}

// Text prints each region. Comments give the schedule, and each value's remark or else its shape.
func (p *Plan) Text(remarks map[*ir.Value]string) string {
	var text strings.Builder
	for i, r := range p.Regions {
		comment := func(v *ir.Value) string { return cmp.Or(remarks[v], r.describe(v)) }
		fmt.Fprintf(&text, "// region %d\n", i)
		text.WriteString(ir.Format{Comment: comment}.Text(r.Func))
	}
	return text.String()
}

func (r *Region) describe(v *ir.Value) string {
	if v.Type != ir.Void {
		return r.Shape(v).String()
	}
	if !v.Op.IsTerminator() {
		return ""
	}
	var notes []string
	step := r.Step(v.Block)
	if len(step.Waiting) > 0 {
		notes = append(notes, "masked")
	}
	if step.Guarded {
		notes = append(notes, "guarded")
	}
	if step.Divergent {
		notes = append(notes, "divergent")
	}
	return strings.Join(notes, ", ")
}
