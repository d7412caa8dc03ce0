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
	return loop.EndsWithin(maxOuterRounds)
}
