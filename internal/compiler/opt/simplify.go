package opt

import "clinic/internal/compiler/ir"

// Simplify folds constants, merges equal computations, straightens control flow and removes
// dead code, until nothing changes. It may remove what a check would report, so it runs after them.
// It changes the IDs of the values; see ir.Function.Renumber.
func Simplify(f *ir.Function) {
	for size := -1; size != f.Size(); {
		size = f.Size()
		numberValues(f)
		RemoveDeadCode(f)
		removeUnreadObjects(f)
		simplifyBranches(f)
		f.Renumber()
	}
}
