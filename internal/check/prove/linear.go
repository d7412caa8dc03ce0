package prove

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// maxFormDepth and maxEffort bound the search for one form, which may come upon a value by very many ways.
const (
	maxFormDepth = 24
	maxEffort    = 1000
)

// maxTerms bounds the length of a form.
const maxTerms = 16

// A formSearch is the state of the search for forms.
type formSearch struct {
	effort int // spent on the form in hand
	// refusals counts the steps that a limit has prevented. A form is not worth keeping if there was one on its way.
	refusals int
	// recent has, by value ID, the form that was last found, with the block for which it holds.
	recent []blockForm
	// defined has the results of formWhereDefined.
	defined map[*ir.Value]form
	// implied has the results of impliedBy.
	implied map[id][]id
	// counters is how many counters of loops are being expanded, one within the other.
	counters int
}

type blockForm struct {
	form
	in *ir.Block
}

// goesOn reports whether the search may take another step, and counts it.
func (a *launchAnalysis) goesOn(depth int) bool {
	a.search.effort++
	if depth < maxFormDepth && a.search.effort < maxEffort {
		return true
	}
	a.search.refusals++
	return false
}

// formOf returns the form of the signed value of v, as a block sees it. It follows the operations that compute v
// back to the ids, as far as they are linear. Whatever it cannot follow becomes a term of its own.
func (a *launchAnalysis) formOf(v *ir.Value, in *ir.Block) form {
	if a.search.recent == nil {
		a.search.recent = make([]blockForm, a.f.ValueCount())
		a.search.implied = map[id][]id{}
		a.search.defined = map[*ir.Value]form{}
	}
	effort := a.search.effort
	a.search.effort = 0
	f := a.linear(v, in, 0)
	a.search.effort = effort
	return f
}

// linear is one step of formOf, at some depth of the search.
func (a *launchAnalysis) linear(v *ir.Value, in *ir.Block, depth int) form {
	r := a.at(v, in, 0)
	if r.lo >= r.hi {
		return form{constant: r.lo}
	}
	recent := &a.search.recent[v.ID]
	switch {
	case recent.in == in:
		return recent.form
	case depth >= maxFormDepth && a.search.counters == 0:
		return a.formWhereDefined(v)
	case !a.goesOn(depth):
		return a.opaque(v, in)
	}
	refusals := a.search.refusals
	f, ok := a.expand(v, in, depth+1)
	if !ok || !f.scalable(1) || len(f.terms) > maxTerms || f.modulus != 0 && !mayTellApart(f, r) {
		f = a.opaque(v, in)
	}
	if a.search.refusals == refusals {
		*recent = blockForm{f, in}
	}
	return f
}

// mayTellApart reports whether a form with a modulus is of more use than the interval of its value. That takes an id,
// and room for all its values.
func mayTellApart(f form, r interval) bool {
	return slices.ContainsFunc(f.terms, func(t term) bool {
		return t.id != id{} && uint64(t.hi-t.lo) <= uint64(r.hi-r.lo)
	})
}

// formWhereDefined returns the form of v in its own block, which holds in all later ones too. A search that has gone
// deep continues with this, so that a long chain such as that of an unrolled "i += n" is followed only once.
func (a *launchAnalysis) formWhereDefined(v *ir.Value) form {
	f, known := a.search.defined[v]
	if !known {
		f = a.formOf(v, v.Block)
		a.search.defined[v] = f
	}
	return f
}

// opaque returns a form that knows only v's bounds.
func (a *launchAnalysis) opaque(v *ir.Value, in *ir.Block) form {
	// Terms of one value cancel, so they must count in the same unit, whatever more a block knows of its alignment.
	r, zeros := a.at(v, in, 0), a.intervalOf(v).zeros
	const keptBits = 36 // of a value that is too large to compute with
	if vast := r.lo <= -maxMagnitude || r.hi >= maxMagnitude; vast && zeros < keptBits {
		return form{terms: []term{{value: v, factor: 1 << zeros, hi: 1<<(keptBits-zeros) - 1}}}.wrapped(keptBits)
	}
	return form{terms: []term{{value: v, factor: 1 << zeros, lo: r.lo >> zeros, hi: r.hi >> zeros}}}
}

// expand returns the form of v from those of its arguments, if its operation allows that.
func (a *launchAnalysis) expand(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	switch v.Op {
	case ir.GlobalID, ir.LocalID, ir.GroupID:
		return a.idForm(id{op: v.Op, dimension: v.Int}, in), true
	case ir.SExt, ir.ZExt, ir.Trunc:
		if a.keepsValue(v, in) {
			return a.linear(v.Args[0], in, depth), true
		}
		if from := v.Args[0].Type; from != ir.I1 && v.Type != ir.I1 {
			return a.linear(v.Args[0], in, depth).wrapped(int(min(from.Bits(), v.Type.Bits()))), true
		}
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.Select:
		if chosen := a.chosenOperand(v, in); chosen != nil {
			return a.linear(chosen, in, depth), true
		}
	case ir.Sub:
		if division := a.divisionBehind(v, in); division != nil {
			return a.expandPart(v, division.Args[0], a.at(division.Args[1], in, 0), true, in, depth)
		}
		return a.expandArithmetic(v, in, depth)
	case ir.Add, ir.Mul, ir.Shl:
		return a.expandArithmetic(v, in, depth)
	case ir.And:
		// A mask changes nothing if it clears only low bits that are zero already.
		if x, mask := a.at(v.Args[0], in, 0), v.Args[1]; mask.Op == ir.Const && ^mask.Int&v.Type.Mask() < 1<<x.zeros {
			return a.linear(v.Args[0], in, depth), true
		}
		return a.expandDivision(v, in, depth)
	case ir.SDiv, ir.UDiv, ir.SRem, ir.URem, ir.LShr, ir.AShr:
		return a.expandDivision(v, in, depth)
	case ir.Xor, ir.Or:
		if f, ok := a.expandSetBit(v, in, depth); ok {
			return f, true
		}
		return a.expandFlip(v, in, depth)
	case ir.Update:
		return a.expandTicket(v, itemsDraws)
	case ir.Read:
		return a.expandGroupTicket(v)
	case ir.Phi:
		if only := a.onlyArgument(v); only != nil {
			return a.linear(only, in, depth), true
		}
		return a.expandCounter(v, in, depth)
	}
	return form{}, false
}

// chosenOperand returns the operand that a minimum, a maximum or a Select always gives in a block, or nil.
// An index is often clamped first, and used only where that has changed nothing.
func (a *launchAnalysis) chosenOperand(v *ir.Value, in *ir.Block) *ir.Value {
	x, y := a.operandAt(v.Args[0], in), a.operandAt(v.Args[1], in)
	takesLess := v.Op == ir.SMin || v.Op == ir.UMin
	switch {
	case v.Op == ir.Select && x.lo == x.hi:
		return v.Args[2-x.lo]
	case v.Op == ir.Select, (v.Op == ir.UMin || v.Op == ir.UMax) && min(x.lo, y.lo) < 0:
	case takesLess && x.hi <= y.lo, !takesLess && x.lo >= y.hi:
		return v.Args[0]
	case takesLess && y.hi <= x.lo, !takesLess && y.lo >= x.hi:
		return v.Args[1]
	}
	return nil
}

// onlyArgument returns the argument of a phi if no work-item takes the way of any other, and otherwise nil.
func (a *launchAnalysis) onlyArgument(phi *ir.Value) (only *ir.Value) {
	if loop := a.cfg.LoopOf(phi.Block); loop != nil && (loop.Header == phi.Block || loop.Irreducible) {
		return nil
	}
	for i, pred := range phi.Block.Preds {
		if !a.takes(pred, phi.Block) {
			continue
		}
		if only != nil {
			return nil
		}
		only = phi.Args[i]
	}
	return only
}

// operandAt is at, with the last few operations computed anew under the branches that lead to the block.
func (a *launchAnalysis) operandAt(v *ir.Value, in *ir.Block) interval { return a.at(v, in, 3) }

// keepsValue reports whether a change of width leaves the signed value as it is.
func (a *launchAnalysis) keepsValue(conversion *ir.Value, in *ir.Block) bool {
	x, all := a.operandAt(conversion.Args[0], in), anyOf(conversion.Type)
	return conversion.Args[0].Type != ir.I1 && conversion.Type != ir.I1 &&
		all.lo <= x.lo && x.hi <= all.hi && (conversion.Op != ir.ZExt || x.lo >= 0)
}

func (a *launchAnalysis) expandArithmetic(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	op, x, y := v.Op, v.Args[0], v.Args[1]
	xRange, yRange := a.operandAt(x, in), a.operandAt(y, in)
	if op == ir.Shl {
		if yRange.lo != yRange.hi || yRange.lo < 0 || yRange.lo > int64(v.Type.Bits())-2 {
			return form{}, false
		}
		op = ir.Mul
		yRange = exactly(1 << yRange.lo)
	}
	_, fits := exactCorners(op, v.Type, xRange, yRange)
	result := func(f form) form {
		if fits {
			return f
		}
		return f.wrapped(int(v.Type.Bits()))
	}
	if op == ir.Mul {
		scaled, factor := x, yRange
		if xRange.lo == xRange.hi {
			scaled, factor = y, xRange
		}
		if factor.lo != factor.hi {
			return form{}, false
		}
		f := a.linear(scaled, in, depth)
		return result(form{}.plus(f, factor.lo)), f.scalable(factor.lo)
	}
	sign := int64(1)
	if op == ir.Sub {
		sign = -1
	}
	left, right := a.linear(x, in, depth), a.linear(y, in, depth)
	return result(left.plus(right, sign)), left.scalable(1) && right.scalable(1)
}

// clearBit returns a bit of v that is clear behind `if ((v ^ bit) > v)`, as in a sorting network, or 0.
func (a *launchAnalysis) clearBit(v *ir.Value, in *ir.Block) int64 {
	for r := range a.relationsIn(v, in) {
		if r.other.Op != ir.Xor || !slices.Contains(r.other.Args, v) || r.above {
			continue
		}
		bit := a.intervalOf(otherOperand(r.other, v))
		isPowerOfTwo := bit.lo > 0 && bit.lo&(bit.lo-1) == 0
		if bit.lo == bit.hi && isPowerOfTwo && bit.lo < maxMagnitude {
			return bit.lo
		}
	}
	return 0
}

func otherOperand(of, operand *ir.Value) *ir.Value { return of.Args[1-slices.Index(of.Args, operand)] }

// expandSetBit handles an Xor or Or with a bit that is known to be clear, which adds that bit.
func (a *launchAnalysis) expandSetBit(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	for _, x := range v.Args {
		if bit := a.clearBit(x, in); bit > 0 && a.intervalOf(otherOperand(v, x)) == exactly(bit) {
			return a.linear(x, in, depth).plus(form{constant: bit}, 1), true
		}
	}
	return form{}, false
}
