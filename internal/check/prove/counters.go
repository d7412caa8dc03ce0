package prove

import (
	"math"
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// expandCounter gives the form of a loop's counter: its start plus some number of steps, all in one direction.
// In "for (i = 8*id; i < 8*id + 8; i += 2)", i is 8*id + 2*k for some k from 0 to 3.
func (a *launchAnalysis) expandCounter(phi *ir.Value, in *ir.Block, depth int) (form, bool) {
	induction, ok := analysis.InductionOf(a.cfg, phi)
	if !ok {
		return form{}, false
	}
	// The limits of a counter may depend on the counter itself, so only the depth ends the search.
	a.search.counters++
	defer func() { a.search.counters-- }()
	first := a.linear(induction.Start, in, depth)
	steps, ok := a.strideOf(induction)
	if !ok || steps.unit == 0 || steps.lo < 0 && steps.hi > 0 || !first.isExact() {
		return first.wrapped(a.keptBits(phi, induction)), true
	}
	direction := int64(1)
	if steps.lo < 0 {
		direction = -1
	}
	distance := a.beyond(phi, first, direction, in, depth, 0)
	taken := term{counter: phi, factor: direction * steps.unit, hi: max(distance, 0) / steps.unit}
	f := first.plus(form{terms: []term{taken}}, 1)
	if !f.scalable(1) {
		return first.wrapped(a.keptBits(phi, induction)), true
	}
	// A form without an id is worse than the counter's own interval, unless it lies within that.
	bounds := a.at(phi, in, 0)
	return f, f.hasID() || f.greatest() <= bounds.hi && f.least() >= bounds.lo
}

// keptBits returns how many low bits of a counter never change, even if it wraps.
func (a *launchAnalysis) keptBits(phi *ir.Value, induction analysis.Induction) int {
	kept := int(phi.Type.Bits())
	for _, increment := range slices.Concat(induction.Paths...) {
		kept = min(kept, int(increment.Operation.Type.Bits()))
		if increment.Amount != nil {
			kept = min(kept, int(a.intervalOf(increment.Amount).zeros))
		}
	}
	return kept
}

// A stride is what one round adds to a counter: a multiple of unit from lo to hi.
type stride struct{ lo, hi, unit int64 }

// strideOf returns what a round adds to a counter, whichever way it takes. It fails if anything may wrap.
func (a *launchAnalysis) strideOf(induction analysis.Induction) (all stride, ok bool) {
	all = stride{lo: math.MaxInt64, hi: math.MinInt64}
	for _, path := range induction.Paths {
		var sum stride
		for _, increment := range path {
			s, ok := a.amountOf(increment)
			if !ok {
				return stride{}, false
			}
			sum = stride{sum.lo + s.lo, sum.hi + s.hi, commonDivisor(sum.unit, s.unit)}
		}
		all = stride{min(all.lo, sum.lo), max(all.hi, sum.hi), commonDivisor(all.unit, sum.unit)}
	}
	return all, true
}

// amountOf returns what one operation adds to a counter. It fails if the operation may wrap.
func (a *launchAnalysis) amountOf(increment analysis.Increment) (s stride, ok bool) {
	v := increment.Operation
	if increment.Amount == nil {
		return stride{}, a.keepsValue(v, v.Block)
	}
	_, fits := exactCorners(v.Op, v.Type, a.operandAt(v.Args[0], v.Block), a.operandAt(v.Args[1], v.Block))
	amount := a.at(increment.Amount, v.Block, 0)
	if !fits || amount.empty() || amount.lo < -maxMagnitude || amount.hi > maxMagnitude {
		return stride{}, false
	}
	unit := int64(1) << min(amount.zeros, 48)
	if amount.lo == amount.hi {
		unit = max(amount.lo, -amount.lo)
	}
	if v.Op == ir.Sub {
		return stride{-amount.hi, -amount.lo, unit}, true
	}
	return stride{amount.lo, amount.hi, unit}, true
}

func commonDivisor(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

// maxSteps is how many limits beyond follows from one another.
const maxSteps = 5

// beyond returns how far v may lie past a start, upwards if the direction is 1 and downwards if it is -1. It follows
// the limits that branches and min give, as in `for (i = start; i < min(start + 4, n); i++)`, where the answer is 3.
// Steps counts the limits that have led to v.
func (a *launchAnalysis) beyond(v *ir.Value, start form, direction int64, in *ir.Block, depth, steps int) int64 {
	distance := int64(math.MaxInt64 / 2)
	own := a.opaque(v, in)
	if steps > 0 { // the counter's own form is what is being worked out
		own = a.linear(v, in, depth)
	}
	if own.isExact() {
		distance = form{}.plus(own.plus(start, -1), direction).greatest()
	}
	if steps == maxSteps || v.Op == ir.Const || !a.goesOn(depth) {
		return distance
	}
	further := func(limit *ir.Value, in *ir.Block) int64 {
		return a.beyond(limit, start, direction, in, depth+maxSteps, steps+1)
	}
	nonNegative := func(x *ir.Value) bool { return a.at(x, in, 0).lo >= 0 }
	isMin := v.Op == ir.SMin || v.Op == ir.UMin && nonNegative(v.Args[0]) && nonNegative(v.Args[1])
	switch loop := a.cfg.LoopOf(v.Block); {
	case direction > 0 && isMin, direction < 0 && v.Op == ir.SMax:
		distance = min(distance, further(v.Args[0], in), further(v.Args[1], in))
	case analysis.Resizes(v) && a.keepsValue(v, in):
		distance = min(distance, further(v.Args[0], in))
	case v.Op == ir.Phi && len(v.Args) == 2 && (loop == nil || loop.Header != v.Block && !loop.Irreducible):
		distance = min(distance, max(further(v.Args[0], v.Block.Preds[0]), further(v.Args[1], v.Block.Preds[1])))
	}
	for r := range a.relationsIn(v, in) {
		mayPass := direction > 0 && r.above || direction < 0 && r.below
		if mayPass || r.unsigned && (!nonNegative(r.other) || !nonNegative(v)) {
			continue
		}
		limit := further(r.other, in)
		if !r.same {
			limit--
		}
		distance = min(distance, limit)
	}
	return distance
}
