package opt

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// simplifyBranches removes the branches whose conditions are constant and the blocks that do nothing, and merges
// the blocks that simply follow one another. It keeps the headers of loops, and branches that are ir.Pinned.
func simplifyBranches(f *ir.Function) {
	for _, b := range f.Blocks {
		foldBranch(b)
	}
	cfg := f.Sort()
	f.RemoveTrivialPhis()
	uses := make([]int32, f.ValueCount())
	for v := range f.Values {
		for _, arg := range v.Args {
			uses[arg.ID]++
		}
	}
	hasBypassed := false
	for _, b := range f.Blocks[1:] {
		if loop := cfg.LoopOf(b); loop == nil || loop.Header != b {
			hasBypassed = bypass(b, uses) || hasBypassed
		}
	}
	if hasBypassed {
		f.Sort()
		f.RemoveTrivialPhis()
	}
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			mergeBlocks(b, b.Succs[0])
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool { return len(b.Values) == 0 })
}

// foldBranch turns a branch on a constant into a jump, and a branch on "not x" into one on x.
func foldBranch(b *ir.Block) {
	branch := b.Terminator()
	if branch.Op != ir.Branch || branch.IsPinned() {
		return
	}
	switch condition := branch.Args[0]; {
	case condition.Op == ir.Const:
		b.KeepSuccessor(b.Succs[1-condition.Int])
	case condition.Op == ir.Xor && condition.Args[1].IsConst(1):
		branch.Args[0] = condition.Args[0]
		slices.Reverse(b.Succs)
	}
}

// bypass sends b's predecessors straight to where b would send them, which is known as jump threading. It does so if
// b is only a jump, or only a branch on its own phi, as && and || leave behind. Uses counts each value's, by ID.
// It reports whether it has changed an edge.
func bypass(b *ir.Block, uses []int32) (changed bool) {
	end := b.Terminator()
	onPhi := len(b.Values) == 2 && end.Op == ir.Branch && !end.IsPinned() && end.Args[0] == b.Values[0] &&
		b.Values[0].Op == ir.Phi && uses[b.Values[0].ID] == 1
	if !onPhi && (len(b.Values) > 1 || end.Op != ir.Jump) {
		return false
	}
	for _, pred := range slices.Clone(b.Preds) {
		target := b.Succs[0]
		if onPhi {
			condition := end.Args[0].Args[b.PredIndex(pred)]
			if condition.Op != ir.Const {
				continue
			}
			target = b.Succs[1-condition.Int]
		}
		from := target.PredIndex(b)
		if direct := target.PredIndex(pred); direct >= 0 {
			// Both sides of pred's branch lead to the target. It is needless unless a phi tells them apart.
			differs := func(phi *ir.Value) bool { return phi.Args[from] != phi.Args[direct] }
			if !pred.Terminator().IsPinned() && !slices.ContainsFunc(target.Phis(), differs) {
				pred.KeepSuccessor(target)
				changed = true
			}
			continue
		}
		changed = true
		b.RemovePred(pred)
		pred.Succs[slices.Index(pred.Succs, b)] = target
		target.Preds = append(target.Preds, pred)
		for _, phi := range target.Phis() {
			phi.Args = append(phi.Args, phi.Args[from])
		}
	}
	return changed
}

// mergeBlocks moves next, whose only predecessor is b, into b.
func mergeBlocks(b, next *ir.Block) {
	for _, v := range next.Values {
		v.Block = b
	}
	b.Values = append(b.Values[:len(b.Values)-1], next.Values...)
	b.Succs = next.Succs
	for _, succ := range b.Succs {
		succ.Preds[succ.PredIndex(next)] = b
	}
	next.Values = nil
	next.Succs = nil
}
