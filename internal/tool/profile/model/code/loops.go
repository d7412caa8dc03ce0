package code

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

const (
	// maxUnrolled is the most values that unrolling a loop in full may give.
	maxUnrolled = 2500
	// A loop whose count only the launch knows is unrolled by unrollFactor, if it has at most maxFactorBody values.
	unrollFactor  = 4
	maxFactorBody = 100
)

// A simpleLoop is a loop of the kind that compilers unroll. It has no loop inside, and one way in, one way back and
// one way out. The way out is tested in every round.
type simpleLoop struct {
	analysis.Loop
	// The entry leads to the header and nowhere else, the latch goes back to the header, and the exit leaves.
	entry, latch, exit *ir.Block
}

// findSimpleLoops gives f's reducible loops one way in and one way back, and returns those that are then simple.
func findSimpleLoops(f *ir.Function) (*ir.CFG, []*simpleLoop) {
	cfg := opt.SimplifyReducibleLoops(f, f.Sort())
	var loops []*simpleLoop
	for _, found := range cfg.Loops {
		l := analysis.NewLoop(cfg, found)
		if l.Irreducible || !l.IsInnermost() {
			continue
		}
		if exits := l.Exits(); len(exits) == 1 && l.InEveryRound(exits[0]) {
			loops = append(loops, &simpleLoop{Loop: l, entry: l.Entry(), latch: l.Latch(), exit: exits[0]})
		}
	}
	return cfg, loops
}

// unrollLoops unrolls in full the simple loops whose counts are constant, and reports whether there were any.
// It peels all their rounds but the last, which only leaves. opt.Simplify then removes what remains of the loop.
func unrollLoops(f *ir.Function) (changed bool) {
	_, loops := findSimpleLoops(f)
	for _, l := range loops {
		rounds, known := l.TripCount(l.exit, maxUnrolled/l.Size())
		if !known {
			continue
		}
		for range rounds {
			l.peel(f)
		}
		leavesIfTrue := l.Contains(l.exit.Succs[1])
		l.exit.Terminator().Args[0] = f.Bool(leavesIfTrue)
		changed = true
	}
	return changed
}

// peel puts before the loop a copy of one round, which never leaves it.
func (l *simpleLoop) peel(f *ir.Function) {
	in, back := l.Header.PredIndex(l.entry), l.Header.PredIndex(l.latch)
	values := map[*ir.Value]*ir.Value{}
	blocks := map[*ir.Block]*ir.Block{}
	copied := func(v *ir.Value) *ir.Value { return cmp.Or(values[v], v) }
	for _, phi := range l.Header.Phis() {
		values[phi] = phi.Args[in]
	}
	for _, b := range l.Blocks {
		blocks[b] = f.NewBlock()
	}
	for v := range l.Values {
		if v.Op == ir.Phi && v.Block == l.Header {
			continue
		}
		values[v] = (&ir.Builder{Func: f, Block: blocks[v.Block], Pos: v.Pos}).EmitInt(v.Op, v.Type, v.Int)
		values[v].Aux = v.Aux
		for _, arg := range v.Args {
			values[v].Args = append(values[v].Args, copied(arg))
		}
	}
	for _, b := range l.Blocks {
		for _, succ := range b.Succs {
			if l.Contains(succ) {
				blocks[b].Succs = append(blocks[b].Succs, blocks[succ])
			}
		}
		for _, pred := range b.Preds {
			blocks[b].Preds = append(blocks[b].Preds, blocks[pred])
		}
	}
	stay := blocks[l.exit].Terminator()
	stay.Op = ir.Jump
	stay.Args = nil

	// The copy goes between the entry and the header, and its latch becomes the loop's entry.
	for _, phi := range l.Header.Phis() {
		phi.Args[in] = copied(phi.Args[back])
	}
	l.entry.Succs = []*ir.Block{blocks[l.Header]}
	blocks[l.Header].Preds = []*ir.Block{l.entry}
	l.entry = blocks[l.latch]
	l.entry.Succs = []*ir.Block{l.Header}
	l.Header.Preds[in] = l.entry
}

// isUnrolledByFactor reports whether the loop is small, and its count is known as it starts.
func (l *simpleLoop) isUnrolledByFactor(inductions map[*ir.Value]analysis.Step) bool {
	unpredictable := func(v *ir.Value) bool {
		_, isInduction := inductions[v]
		return l.Defines(v) && !isInduction
	}
	test := l.exit.Terminator().Args[0]
	return l.Size() <= maxFactorBody && test.Op.IsComparison() && !slices.ContainsFunc(test.Args, unpredictable)
}
