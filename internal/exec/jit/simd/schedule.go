package simd

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A Step says how a vector passes through a block. The steps of a region's blocks are its schedule.
//
// Blocks run in the CFG's order, each for the lanes that wait at it. In "if (c) A else B; C" with a varying c, the
// vector runs A while the other lanes wait at B, then B while the first lanes wait at C, and then C for all.
// A vector takes a uniform branch as scalar code would, but never past a block where lanes may wait.
// This is the partial linearisation of Moll and Hack, "Partial Control-Flow Linearization" (PLDI 2018).
type Step struct {
	// Waiting are the later blocks at which lanes may wait while this one runs, in order.
	Waiting []*ir.Block
	// Skippable blocks start with a test of their mask. If that is empty, the vector goes on to Waiting[0].
	Skippable bool
	// Divergent blocks end in a branch that may send lanes both ways.
	Divergent bool
	// Next is where the vector goes for each successor that it takes. A divergent block has one entry.
	Next []*ir.Block
	// Join says that lanes may come together from different edges or iterations.
	Join bool

	// maybeEmpty says that the vector may come to the block although no lane waits there.
	maybeEmpty bool
}

// Masked reports whether the block may run for fewer lanes than entered the region.
func (s *Step) Masked() bool { return len(s.Waiting) > 0 }

// Waits reports whether lanes may wait at b while the step's block runs.
func (s *Step) Waits(b *ir.Block) bool { return slices.Contains(s.Waiting, b) }

// schedule plans the steps for the shapes known so far.
func (r *Region) schedule() {
	// Lanes that leave a loop wait while the others repeat it from its header. That shows only at the loop's end,
	// so the pass is repeated until it finds no more. This map has, for each header, the blocks where they wait.
	leftBehind := map[*ir.Block][]*ir.Block{}
	for again := true; again; {
		again = false
		r.steps = make([]Step, r.Func.BlockCount())
		for _, b := range r.CFG.Order {
			step := r.Step(b)
			step.Waiting = r.union(step.Waiting, leftBehind[b]...)
			r.planStep(b, step)
			if !r.IsLatch(b) {
				continue
			}
			header := b.Succs[0]
			known := r.Step(header).Waiting
			if waiting := r.union(known, step.Waiting...); len(waiting) > len(known) {
				leftBehind[header] = waiting
				again = true
			}
		}
	}
}

// IsHeader reports whether b is the block at which a loop starts.
func (r *Region) IsHeader(b *ir.Block) bool {
	loop := r.CFG.LoopOf(b)
	return loop != nil && loop.Header == b
}

// IsLatch reports whether b is the block that jumps back to the header of its loop.
func (r *Region) IsLatch(b *ir.Block) bool {
	return len(b.Succs) == 1 && r.CFG.IsBackEdge(b, b.Succs[0])
}

// planStep completes the step of a block, and passes on to later blocks what follows from it.
func (r *Region) planStep(b *ir.Block, step *Step) {
	if end := b.Terminator(); end.Op == ir.Branch {
		condition := r.Shape(end.Args[0])
		step.Divergent = condition.Kind != unknown && !condition.Uniform()
	}
	step.maybeEmpty = step.maybeEmpty && step.Masked()
	step.Skippable = step.maybeEmpty && !r.mayRunEmpty(b, step)
	if step.Skippable {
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
			next.maybeEmpty = next.maybeEmpty || targets[0] != succ || step.maybeEmpty && !step.Skippable
		}
		step.Next = append(step.Next, targets[0])
	}
}

// proceed records that the vector goes to the first of some blocks, while lanes may wait at the others.
// It returns the step of that first block.
func (r *Region) proceed(targets []*ir.Block) *Step {
	next := r.Step(targets[0])
	next.Waiting = r.union(next.Waiting, targets[1:]...)
	return next
}

// union returns the blocks of both lists in the CFG's order.
func (r *Region) union(blocks []*ir.Block, more ...*ir.Block) []*ir.Block {
	if len(more) == 0 {
		return blocks
	}
	all := slices.Concat(blocks, more)
	slices.SortFunc(all, func(a, b *ir.Block) int { return r.CFG.Rank(a) - r.CFG.Rank(b) })
	return slices.Compact(all)
}

// mayRunEmpty reports whether running a block for no lanes is safe, and cheaper than testing for that.
func (r *Region) mayRunEmpty(b *ir.Block, step *Step) bool {
	const maxOperations = 8
	uniformBranch := len(b.Succs) == 2 && !step.Divergent
	if uniformBranch || slices.ContainsFunc(b.Succs, r.IsHeader) {
		return false
	}
	body := b.Values[len(b.Phis()) : len(b.Values)-1]
	costly := func(v *ir.Value) bool { return !v.Op.Pure() || isSlow(v.Op) }
	return len(body) <= maxOperations && !slices.ContainsFunc(body, costly)
}

// isSlow reports whether an operation takes many times as long as an addition.
func isSlow(op ir.Op) bool { return op.IsDivision() || op == ir.FDiv || op == ir.Sqrt }
