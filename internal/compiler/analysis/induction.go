package analysis

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// An Induction is a counter of a loop: a phi that each round changes only by adding to it, subtracting from it
// and changing its width. In
//
//	for (int i = first; i < n; i += 4) { if (skip[i]) i -= 1; }
//
// Start is first, and there are two Paths: one adds 4, and the other subtracts 1 and then adds 4.
type Induction struct {
	Start *ir.Value
	// Paths has the operations that lead from the phi to its next value, for each way through the loop's body.
	Paths [][]Increment
}

// An Increment is one operation on a counter: an Add or Sub of Amount, or a change of width, whose Amount is nil.
// The amount need not be the same in each round, and the operation may wrap.
type Increment struct{ Operation, Amount *ir.Value }

// maxInductionEffort bounds the values that InductionOf visits, as it may come upon one by very many ways.
const maxInductionEffort = 1000

// InductionOf describes a phi, if it is a counter of a loop that has one way in and one way back.
func InductionOf(cfg *ir.CFG, phi *ir.Value) (induction Induction, ok bool) {
	back := slices.IndexFunc(phi.Block.Preds, func(pred *ir.Block) bool { return cfg.Dominates(phi.Block, pred) })
	if len(phi.Args) != 2 || back < 0 {
		return Induction{}, false
	}
	search := pathSearch{cfg: cfg, counter: phi}
	paths := search.pathsTo(phi.Args[back])
	return Induction{Start: phi.Args[1-back], Paths: paths}, paths != nil
}

// A pathSearch follows the next value of a counter back to the counter.
type pathSearch struct {
	cfg     *ir.CFG
	counter *ir.Value
	effort  int
}

// pathsTo returns the ways from the counter to v, or nil unless they all consist of increments.
func (s *pathSearch) pathsTo(v *ir.Value) [][]Increment {
	cfg, counter := s.cfg, s.counter
	s.effort++
	through := func(operand, amount *ir.Value) [][]Increment {
		paths := s.pathsTo(operand)
		for i := range paths {
			paths[i] = append(paths[i], Increment{v, amount})
		}
		return paths
	}
	switch {
	case v == counter:
		return [][]Increment{nil}
	case s.effort > maxInductionEffort || v.Op == ir.Const || !cfg.Dominates(counter.Block, v.Block):
	case Resizes(v):
		return through(v.Args[0], nil)
	case v.Op == ir.Add || v.Op == ir.Sub:
		if paths := through(v.Args[0], v.Args[1]); paths != nil || v.Op == ir.Sub {
			return paths
		}
		return through(v.Args[1], v.Args[0])
	case v.Op == ir.Phi && len(v.Args) == 2:
		if v.Block == counter.Block || cfg.LoopOf(v.Block) != cfg.LoopOf(counter.Block) {
			return nil
		}
		first, second := s.pathsTo(v.Args[0]), s.pathsTo(v.Args[1])
		if first != nil && second != nil {
			return append(first, second...)
		}
	}
	return nil
}

// Resizes reports whether v is an integer with its width changed.
func Resizes(v *ir.Value) bool { return v.Op == ir.SExt || v.Op == ir.ZExt || v.Op == ir.Trunc }

// A Step is how much a value grows from one round of a loop to the next, where that is the same for all rounds.
type Step struct {
	// Constant says that the step is known without running the function. It is then Amount, modulo 2³².
	Constant bool
	Amount   int32

	invariant bool // the value does not change at all
}

var noStep = Step{Constant: true, invariant: true}

// ConstantStep returns how much v grows in each round, modulo 2³², if constants decide that. For the offset of
// a[2*i + n], where a holds floats and i counts by 1, it is 8. All the arithmetic must have at least 32 bits.
func (l Loop) ConstantStep(v *ir.Value) (amount int32, known bool) {
	step, known := l.step(v, maxLoopDepth)
	return step.Amount, known && step.Constant
}

func (l Loop) step(v *ir.Value, depth int) (step Step, ok bool) {
	switch {
	case l.invariant(v, depth):
		return noStep, true
	case depth == 0 || v.Type != ir.I32 && v.Type != ir.I64:
		return Step{}, false
	case v.Op == ir.Phi:
		step, resized, ok := l.counterStep(v)
		return step, ok && !resized
	}
	return derivedStep(v, func(operand *ir.Value) (Step, bool) { return l.step(operand, depth-1) })
}

// Inductions returns the values of the loop that strength reduction turns into one addition in each round, with
// their steps. They are its counters, and what is computed from one such value and from values outside the loop.
// It assumes that no operation wraps.
func (l Loop) Inductions() map[*ir.Value]Step {
	steps := map[*ir.Value]Step{}
	stepOf := func(operand *ir.Value) (Step, bool) {
		if !l.Defines(operand) {
			return noStep, true
		}
		step, ok := steps[operand]
		return step, ok
	}
	for v := range l.Values {
		var step Step
		var ok bool
		if v.Op == ir.Phi {
			step, _, ok = l.counterStep(v)
		} else if at := slices.IndexFunc(v.Args, l.Defines); at >= 0 && !slices.ContainsFunc(v.Args[at+1:], l.Defines) {
			step, ok = derivedStep(v, stepOf)
		}
		if ok {
			steps[v] = step
		}
	}
	return steps
}

// counterStep returns the step of a phi to which each round adds, once, a value from outside the loop.
// It also reports whether the round changes the counter's width on the way.
func (l Loop) counterStep(phi *ir.Value) (step Step, resized, ok bool) {
	if phi.Block != l.Header {
		return Step{}, false, false
	}
	induction, ok := InductionOf(l.cfg, phi)
	if !ok || len(induction.Paths) != 1 {
		return Step{}, false, false
	}
	path := induction.Paths[0]
	sums := slices.DeleteFunc(slices.Clone(path), func(i Increment) bool { return i.Amount == nil })
	if len(sums) != 1 || sums[0].Operation.Op != ir.Add || l.Defines(sums[0].Amount) {
		return Step{}, false, false
	}
	if amount := sums[0].Amount; amount.Op == ir.Const {
		step = Step{Constant: true, Amount: int32(amount.Type.Signed(amount.Int))}
	}
	return step, len(path) > 1, true
}

// derivedStep returns the step of v from those of its operands, if v is linear in those that change.
func derivedStep(v *ir.Value, stepOf func(operand *ir.Value) (Step, bool)) (step Step, ok bool) {
	if Resizes(v) {
		return stepOf(v.Args[0])
	}
	if v.Op != ir.Add && v.Op != ir.Sub && v.Op != ir.Mul && v.Op != ir.Shl {
		return Step{}, false
	}
	x, hasX := stepOf(v.Args[0])
	y, hasY := stepOf(v.Args[1])
	switch {
	case !hasX || !hasY:
	case v.Op == ir.Add:
		return Step{Constant: x.Constant && y.Constant, Amount: x.Amount + y.Amount}, true
	case v.Op == ir.Sub:
		return Step{Constant: x.Constant && y.Constant, Amount: x.Amount - y.Amount}, true
	case y.invariant:
		return scaledStep(v, x, v.Args[1]), true
	case x.invariant && v.Op == ir.Mul:
		return scaledStep(v, y, v.Args[0]), true
	}
	return Step{}, false
}

// scaledStep returns the step of v, which multiplies or shifts a value with the given step by an invariant one.
func scaledStep(v *ir.Value, step Step, by *ir.Value) Step {
	if !step.Constant || by.Op != ir.Const {
		return Step{}
	}
	scaled := ir.Evaluator(v.Op, v.Type, v.Type)(uint64(step.Amount)&v.Type.Mask(), by.Int, 0)
	return Step{Constant: true, Amount: int32(v.Type.Signed(scaled))}
}
