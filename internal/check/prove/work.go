package prove

import (
	"math"
	"slices"

	"clinic/internal/compiler/ir"
)

// work estimates from above how many operations a work-item executes.
// It is vast if some loop has no counter with known bounds. Waiting for others is no work.
func (a *launchAnalysis) work() (total float64) {
	repeats := map[*ir.Loop]float64{nil: 1}
	waits := a.loopsThatOnlyWait()
	for _, loop := range a.cfg.Loops {
		rounds := float64(math.MaxInt32)
		if waits[loop] {
			rounds = 1
		}
		for _, phi := range loop.Header.Phis() {
			rounds = min(rounds, a.rounds(phi))
		}
		repeats[loop] = repeats[loop.Parent] * rounds
	}
	for _, b := range a.cfg.Order {
		if a.reached[b.ID] {
			total += float64(len(b.Values)) * repeats[a.cfg.LoopOf(b)]
		}
	}
	const stampOperations = 60 // what the race check adds to an access
	for _, c := range a.candidates {
		if a.reached[c.Block.ID] {
			total += stampOperations * repeats[a.cfg.LoopOf(c.Block)]
		}
	}
	return total
}

// loopsThatOnlyWait returns the loops that yield, other than those that draw work, whose yields always report a change.
func (a *launchAnalysis) loopsThatOnlyWait() map[*ir.Loop]bool {
	waits := map[*ir.Loop]bool{}
	for v := range a.f.Values {
		if v.Op == ir.Yield {
			loop := a.cfg.LoopOf(v.Block)
			soFar, seen := waits[loop]
			waits[loop] = (soFar || !seen) && !v.Args[0].IsConst(0)
		}
	}
	return waits
}

// rounds estimates how many rounds a loop needs to take a phi through its whole interval, by steps or by factors.
// It returns infinity if the phi is no such counter.
func (a *launchAnalysis) rounds(phi *ir.Value) float64 {
	r := a.intervals[phi.ID]
	span := float64(r.hi) - float64(r.lo)
	for _, next := range phi.Args {
		if r.empty() || next.Op == ir.Const {
			continue
		}
		if next.Op == ir.Trunc && next.Args[0].Op != ir.Const {
			next = next.Args[0]
		}
		i := slices.IndexFunc(next.Args, func(arg *ir.Value) bool { return sameNumber(arg, phi) })
		if len(next.Args) != 2 || i < 0 {
			continue
		}
		switch next.Op {
		case ir.Add, ir.Sub:
			if by := a.at(next.Args[1-i], next.Block, 0); !by.empty() && (by.lo > 0 || by.hi < 0) {
				return 1 + span/min(math.Abs(float64(by.lo)), math.Abs(float64(by.hi)))
			}
		case ir.Mul, ir.SDiv, ir.UDiv, ir.Shl, ir.LShr, ir.AShr:
			if span < math.MaxInt32/2 {
				return 1 + math.Log2(1+span)
			}
		}
	}
	return math.Inf(1)
}
