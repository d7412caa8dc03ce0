// Package simd plans how a kernel runs with one work-item in each lane of a vector. Package jit emits the plan.
//
// A [Layout] says which work-items share a vector. Given one, [NewPlan] takes three steps:
//
//   - It cuts the kernel at its barriers into regions (regions.go). A group runs a region for each of its vectors
//     before it goes on to the next region, and so no work-item ever has to wait.
//   - It gives the blocks of each region a schedule (schedule.go), in which a branch that sends lanes both ways
//     becomes a mask of the active lanes.
//   - It gives each value a [Shape] (infer.go, rules.go), which says how the value differs between lanes.
//     A value that is the same in all lanes, or that counts up from lane to lane, needs only a scalar.
//
// [Plan.Text] prints the results of all three.
package simd

import (
	"cmp"
	"fmt"
	"strings"

	"clinic/internal/compiler/ir"
)

// A Plan is a kernel made ready for vectors of one layout.
type Plan struct {
	Layout Layout
	// Regions begins with the region in which the kernel starts. An ir.Suspend names the next one by its index.
	Regions []*Region
	Slots   []*Slot
	// DivergentBarriers says that the lanes of one vector may reach different barriers,
	// so that a region may start with only some of them.
	DivergentBarriers bool
}

// A Region is the code from the kernel's start, or from a barrier, up to the next barriers.
// A group runs it for each of its vectors before it goes on to another.
type Region struct {
	// Barrier is the barrier after which the region starts. It is nil for the first region.
	Barrier *ir.Value
	// Junction says that the barrier is not the kernel's, but was added only to end the regions before it.
	// No work-item waits at it. See addJunctions.
	Junction bool
	Func     *ir.Function
	CFG      *ir.CFG
	// Params are the values that the region takes over from earlier ones.
	Params []Param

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

// NewPlan plans a kernel in object form. It changes f, which must not be used afterwards.
func NewPlan(f *ir.Function, layout Layout) *Plan {
	p := &Plan{Layout: layout}
	p.Regions, p.Slots = cut(f)
	for _, r := range p.Regions {
		r.CFG = normalizeLoops(r.Func)
		r.shapes = make([]Shape, r.Func.ValueCount())
	}
	// Schedules and shapes depend on each other: a varying condition makes a branch divergent, and that makes the
	// phis after it vary. So both start from the most hopeful assumption, and are redone until nothing changes.
	for changed := true; changed; {
		changed = false
		for _, r := range p.Regions {
			r.schedule()
			changed = p.inferShapes(r) || changed
		}
	}
	return p
}

// Text prints each region. The comment on a block's last line gives its schedule. The comment on any other value
// is the caller's remark if there is one, and otherwise the value's shape.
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
	if step.Masked() {
		notes = append(notes, "masked")
	}
	if step.Skippable {
		notes = append(notes, "skippable")
	}
	if step.Divergent {
		notes = append(notes, "divergent")
	}
	return strings.Join(notes, ", ")
}
