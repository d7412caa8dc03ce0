package jit

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// isBrief reports whether a loop surely ends within a few rounds. Such a loop need not test in each round whether
// the launch has been stopped, and without that test LLVM can unroll it.
func isBrief(cfg *ir.CFG, found *ir.Loop) bool {
	const maxInnerRounds, maxOuterRounds = 256, 16
	loop := analysis.NewLoop(cfg, found)
	if loop.IsInnermost() {
		return loop.EndsWithin(maxInnerRounds)
	}
	// The rounds of nested loops multiply, so the outer loops of a deep nest are never brief.
	const maxLevels = 5
	return levelsIn(cfg, found) <= maxLevels && loop.EndsWithin(maxOuterRounds)
}

// levelsIn returns how deeply loops are nested in a loop, which itself counts as the first level.
func levelsIn(cfg *ir.CFG, loop *ir.Loop) (deepest int) {
	for _, b := range loop.Blocks {
		levels := 1
		for inner := cfg.LoopOf(b); inner != loop; inner = inner.Parent {
			levels++
		}
		deepest = max(deepest, levels)
	}
	return deepest
}
