package prove

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// Kernels take numbers apart, and put the parts together in another order:
//
//	for (t = get_global_id(0); t < n; t += get_global_size(0))
//	    out[t % width * height + t / width] = in[t];
//
// Such a part is not linear in the ids. It becomes an id of its own, and the equation of two accesses then shows that
// two work-items agree in each part. So they agree in t, and a second equation shows that they are one work-item.

// expandDivision handles a number that is split into a row and a column, as by t / 16 and t % 16,
// or by t >> 4 and t & 15.
func (a *launchAnalysis) expandDivision(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	x, y := v.Args[0], a.at(v.Args[1], in, 0)
	if other := a.at(x, in, 0); v.Op == ir.And && other.lo == other.hi {
		x, y = v.Args[1], other
	}
	switch {
	case y.lo != y.hi || y.lo < 0 || y.lo >= maxMagnitude:
		return form{}, false
	case v.Op == ir.And && y.lo&(y.lo+1) == 0:
		y = exactly(y.lo + 1)
	case (v.Op == ir.LShr || v.Op == ir.AShr) && y.lo < min(int64(v.Type.Bits())-1, 48):
		y = exactly(1 << y.lo)
	case !v.Op.IsDivision():
		return form{}, false
	}
	return a.expandPart(v, x, y, v.Op == ir.And || v.Op == ir.SRem || v.Op == ir.URem, in, depth)
}

// divisionBehind returns the x / y of a difference x - x / y * y, which is a remainder. It returns nil for any other,
// and unless y is positive and x is not negative.
func (a *launchAnalysis) divisionBehind(difference *ir.Value, in *ir.Block) *ir.Value {
	x, product := difference.Args[0], difference.Args[1]
	if product.Op != ir.Mul {
		return nil
	}
	for i, quotient := range product.Args {
		y := product.Args[1-i]
		divides := (quotient.Op == ir.SDiv || quotient.Op == ir.UDiv) && quotient.Args[0] == x && quotient.Args[1] == y
		if divides && a.at(x, in, 0).lo >= 0 && a.at(y, in, 0).lo > 0 {
			return quotient
		}
	}
	return nil
}

// expandPart returns the form of v, which is the quotient or the remainder of x by some number.
func (a *launchAnalysis) expandPart(
	v, x *ir.Value, by interval, isRemainder bool, in *ir.Block, depth int,
) (form, bool) {
	divisor := by.lo
	// A mask leaves the remainder even of a negative number.
	if by.hi != divisor || divisor < 1 || divisor > maxMagnitude || v.Op != ir.And && a.operandAt(x, in).lo < 0 {
		return form{}, false
	}
	f := a.linear(x, in, depth)
	if !f.hasID() {
		return form{}, false
	}
	if whole := f.terms[0]; f.isExact() && f.constant == 0 && len(f.terms) == 1 && whole.factor == 1 && whole.lo >= 0 {
		if whole.id.canSplit(divisor) {
			quotient, remainder := whole.parts(divisor)
			if isRemainder {
				return form{terms: []term{remainder}}, true
			}
			return form{terms: []term{quotient}}, true
		}
	}
	part, remainder := id{of: x}.parts(divisor)
	if isRemainder {
		part = remainder
	}
	return a.asID(v, in, part), true
}

// expandFlip handles an Xor with a value on which all work-items agree, which maps different numbers to different ones.
func (a *launchAnalysis) expandFlip(v *ir.Value, in *ir.Block, depth int) (form, bool) {
	x := a.flipped(v)
	if x == nil || !a.linear(x, in, depth).hasID() {
		return form{}, false
	}
	return a.asID(v, in, id{of: v}), true
}

// flipped returns the operand of an Xor whose other operand is invariant, or nil if v is no such Xor.
func (a *launchAnalysis) flipped(v *ir.Value) *ir.Value {
	if v.Op != ir.Xor {
		return nil
	}
	if i := slices.IndexFunc(v.Args, a.isInvariant); i >= 0 {
		return v.Args[1-i]
	}
	return nil
}

// asID returns the form of a value that is an id.
func (a *launchAnalysis) asID(v *ir.Value, in *ir.Block, which id) form {
	r := a.at(v, in, 0)
	return form{terms: []term{{id: which, factor: 1, lo: r.lo, hi: r.hi}}}
}

// withImplied returns some ids in which two work-items agree, and the whole ids in which they must then agree too.
func (a *launchAnalysis) withImplied(same []id) []id {
	all := slices.Clip(same)
	for i := 0; i < len(all); i++ {
		lowest := all[i]
		if lowest == (id{}) || lowest.divisor != 0 {
			continue
		}
		known := lowestParts(lowest, all)
		implied := []id{known}
		if known.of != nil {
			implied = a.impliedBy(known)
		}
		for _, which := range implied {
			if !slices.Contains(all, which) {
				all = append(all, which)
			}
		}
	}
	return all
}

// lowestParts joins a remainder with those of some parts that continue it upwards. The result may be the whole number.
func lowestParts(remainder id, parts []id) id {
	for remainder.modulus != 0 {
		continues := func(part id) bool {
			return part.whole() == remainder.whole() && part.divisor == remainder.modulus && part.modulus != part.divisor
		}
		i := slices.IndexFunc(parts, continues)
		if i < 0 {
			break
		}
		remainder.modulus = parts[i].modulus
	}
	return remainder
}

// impliedBy returns the ids in which two work-items agree if they do in a value, or in a remainder of one.
func (a *launchAnalysis) impliedBy(known id) []id {
	if implied, found := a.search.implied[known]; found {
		return implied
	}
	a.search.implied[known] = nil // in case the value depends on itself
	var implied []id
	switch x := a.flipped(known.of); {
	case known.op == firstTicket:
	case known.op == itemsDraws || known.op == groupsDraws:
		implied = impliedByTicket(known)
	case x != nil:
		// An Xor keeps the low bits apart from the high ones, but mixes up other remainders.
		if known.modulus&(known.modulus-1) == 0 {
			implied = []id{{of: x, modulus: known.modulus}}
		}
	default:
		implied = a.decidedBy(a.formWhereDefined(known.of), known.modulus)
	}
	a.search.implied[known] = implied
	return implied
}

// decidedBy returns those ids of a form that are equal in two work-items if the form is, modulo some number or 0.
func (a *launchAnalysis) decidedBy(f form, modulus int64) (decided []id) {
	if !f.scalable(1) {
		return nil
	}
	cancels := func(t term) bool { return t.value != nil && a.isInvariant(t.value) }
	terms := slices.DeleteFunc(slices.Clone(f.terms), cancels)
	var e equation
	e.addDifference(terms, slices.Clone(terms), commonDivisor(f.modulus, modulus))
	for _, t := range terms {
		agrees := func(same []id) bool { return slices.Contains(same, t.id) }
		if t.id != (id{}) && !e.hasSolution(agrees) {
			decided = append(decided, t.id)
		}
	}
	return decided
}
