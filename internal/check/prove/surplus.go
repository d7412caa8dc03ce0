package prove

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A Surplus is the most costly kind of work that some code does, although a launch does not need it.
type Surplus int

// The kinds of surplus, from the cheapest to the most costly.
const (
	NoSurplus Surplus = iota
	// Tests are comparisons and branches, such as those of bounds.
	Tests
	// Shadows are the records of which bytes are written. Slower ways to reach memory cost about as much.
	Shadows
	// Stamps are the records of the race check, and lockstep.
	Stamps
)

// Surplus returns what code for some facts does needlessly in the launches of narrower ones. What is little beside the
// stamps that those need anyway counts as the next cheaper kind.
func (p *Prover) Surplus(facts, narrower *Facts) Surplus {
	var stamps, addedStamps int
	addsShadows := !slices.Equal(facts.pitches, narrower.pitches)
	for i, v := range p.questions {
		added := facts.outcomes[i] &^ narrower.outcomes[i]
		switch {
		case v.Op == ir.MayRace && narrower.outcomes[i]&givesTrue != 0:
			stamps++
		case v.Op == ir.MayRace && added&givesTrue != 0:
			addedStamps++
		case v.Op == ir.MayBeUnwritten && added == givesTrue, added == extendsLarge:
			addsShadows = true
		case asksForUnwritten(v) && added != 0 && facts.outcomes[i] == givesFalse|givesTrue:
			addsShadows = true
		}
	}
	switch {
	case 4*addedStamps > stamps || p.neededOrders(facts)&^p.neededOrders(narrower) != 0:
		return Stamps
	case addedStamps > 0 || addsShadows && stamps == 0:
		return Shadows
	case narrower.Covers(facts):
		return NoSurplus
	}
	return Tests
}

// neededOrders returns the flags that any access needs.
func (p *Prover) neededOrders(facts *Facts) (flags uint64) {
	for i, access := range p.shared {
		if !access.isRaceFree(facts) {
			flags |= facts.orders[i]
		}
	}
	return flags
}

// asksForUnwritten reports whether a question is whether a buffer has bytes that nothing has written.
func asksForUnwritten(v *ir.Value) bool {
	return v.Args[0].Op == ir.Info && ir.Field(v.Args[0].Int) == ir.FieldUnwritten
}

// WithAllTests returns facts that cover the given ones, and decide no comparison but those that lead to shadows.
// They expect the best of the other questions in blocks that the given facts never reach.
func (p *Prover) WithAllTests(facts *Facts) *Facts {
	wider := facts.clone()
	for i, v := range p.questions {
		switch {
		case v.Op == ir.SExt || v.Op == ir.ZExt:
			wider.outcomes[i] |= extendsSmall
		case v.Op == ir.MayRace, asksForUnwritten(v) && v.Op == ir.Ne:
			wider.outcomes[i] |= givesFalse
		case v.Op != ir.MayBeUnwritten || wider.outcomes[i] == 0:
			wider.outcomes[i] = givesFalse | givesTrue
		}
	}
	return wider
}
