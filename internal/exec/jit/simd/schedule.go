package simd

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A Step says how a vector passes through a block.
//
// Blocks run in the CFG's order, each for the lanes that wait at it. A vector takes a uniform branch as
// scalar code would, but never past a block where lanes may wait. This is the partial linearisation
// of Moll and Hack, "Partial Control-Flow Linearization" (PLDI 2018).
type Step struct {
	// Waiting are the later blocks at which lanes may wait while this one runs, in order.
	// If there are none, the block has all the lanes that entered the region.
	Waiting []*ir.Block
	// Guarded blocks are skipped, for Waiting[0], when no lane wants them.
	Guarded bool
	// Divergent blocks end in a branch that sends lanes both ways.
	Divergent bool
	// Next is where the vector goes for each successor that it takes. A divergent block has one entry.
	Next []*ir.Block
	// Join says that lanes may come together from different edges or iterations.
	Join bool

	maybeEmpty bool
}

// Waits reports whether lanes may wait at b while the step's block runs.
func (s *Step) Waits(b *ir.Block) bool { return slices.Contains(s.Waiting, b) }

// schedule plans the steps for the shapes known so far.
func (r *Region) schedule() {
	// Lanes that leave a loop wait through its later iterations, which takes another pass to see.
	leftBehind := map[*ir.Block][]*ir.Block{}
	for again := true; again; {
		again = false
		r.steps = make([]Step, r.Func.BlockCount())
		for _, b := range r.CFG.Order {
			step := r.Step(b)
			step.Waiting = r.union(step.Waiting, leftBehind[b]...)
			r.planStep(b, step)
			if r.IsLatch(b) {
				header := b.Succs[0]
				if waiting := r.union(r.Step(header).Waiting, step.Waiting...); len(waiting) > len(r.Step(header).Waiting) {
					leftBehind[header], again = waiting, true
				}
			}
		}
	}
}

// IsLatch reports whether b is the block that closes its loop.
func (r *Region) IsLatch(b *ir.Block) bool {
	return len(b.Succs) == 1 && r.CFG.IsBackEdge(b, b.Succs[0])
}

func (r *Region) planStep(b *ir.Block, step *Step) {
	if end := b.Terminator(); end.Op == ir.Branch {
		condition := r.Shape(end.Args[0])
		step.Divergent = condition.Kind != unknown && !condition.Uniform()
	}
	step.maybeEmpty = step.maybeEmpty && len(step.Waiting) > 0
	if step.Guarded = step.maybeEmpty && !r.harmless(b, step); step.Guarded {
		r.proceed(step.Waiting).maybeEmpty = true
	}
	for _, succ := range b.Succs {
		r.Step(succ).Join = r.Step(succ).Join || step.Waits(succ)
	}
	if step.Divergent {
		targets := r.union(step.Waiting, b.Succs...)
		r.proceed(targets).maybeEmpty = true
		step.Next = targets[:1]
		return
	}
	for _, succ := range b.Succs {
		targets := r.union(step.Waiting, succ)
		if !r.IsLatch(b) {
			next := r.proceed(targets)
			next.maybeEmpty = next.maybeEmpty || targets[0] != succ || step.maybeEmpty && !step.Guarded
		}
		step.Next = append(step.Next, targets[0])
	}
}

// proceed notes that the vector goes to the first of some blocks while the others wait.
func (r *Region) proceed(targets []*ir.Block) *Step {
	next := r.Step(targets[0])
	next.Waiting = r.union(next.Waiting, targets[1:]...)
	return next
}

func (r *Region) union(blocks []*ir.Block, more ...*ir.Block) []*ir.Block {
	if len(more) == 0 {
		return blocks
	}
	all := slices.Concat(blocks, more)
	slices.SortFunc(all, func(a, b *ir.Block) int { return r.CFG.Rank(a) - r.CFG.Rank(b) })
	return slices.Compact(all)
}

// harmless reports whether running a block for no lanes is safe, and cheaper than testing for that.
func (r *Region) harmless(b *ir.Block, step *Step) bool {
	const budget = 8
	entersLoop := slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool {
		loop := r.CFG.LoopOf(succ)
		return loop != nil && loop.Header == succ
	})
	if entersLoop || len(b.Succs) == 2 && !step.Divergent {
		return false
	}
	body := b.Values[len(b.Phis()) : len(b.Values)-1]
	return len(body) <= budget && !slices.ContainsFunc(body, func(v *ir.Value) bool { return !v.Op.Pure() || isSlow(v.Op) })
}

func isSlow(op ir.Op) bool { return ir.SDiv <= op && op <= ir.URem || op == ir.FDiv || op == ir.Sqrt }
