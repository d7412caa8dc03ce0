// Package clsource prints a checked kernel as OpenCL C 1.2, so that any vendor's driver can run it.
//
// Values become variables, and edges become gotos: the vendor's compiler starts from a graph anyway. Objects
// keep the addresses that they have on the CPU, which are only numbers here. A kernel cannot call the host,
// so it sums up its notices in a buffer, the log.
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

// wrapTopic only keeps a question alive for the prover: whether the operation in its argument overflows.
var wrapTopic = ir.NewTopic[struct{ Operation uint64 }]("wrap")

// A Template is a kernel from which text can be made for any launch.
type Template struct {
	*prove.Prover
	volatile map[*ir.Object]bool
}

// NewTemplate takes a kernel in object form, before and after its checks were inserted and it was simplified.
func NewTemplate(source, checked *ir.Function) *Template {
	f := checked.Clone()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.Find:
			return findAmongArguments(b, v.Args[0])
		case ir.SDiv <= v.Op && v.Op <= ir.URem:
			return divideSafely(b, v)
		case ir.Add <= v.Op && v.Op <= ir.Mul && v.Type == ir.I32:
			b.Append(v)
			wrapTopic.Emit(b, b.Op(v.Op.OverflowTest(), v.Args...), v)
		}
		return v
	})
	return &Template{prove.New(f), findVolatile(source)}
}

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

// divideSafely divides by 1 where C would be undefined. As the tests are operations, proofs remove them.
func divideSafely(b *ir.Builder, v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	byZero := b.OpConst(ir.Eq, y, 0)
	undefined := byZero
	if v.Op == ir.SDiv || v.Op == ir.SRem {
		undefined = b.Op(ir.Or, byZero, b.Op(ir.And, b.OpConst(ir.Eq, y, ^uint64(0)), b.OpConst(ir.Eq, x, 1<<(x.Type.Bits()-1))))
	}
	return b.Select(byZero, b.Const(v.Type, 0), b.Op(v.Op, x, b.Select(undefined, b.Const(v.Type, 1), y)))
}

// findVolatile returns the objects with a volatile access. The IR forgets most of those, as its engines run
// in lockstep, but code that counts on a GPU's lockstep needs them.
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

// A Shape is all that text depends on besides facts. It is comparable.
type Shape struct {
	local   [3]uint64
	ragged  bool   // the last groups are smaller
	aliased bool   // buffers overlap
	skewed  bool   // one starts off the alignment of the widest access
	mapped  string // which of their bytes are forbidden, if flags alone do not say
}

// ShapeOf takes a launch's grid, and the views of its buffers by object.
func ShapeOf(grid *engine.Grid, views []*memory.View) Shape {
	s, mapped := Shape{local: grid.Local, ragged: isRagged(grid)}, bounds.HasMappings(views)
	for i, view := range views {
		if view == nil || view.Allocation == nil {
			continue
		}
		s.skewed = s.skewed || view.Offset%Padding != 0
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

// specialise returns the kernel for some launches, and those of its operations that cannot overflow.
// A compiler needs to know that before it steps a pointer along with an index.
func (t *Template) specialise(facts *prove.Facts, shape Shape, views []*memory.View) (f *ir.Function, exact map[*ir.Value]bool) {
	f, exact = t.Specialise(facts), map[*ir.Value]bool{}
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
