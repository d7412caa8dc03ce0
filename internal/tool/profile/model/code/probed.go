package code

import (
	"slices"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// runnable confines the accesses of an optimised function again, and expands its built-in functions.
func runnable(f *ir.Function) (_ *ir.Function, err error) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op.IsAccess() {
			v.Args[2] = b.Fits(v.Args[1], v.AccessType().Size(), b.Info(v.Args[0], ir.FieldSize))
		}
		if _, ours := v.Aux.(facts); ours {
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

// slice removes all that no probe depends on, which is most of a kernel's arithmetic. The results come from another run.
func (c *Code) slice(f *ir.Function, aliased bool) {
	c.Decisive = map[*ir.Object]bool{}
	needed := make([]bool, f.ValueCount())
	var work, stores []*ir.Value
	need := func(v *ir.Value) {
		if !needed[v.ID] {
			needed[v.ID], work = true, append(work, v)
		}
	}
	for v := range f.Values {
		if v.Op == ir.Notify || v.Op == ir.Barrier || v.Op.IsTerminator() {
			need(v)
		} else if v.Op == ir.Write || v.Op == ir.Update || v.Op == ir.Clear {
			stores = append(stores, v)
		}
	}
	for len(work) > 0 {
		for ; len(work) > 0; work = work[1:] {
			for _, arg := range work[0].Args {
				need(arg)
			}
			c.noteRead(f, work[0], aliased)
		}
		for _, store := range stores {
			if slices.ContainsFunc(reached(f, store), func(o *ir.Object) bool { return c.Decisive[o] }) {
				need(store)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return !needed[v.ID] })
	}
}

// reached returns the objects that an access may reach. Object 0 stands for those that are found by address.
func reached(f *ir.Function, access *ir.Value) []*ir.Object {
	objects, open := f.Targets(access.Args[0])
	if open {
		objects = append(objects, f.Objects[0])
	}
	return objects
}

func (c *Code) noteRead(f *ir.Function, v *ir.Value, aliased bool) {
	if v.Op != ir.Read && v.Op != ir.Update {
		return
	}
	for _, o := range reached(f, v) {
		c.Cooperates = c.Cooperates || o.Space == ir.Global && (v.Op == ir.Update || v.Int == ir.Volatile)
		for _, other := range f.Objects {
			if other == o || aliased && o.MayAlias(other) {
				c.Decisive[other] = true
			}
		}
	}
}
