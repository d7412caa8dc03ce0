package barrier

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Rounds counts the rounds of loops, for the calls that all work-items of a group must make in the same round.
// It is stale when its CFG is.
type Rounds struct {
	f        *ir.Function
	cfg      *ir.CFG
	counters map[*ir.Loop]*ir.Value
}

// NewRounds takes a function and its CFG.
func NewRounds(f *ir.Function, cfg *ir.CFG) *Rounds {
	return &Rounds{f: f, cfg: cfg, counters: map[*ir.Loop]*ir.Value{}}
}

// Around returns an I64 for each loop around a block in whose rounds the work-items may differ unnoticed, the
// outermost first. Each is 0 in the first round, whenever its loop is entered.
func (r *Rounds) Around(b *ir.Block) (rounds []*ir.Value) {
	for _, loop := range r.loopsToCompare(b) {
		if r.counters[loop] == nil {
			r.counters[loop] = r.addCounter(loop)
		}
		rounds = append(rounds, r.counters[loop])
	}
	return rounds
}

// loopsToCompare leaves out two kinds of loop. One with several entries has no place at which a round starts. And in
// one that has the same barrier once in every round, the engines notice if a work-item gets ahead.
func (r *Rounds) loopsToCompare(b *ir.Block) (loops []*ir.Loop) {
	for loop := r.cfg.LoopOf(b); loop != nil; loop = loop.Parent {
		keepsInStep := func(b *ir.Block) bool {
			return r.cfg.LoopOf(b) == loop && slices.ContainsFunc(b.Values, check.IsBarrier) &&
				analysis.NewLoop(r.cfg, loop).InEveryRound(b)
		}
		if !loop.Irreducible && !slices.ContainsFunc(loop.Blocks, keepsInStep) {
			loops = append(loops, loop)
		}
	}
	slices.Reverse(loops)
	return loops
}

func (r *Rounds) addCounter(loop *ir.Loop) *ir.Value {
	header := loop.Header
	counter := (&ir.Builder{Func: r.f, Block: header, Pos: header.Terminator().Pos}).Phi(ir.I64)
	var next *ir.Value
	r.f.Before(header.Terminator(), func(b *ir.Builder) { next = b.OpConst(ir.Add, counter, 1) })
	for _, pred := range header.Preds {
		if r.cfg.Contains(loop, pred) {
			counter.Args = append(counter.Args, next)
		} else {
			counter.Args = append(counter.Args, r.f.Const(ir.I64, 0))
		}
	}
	return counter
}
