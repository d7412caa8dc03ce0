package code

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// runnable makes an optimised function fit for the interpreter. It gives the accesses back the conditions that keep
// them inside their objects, and inlines the built-in functions.
func runnable(f *ir.Function) (_ *ir.Function, err error) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op.IsAccess() {
			v.Args[2] = b.Fits(v.Args[1], v.AccessType().Size(), b.Info(v.Args[0], ir.FieldSize))
		}
		if _, ours := v.Aux.(attributes); ours {
			v.Aux = nil
		}
		return v
	})
	if f.Has(ir.Call) {
		if f, err = opt.InlineLibrary(f, builtins.Define); err != nil {
			return nil, err
		}
		opt.Lift(f)
		opt.Resolve(f)
	}
	opt.Simplify(f)
	return f, nil
}

// keepWhatProbesNeed removes all that no probe depends on, which is most of a kernel's arithmetic. The kernel's real
// results come from another run. It also fills in c.Decisive and c.Cooperates, from the reads that remain.
func (c *Code) keepWhatProbesNeed(f *ir.Function, aliased bool) {
	var roots []*ir.Value
	for v := range f.Values {
		if v.Op == ir.Notify || v.Op == ir.Barrier || v.Op.IsTerminator() {
			roots = append(roots, v)
		}
	}
	slicer := analysis.NewSlicer(f, analysis.Memory) // all branches are roots, so control need not be followed
	slicer.Aliased = aliased
	c.Decisive = map[*ir.Object]bool{}
	needed := make([]bool, f.ValueCount())
	for v := range slicer.Slice(roots...) {
		needed[v.ID] = true
		for _, o := range slicer.ObjectsRead(v) {
			c.Decisive[o] = true
		}
		c.Cooperates = c.Cooperates || watchesOtherGroups(f, v)
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return !needed[v.ID] })
	}
}

// watchesOtherGroups reports whether v is an atomic operation or a volatile read in global memory.
func watchesOtherGroups(f *ir.Function, v *ir.Value) bool {
	isGlobal := func(o *ir.Object) bool { return o.Space == ir.Global }
	return (v.Op == ir.Update || analysis.IsVolatile(v)) && slices.ContainsFunc(analysis.Reached(f, v), isGlobal)
}
