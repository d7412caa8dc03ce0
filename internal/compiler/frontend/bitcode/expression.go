package bitcode

import "clinic/internal/compiler/ir"

// markExpressions marks the branches that stand for ?:, && and ||. Without optimisation, Clang makes phis only for the
// results of those operators, so they are the branches between a block with phis and its dominator.
func (t *translator) markExpressions() {
	var cfg *ir.CFG
	for _, join := range t.blocks {
		if len(join.Phis()) == 0 {
			continue
		}
		if cfg == nil {
			cfg = ir.NewCFG(t.b.Func)
		}
		start := cfg.Dominator(join)
		if cfg.LoopOf(start) != cfg.LoopOf(join) {
			continue
		}
		seen := map[*ir.Block]bool{join: true}
		var markBefore func(b *ir.Block)
		markBefore = func(b *ir.Block) {
			for _, pred := range b.Preds {
				if branch := pred.Terminator(); branch.Op == ir.Branch {
					branch.Int |= ir.InExpression
				}
				if pred != start && !seen[pred] {
					seen[pred] = true
					markBefore(pred)
				}
			}
		}
		markBefore(join)
	}
}
