package jit

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// isBrief reports whether a loop surely ends within a few rounds, and so need not look for a stop.
// Those are the loops that LLVM may unroll.
func isBrief(cfg *ir.CFG, loop *ir.Loop) bool {
	rounds := 256
	if slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return cfg.LoopOf(b) != loop }) {
		rounds = 16
	}
	return endsWithin(cfg, loop, rounds)
}

// endsWithin reports whether a loop surely ends before it has finished some number of rounds.
func endsWithin(cfg *ir.CFG, loop *ir.Loop, rounds int) bool {
	latch := loop.Blocks[len(loop.Blocks)-1]
	for _, b := range loop.Blocks {
		if len(b.Succs) < 2 || !cfg.Dominates(b, latch) {
			continue
		}
		for side, succ := range b.Succs {
			if !cfg.Contains(loop, succ) && slices.ContainsFunc(loop.Header.Phis(), func(counter *ir.Value) bool {
				return reaches(counter, latch, b.Terminator().Args[0], uint64(1-side), rounds)
			}) {
				return true
			}
		}
	}
	return false
}

// reaches reports whether a condition that depends on a loop's counter alone takes a value within some rounds.
func reaches(counter *ir.Value, latch *ir.Block, condition *ir.Value, wanted uint64, rounds int) bool {
	back := counter.Block.PredIndex(latch)
	count, known := analysis.Constant(counter.Args[1-back])
	for ; known && rounds > 0; rounds-- {
		outcome, decided := analysis.ConstantGiven(condition, counter, count)
		if !decided || outcome == wanted {
			return decided
		}
		count, known = analysis.ConstantGiven(counter.Args[back], counter, count)
	}
	return false
}
