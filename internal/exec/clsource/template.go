// Package clsource prints a checked kernel as OpenCL C 1.2, so that any vendor's driver can run it.
//
// Each SSA value becomes a variable, and each edge a goto. Nothing is lost by that, as the vendor's compiler turns
// its source into a control-flow graph anyway. Objects keep the addresses that they have on the CPU, which are only
// numbers on the device. A kernel on a device cannot call the host, so it sums up its notices in a buffer, the log,
// which the host decodes after the launch.
package clsource

import (
	"fmt"
	"slices"

	"clinic/internal/check/bounds"
	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/memory"
)

// StrayTopic announces an address that lies in none of the kernel's buffers.
var StrayTopic = ir.NewTopic[StrayArgs]("stray")

// StrayArgs are the arguments of a [StrayTopic]. The log keeps the extremes of a notice's second argument.
type StrayArgs struct {
	None    ir.ObjectArg // always object 0
	Address uint64
}

// wrapTopic asks the prover whether the operation in its argument can overflow. The notice is never printed:
// specialise reads the answer from its condition, and removes it.
var wrapTopic = ir.NewTopic[struct{ Operation uint64 }]("wrap")

// A Template is a kernel from which text can be made for any launch.
type Template struct {
	*prove.Prover
	volatile map[*ir.Object]bool
}

// NewTemplate takes two versions of a kernel in object form. source is from before the checks were inserted, and
// checked is from after that and simplification.
func NewTemplate(source, checked *ir.Function) *Template {
	f := checked.Clone()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.Find:
			return findAmongArguments(b, v.Args[0])
		case v.Op.IsDivision():
			return divideSafely(b, v)
		case v.Op.CanOverflow() && v.Type == ir.I32:
			b.Append(v)
			wrapTopic.Emit(b, b.Op(v.Op.OverflowTest(), v.Args...), v)
		}
		return v
	})
	return &Template{prove.New(f), findVolatile(source)}
}

// findAmongArguments replaces an ir.Find, which would ask the host. It looks for the address only in the kernel's
// buffers, and reports one that is in none.
func findAmongArguments(b *ir.Builder, address *ir.Value) *ir.Value {
	none := b.Func.NoObject()
	found := none
	for i, o := range slices.Backward(b.Func.Objects) {
		if o.IsBuffer() {
			object := b.Const(ir.Obj, uint64(i))
			offset := b.Op(ir.Sub, address, b.Info(object, ir.FieldAddress))
			found = b.Select(b.Op(ir.ULt, offset, b.Info(object, ir.FieldSize)), object, found)
		}
	}
	StrayTopic.Emit(b, b.Op(ir.Eq, found, none), none, address)
	return found
}

// divideSafely gives a division the IR's results where C leaves it undefined, by dividing by 1 there. Its tests are
// ordinary operations, so the prover can remove them.
func divideSafely(b *ir.Builder, v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	byZero := b.OpConst(ir.Eq, y, 0)
	undefined := byZero
	if v.Op == ir.SDiv || v.Op == ir.SRem {
		byMinusOne := b.OpConst(ir.Eq, y, ^uint64(0))
		ofLeast := b.OpConst(ir.Eq, x, 1<<(x.Type.Bits()-1))
		undefined = b.Op(ir.Or, byZero, b.Op(ir.And, byMinusOne, ofLeast))
	}
	return b.Select(byZero, b.Const(v.Type, 0), b.Op(v.Op, x, b.Select(undefined, b.Const(v.Type, 1), y)))
}

// findVolatile returns the objects that have a volatile access. clinic's engines keep work-items in lockstep
// without that, so the checked kernel has lost most of the marks. On a GPU, code that counts on lockstep needs
// them.
func findVolatile(source *ir.Function) map[*ir.Object]bool {
	volatile := map[*ir.Object]bool{}
	for v := range source.Values {
		if extent, _ := v.Aux.(ir.Extent); v.Op == ir.Touch && extent.Volatile && extent.Mode&ir.Atomically == 0 {
			targets, _ := source.Targets(v.Args[0])
			for _, o := range targets {
				volatile[o] = o.Space != ir.Private
			}
		}
	}
	return volatile
}

// A Shape holds everything about a launch that the printed text depends on, apart from the prover's facts. It can
// be compared with ==.
type Shape struct {
	local      [3]uint64
	nonUniform bool   // the last groups are smaller
	aliased    bool   // buffers overlap
	misaligned bool   // some buffer starts at an offset that is no multiple of Padding
	mapped     string // which bytes of the buffers must not be accessed, where their flags alone do not say
}

// ShapeOf takes a launch's grid, and the views of its buffers by object.
func ShapeOf(grid *engine.Grid, views []*memory.View) Shape {
	s := Shape{local: grid.Local, nonUniform: isNonUniform(grid)}
	mapped := bounds.HasMappings(views)
	for i, view := range views {
		if view == nil || view.Allocation == nil {
			continue
		}
		s.misaligned = s.misaligned || view.Offset%Padding != 0
		s.aliased = s.aliased || slices.ContainsFunc(views[:i], func(other *memory.View) bool {
			return other != nil && other.Allocation == view.Allocation && other.Range().Overlaps(view.Range())
		})
		if mapped {
			s.mapped += fmt.Sprintln(i, view.Offset, view.ReadOnly, view.WriteOnly)
			for _, m := range view.Mappings {
				s.mapped += fmt.Sprint(m.Range, m.Writable)
			}
		}
	}
	return s
}

// specialise returns the kernel for the launches that some facts cover, and those of its operations that cannot
// overflow. A vendor's compiler must know that before it can step a pointer along with an index.
func (t *Template) specialise(
	facts *prove.Facts, shape Shape, views []*memory.View,
) (f *ir.Function, exact map[*ir.Value]bool) {
	f = t.Specialise(facts)
	exact = map[*ir.Value]bool{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case wrapTopic.Matches(v):
			exact[wrapTopic.Operand(v, "Operation")] = v.Args[0].IsConst(0)
			return nil
		case v.Op == ir.LocalSize:
			return b.Const(ir.I64, shape.local[v.Int])
		}
		return v
	})
	if shape.mapped != "" {
		bounds.ExcusePermitted(f, views)
	}
	opt.Simplify(f)
	opt.MakeReducible(f)
	return f, exact
}
