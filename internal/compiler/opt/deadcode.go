package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// removeUnreadObjects removes the writes to local and private objects that nothing reads, not even a debugger.
// A local object that a notice is about keeps its contents, as the race check compares the values that are written.
func removeUnreadObjects(f *ir.Function) {
	if f.Has(ir.Mark) {
		return
	}
	read := f.Accessed(ir.Read, ir.Update, ir.Locate)
	for v := range f.Values {
		if v.Op == ir.Notify && len(v.Args) > 1 && v.Args[1].Type == ir.Obj {
			targets, _ := f.Targets(v.Args[1])
			for _, o := range targets {
				read[o] = read[o] || o.Space == ir.Local
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if v.Op != ir.Write && v.Op != ir.Clear {
				return false
			}
			o := f.StaticObject(v.Args[0])
			return o != nil && (o.Space == ir.Local || o.Space == ir.Private) && !read[o]
		})
	}
}

// RemoveDeadCode removes the values that no effect depends on.
func RemoveDeadCode(f *ir.Function) {
	live := make([]bool, f.ValueCount())
	var work []*ir.Value
	for v := range f.Values {
		if v.Op.HasEffect() {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range v.Args {
			if !live[arg.ID] {
				live[arg.ID] = true
				work = append(work, arg)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return !live[v.ID] })
	}
}
