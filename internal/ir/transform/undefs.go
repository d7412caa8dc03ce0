package transform

import (
	"slices"

	"clinic/internal/ir"
)

// removeUnusedUndefs drops the one that lifting leaves for every variable, as the checks would list each as an object.
func removeUnusedUndefs(f *ir.Function) {
	used := make([]bool, f.ValueCount())
	for v := range f.Values {
		for _, arg := range v.Args {
			used[arg.ID] = true
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Undef && !used[v.ID] })
	}
}
