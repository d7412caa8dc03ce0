package prove

import (
	"math"
	"slices"

	"clinic/internal/compiler/ir"
)

// expandCounter gives a loop's counter as its start plus some number of steps, all in one direction.
func (a *analysis) expandCounter(phi *ir.Value, in *ir.Block, depth int) (form, bool) {
	back := slices.IndexFunc(phi.Block.Preds, func(pred *ir.Block) bool { return a.cfg.Dominates(phi.Block, pred) })
	if len(phi.Args) != 2 || back < 0 {
		return form{}, false
	}
	steps, ok := a.advance(phi.Args[back], phi, 0)
	if !ok || steps.unit == 0 || steps.lo < 0 && steps.hi > 0 {
		return form{}, false
	}
	direction := int64(1)
	if steps.lo < 0 {
		direction = -1
	}
	first := a.linear(phi.Args[1-back], in, depth)
	if !first.scalable(1) {
		return form{}, false
	}
	distance := a.beyond(phi, first, direction, in, depth, 0)
	f := first.plus(form{terms: []term{{factor: direction * steps.unit, hi: max(distance, 0) / steps.unit}}}, 1)
	// Without an id to show, a form that is wider than the counter's own bounds only loses.
	bounds, hasID := a.at(phi, in, 0), slices.ContainsFunc(f.terms, func(t term) bool { return t.id != id{} })
	return f, f.scalable(1) && (hasID || f.greatest() <= bounds.hi && -(form{}).plus(f, -1).greatest() >= bounds.lo)
}

// A stride is what one round adds to a counter: a multiple of unit from lo to hi.
type stride struct{ lo, hi, unit int64 }

// maxSteps bounds the searches of this file.
const maxSteps = 5

// advance returns how far v is from a counter, if it is that plus numbers, and nothing wraps.
func (a *analysis) advance(v, counter *ir.Value, depth int) (s stride, ok bool) {
	switch {
	case v == counter:
		return stride{}, true
	case depth == maxSteps || v.Op == ir.Const:
	case v.Op == ir.SExt || v.Op == ir.ZExt || v.Op == ir.Trunc:
		if a.keepsValue(v, v.Block) {
			return a.advance(v.Args[0], counter, depth+1)
		}
	case v.Op == ir.Add || v.Op == ir.Sub:
		return a.advanceSum(v, counter, depth+1)
	case v.Op == ir.Phi && len(v.Args) == 2 && a.cfg.LoopOf(v.Block) == a.cfg.LoopOf(counter.Block) && v.Block != counter.Block:
		x, xOK := a.advance(v.Args[0], counter, depth+1)
		y, yOK := a.advance(v.Args[1], counter, depth+1)
		return stride{min(x.lo, y.lo), max(x.hi, y.hi), commonDivisor(x.unit, y.unit)}, xOK && yOK
	}
	return stride{}, false
}

func (a *analysis) advanceSum(v, counter *ir.Value, depth int) (s stride, ok bool) {
	if _, fits := exactCorners(v.Op, v.Type, a.operandAt(v.Args[0], v.Block), a.operandAt(v.Args[1], v.Block)); !fits {
		return stride{}, false
	}
	for i, arg := range v.Args {
		step := a.at(v.Args[1-i], v.Block, 0)
		if s, ok = a.advance(arg, counter, depth); !ok || step.empty() || step.lo < -maxMagnitude || step.hi > maxMagnitude {
			continue
		}
		unit := int64(1) << min(step.zeros, 48)
		if step.lo == step.hi {
			unit = max(step.lo, -step.lo)
		}
		if v.Op == ir.Sub {
			step.lo, step.hi = -step.hi, -step.lo
		}
		return stride{s.lo + step.lo, s.hi + step.hi, commonDivisor(s.unit, unit)}, v.Op == ir.Add || i == 0
	}
	return stride{}, false
}

func commonDivisor(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

// beyond returns how far v may lie past a start, in a direction. It follows the limits that branches
// and min give, as in `for (i = start; i < min(start + 4, n); i++)`.
func (a *analysis) beyond(v *ir.Value, start form, direction int64, in *ir.Block, depth, steps int) int64 {
	distance := int64(math.MaxInt64 / 2)
	own := a.opaque(v, in)
	if steps > 0 { // the counter's own form is what is being worked out
		own = a.linear(v, in, depth)
	}
	if own.scalable(1) {
		distance = form{}.plus(own.plus(start, -1), direction).greatest()
	}
	if steps == maxSteps || v.Op == ir.Const || !a.goesOn(depth) {
		return distance
	}
	further := func(limit *ir.Value, in *ir.Block) int64 {
		return a.beyond(limit, start, direction, in, depth+maxSteps, steps+1)
	}
	positive := func(x *ir.Value) bool { return a.at(x, in, 0).lo >= 0 }
	switch loop := a.cfg.LoopOf(v.Block); {
	case direction > 0 && (v.Op == ir.SMin || v.Op == ir.UMin && positive(v.Args[0]) && positive(v.Args[1])), direction < 0 && v.Op == ir.SMax:
		distance = min(distance, further(v.Args[0], in), further(v.Args[1], in))
	case (v.Op == ir.SExt || v.Op == ir.ZExt || v.Op == ir.Trunc) && a.keepsValue(v, in):
		distance = min(distance, further(v.Args[0], in))
	case v.Op == ir.Phi && len(v.Args) == 2 && (loop == nil || loop.Header != v.Block && !loop.Irreducible):
		distance = min(distance, max(further(v.Args[0], v.Block.Preds[0]), further(v.Args[1], v.Block.Preds[1])))
	}
	for _, r := range a.relations[v.ID] {
		passes := direction > 0 && r.above || direction < 0 && r.below
		if passes || r.unsigned && (!positive(r.other) || !positive(v)) || !a.cfg.Dominates(r.from, in) {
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

// greatest returns the most that a form can be, which must be scalable.
func (f form) greatest() int64 {
	for _, t := range f.terms {
		f.constant += max(t.factor*t.lo, t.factor*t.hi)
	}
	return f.constant
}
