package prove

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/ir"
)

// An equation asks whether the difference of two work-items' offsets can be so small that their accesses overlap.
// That difference is a sum of terms, which are called digits here. A digit with an id stands for the difference of
// that id between the two work-items.
//
// If both write the float out[16*y + x], where x and y are below 16, the equation is -3 <= 64*dy + 4*dx <= 3, with dx
// and dy from -15 to 15. Its only solution is dy = dx = 0, so the two are one work-item, and there is no race.
//
// Like this one, most indices are numbers in a mixed radix, where each digit outweighs all smaller ones. So the search
// fixes the heaviest digit first, and seldom has more than one choice.
type equation struct {
	digits    []term
	low, high int64 // the sums that mean an overlap
	// same has the ids that are known to be equal in both work-items.
	same []id
	// acrossGroups says that a barrier orders the accesses of one group.
	acrossGroups bool
}

// maxChoices bounds the search. An equation that needs more is taken to have a solution.
const maxChoices = 64

// newEquation returns the equation for two clusters of accesses with the given offsets.
func (a *launchAnalysis) newEquation(x, y *cluster, xOffset, yOffset form) *equation {
	splitAlike(&xOffset, &yOffset)
	gap := xOffset.constant - yOffset.constant
	e := &equation{low: 1 - int64(x.extent.Size) - gap, high: int64(y.extent.Size) - 1 - gap}
	local := x.withinGroup || a.f.StaticObject(x.Args[0]).Space == ir.Local
	e.acrossGroups = !local && !x.together(&y.candidate, ir.FenceGlobal)
	for i, which := range wholeIDs {
		if own := x.ids[i]; local && which.op == ir.GroupID || own.lo == own.hi && own == y.ids[i] {
			e.same = append(e.same, which)
		}
	}
	xTerms, yTerms := a.withoutSharedValues(x, y, xOffset.terms, yOffset.terms, local)
	e.addDifference(xTerms, yTerms, commonDivisor(xOffset.modulus, yOffset.modulus))
	return e
}

// addDifference gives an equation its digits, from the terms of two forms with some modulus. It changes yTerms.
func (e *equation) addDifference(xTerms, yTerms []term, modulus int64) {
	for _, t := range xTerms {
		matches := func(other term) bool { return t.id != id{} && other.id == t.id && other.factor == t.factor }
		i := slices.IndexFunc(yTerms, matches)
		if i < 0 {
			e.addDigit(term{factor: t.factor, lo: t.lo, hi: t.hi})
			continue
		}
		if !slices.Contains(e.same, t.id) && t.id.op != ir.GlobalOffset {
			e.addDigit(term{id: t.id, factor: t.factor, lo: t.lo - yTerms[i].hi, hi: t.hi - yTerms[i].lo})
		}
		yTerms = slices.Delete(yTerms, i, i+1)
	}
	for _, t := range yTerms {
		e.addDigit(term{factor: -t.factor, lo: t.lo, hi: t.hi})
	}
	if modulus != 0 {
		e.digits = slices.DeleteFunc(e.digits, func(t term) bool { return t.id == id{} && t.factor%modulus == 0 })
		beyondAll := 1024 * maxMagnitude / modulus
		e.addDigit(term{factor: modulus, lo: -beyondAll, hi: beyondAll})
	}
	slices.SortStableFunc(e.digits, func(p, q term) int { return cmp.Compare(q.factor, p.factor) })
	e.mergeDenseDigits()
}

// mergeDenseDigits lets a digit without an id absorb the one before it, if it fills all the gaps between the values of
// that one. The sums stay the same, and the search has fewer choices. The digits must be sorted.
func (e *equation) mergeDenseDigits() {
	for i := len(e.digits) - 1; i > 0; i-- {
		heavy, light := e.digits[i-1], e.digits[i]
		ratio := heavy.factor / light.factor
		if heavy.id == (id{}) && light.id == (id{}) && heavy.factor%light.factor == 0 && ratio <= light.hi-light.lo+1 {
			e.digits[i-1] = term{factor: light.factor, lo: light.lo + ratio*heavy.lo, hi: light.hi + ratio*heavy.hi}
			e.digits = slices.Delete(e.digits, i, i+1)
		}
	}
}

// addDigit makes the factor positive, and merges the digits without an id that have the same factor.
func (e *equation) addDigit(t term) {
	if t.factor < 0 {
		t.factor = -t.factor
		t.lo, t.hi = -t.hi, -t.lo
	}
	merges := func(other term) bool { return t.id == id{} && other.id == id{} && other.factor == t.factor }
	i := slices.IndexFunc(e.digits, merges)
	if i < 0 {
		e.digits = append(e.digits, t)
		return
	}
	e.digits[i].lo += t.lo
	e.digits[i].hi += t.hi
}

// solvable reports whether two different work-items may satisfy the equation.
func (a *launchAnalysis) solvable(e *equation) bool {
	return e.hasSolution(func(same []id) bool { return e.ordered(a.withImplied(same)) })
}

// hasSolution reports whether the equation may have a solution that is not excluded by the ids in which its two
// work-items agree. What some ids exclude, more must exclude too.
func (e *equation) hasSolution(excludes func(same []id) bool) bool {
	choices := maxChoices
	var search func(digits []term, low, high int64, same []id) bool
	search = func(digits []term, low, high int64, same []id) bool {
		if excludes(same) {
			return false
		}
		if len(digits) == 0 {
			return low <= 0 && 0 <= high
		}
		// Only those values of the first digit are tried for which the others can still bring the sum within range.
		digit := digits[0]
		var restLow, restHigh, restUnit int64
		for _, t := range digits[1:] {
			restLow += t.factor * t.lo
			restHigh += t.factor * t.hi
			restUnit = commonDivisor(restUnit, t.factor)
		}
		unit := commonDivisor(digit.factor, restUnit)
		if floorDivide(high, unit)*unit < low { // every sum is a multiple of unit, and none of those is within range
			return false
		}
		first := max(digit.lo, -floorDivide(restHigh-low, digit.factor))
		last := min(digit.hi, floorDivide(high-restLow, digit.factor))
		step := int64(1)
		if restUnit != 0 && -unit < low && high < unit { // the sum must be 0, so the others must cancel the first digit
			step = restUnit / unit
			first = -floorDivide(-first, step) * step
		}
		for n := first; n <= last; n += step {
			next := same
			if n == 0 {
				next = append(slices.Clip(same), digit.id)
			}
			choices--
			if choices < 0 || search(digits[1:], low-n*digit.factor, high-n*digit.factor, next) {
				return true
			}
		}
		return false
	}
	return search(e.digits, e.low, e.high, e.same)
}

func floorDivide(n, by int64) int64 {
	if n < 0 {
		return (n+1)/by - 1
	}
	return n / by
}

// ordered reports whether work-items that have some whole ids in common cannot race: they are one and the same,
// or they are in one group and a barrier orders their accesses.
func (e *equation) ordered(same []id) bool {
	for d := range uint64(3) {
		has := func(op ir.Op) bool { return slices.Contains(same, id{op: op, dimension: d}) }
		if !has(ir.GlobalID) && (!has(ir.GroupID) || !e.acrossGroups && !has(ir.LocalID)) {
			return false
		}
	}
	return true
}
