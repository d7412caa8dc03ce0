package prove

import (
	"math/bits"
	"slices"

	"clinic/internal/check/race"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Facts say what may happen in some launches of a kernel, and so what code for them can leave out.
type Facts struct {
	outcomes []outcomes // by question
	orders   []uint64   // by shared access: the flags ir.InOrder and ir.InLockstep that it needs
	pitches  []pitch    // by product
	// Extents says, by object, how many bytes at the start of a local one may be accessed.
	Extents []uint64
	// Work is a rough estimate of the operations that one work-item executes. It is no part of the proof.
	Work float64
	// Rehearsable says that [Prover.AfterRehearsal] may prove more, once one group has run with every check.
	// RehearsesRaces says that it may rule out races too, and not only reads of unwritten memory.
	Rehearsable, RehearsesRaces bool
}

// outcomes is a set of the answers that a question may have. It is empty for a question that never runs.
type outcomes uint8

const (
	givesFalse outcomes = 1 << iota
	givesTrue
	// An extension is small if its operand is as ir.SmallOperand says, and, for a ZExt, not negative.
	// Code that only meets small ones can compute indices in 32 bits.
	extendsSmall
	extendsLarge
)

// recomputeDepth is how far back from a question values are computed anew, under the branches
// that lead to it. An index is often computed before the test of its parts.
const recomputeDepth = 6

// Prove analyses a launch.
func (p *Prover) Prove(launch *engine.Launch) *Facts { return p.ProveRange(launch, nil) }

// ProveRange analyses all launches of a range, of which one is given. Nil stands for the range of that launch alone.
func (p *Prover) ProveRange(launch *engine.Launch, r *Range) *Facts {
	a := p.analyseWithFills(launch, r)
	mayRace := a.findPossibleRaces()
	facts := a.facts(mayRace)
	repetitive, _ := a.findRepetitive(mayRace)
	for i, o := range p.f.Objects {
		if repetitive[i] {
			facts.Rehearsable = true
			facts.RehearsesRaces = facts.RehearsesRaces || o.Shadow == nil
		}
	}
	return facts
}

// facts answers every question. It takes the result of findPossibleRaces.
func (a *launchAnalysis) facts(mayRace map[*ir.Value]bool) *Facts {
	facts := &Facts{outcomes: make([]outcomes, len(a.questions)), Extents: a.extents(), Work: a.work()}
	for i, v := range a.questions {
		facts.outcomes[i] = a.answer(v, mayRace)
	}
	facts.orders = a.findOrders(facts)
	facts.pitches = a.findPitches(facts)
	return facts
}

func (a *launchAnalysis) answer(question *ir.Value, mayRace map[*ir.Value]bool) outcomes {
	if !a.reached[question.Block.ID] {
		return 0
	}
	if question.Op == ir.MayRace || question.Op == ir.MayBeUnwritten {
		if a.isCleared(question) || question.Op == ir.MayRace && !mayRace[question] {
			return givesFalse
		}
		return givesFalse | givesTrue
	}
	possible := a.outcomes(question, 0)
	if possible == givesTrue && asksForPartialGroup(question) {
		return givesFalse | givesTrue // the code is hardly slower, and then serves the launches without one too
	}
	if bits.OnesCount8(uint8(possible)) > 1 {
		return a.outcomes(question, recomputeDepth)
	}
	return possible
}

// asksForPartialGroup reports whether a question is true just if the local size does not divide the global size.
func asksForPartialGroup(v *ir.Value) bool {
	return v.Op == ir.Ne && v.Args[0].Op == ir.URem && v.Args[0].DividesRange() && v.Args[1].IsConst(0)
}

// extents returns Facts.Extents.
func (a *launchAnalysis) extents() []uint64 {
	extents := make([]uint64, len(a.f.Objects))
	for _, v := range a.accesses {
		a.extend(extents, v, v.AccessType().Size())
	}
	// The race check watches a write even if it has been removed because nothing reads it.
	for _, c := range a.candidates {
		a.extend(extents, c.Value, c.extent.Size)
	}
	// The race check's own accesses are inserted after the proof. The extents of its shadows follow from those of their
	// objects, and its other objects are used whole.
	for i, o := range a.f.Objects {
		switch {
		case o.Space != ir.Local:
		case o.Shadow != nil && race.Keeps(o.Shadow):
			extents[i] = o.Shadow.SizeFor(extents[slices.Index(a.f.Objects, o.Shadow.Of)])
		case o.Internal && extents[i] == 0:
			extents[i] = o.Size
		}
	}
	return extents
}

// outcomes answers a comparison or an extension, computing its arguments anew to some depth.
func (a *launchAnalysis) outcomes(v *ir.Value, depth int) (possible outcomes) {
	if v.Op.IsComparison() {
		r := a.at(v, v.Block, depth)
		if r.lo <= 0 {
			possible |= givesFalse
		}
		if r.hi >= 1 {
			possible |= givesTrue
		}
		return possible
	}
	r, all := a.at(v.Args[0], v.Block, depth), anyOf(v.Args[0].Type)
	if r.hi > all.hi/2 || r.lo < all.lo/2 || r.lo < 0 && v.Op == ir.ZExt {
		return extendsSmall | extendsLarge
	}
	return extendsSmall
}

// extend makes the extents of the local objects that an access may reach cover that access.
func (a *launchAnalysis) extend(extents []uint64, access *ir.Value, size uint64) {
	if !a.reached[access.Block.ID] {
		return
	}
	offset := a.at(access.Args[1], access.Block, 0)
	if offset.empty() || offset.hi < 0 {
		return
	}
	end := uint64(offset.hi) + size
	targets, _ := a.f.Targets(access.Args[0])
	for _, o := range targets {
		if i := slices.Index(a.f.Objects, o); o.Space == ir.Local {
			extents[i] = max(extents[i], roundExtent(min(end, a.launch.Objects[i].Fields[ir.FieldSize])))
		}
	}
}

// roundExtent rounds up to three significant bits, so that similar sizes share their code.
func roundExtent(size uint64) uint64 {
	unit := uint64(1) << max(bits.Len64(size)-3, 0)
	return (size + unit - 1) / unit * unit
}

// Covers reports whether code for f is right for the launches of other too.
func (f *Facts) Covers(other *Facts) bool {
	return slices.EqualFunc(f.outcomes, other.outcomes, func(own, theirs outcomes) bool { return theirs&^own == 0 }) &&
		slices.EqualFunc(f.orders, other.orders, func(own, theirs uint64) bool { return theirs&^own == 0 }) &&
		slices.EqualFunc(f.pitches, other.pitches, pitch.covers) &&
		slices.EqualFunc(f.Extents, other.Extents, func(own, theirs uint64) bool { return theirs <= own })
}

// Equals reports whether f and other lead to the same code.
func (f *Facts) Equals(other *Facts) bool { return f.Covers(other) && other.Covers(f) }

// clone copies what the facts prove, without the estimate of work and the advice about a rehearsal.
func (f *Facts) clone() *Facts {
	return &Facts{
		outcomes: slices.Clone(f.outcomes),
		orders:   slices.Clone(f.orders),
		pitches:  slices.Clone(f.pitches),
		Extents:  slices.Clone(f.Extents),
	}
}

// Join returns facts that cover both f and other.
func (f *Facts) Join(other *Facts) *Facts {
	joined := f.clone()
	for i, order := range other.orders {
		joined.orders[i] |= order
	}
	for i, theirs := range other.pitches {
		if joined.pitches[i] != theirs {
			joined.pitches[i] = pitch{}
		}
	}
	for i, possible := range other.outcomes {
		joined.outcomes[i] |= possible
	}
	for i, extent := range other.Extents {
		joined.Extents[i] = max(joined.Extents[i], extent)
	}
	return joined
}

// Specialise returns a copy of the kernel that relies on the facts. Each question with one answer is a constant in it,
// so opt.Simplify can then remove the checks that cannot fail.
func (p *Prover) Specialise(facts *Facts) *ir.Function {
	possible := make([]outcomes, p.f.ValueCount())
	for i, v := range p.questions {
		possible[v.ID] = facts.outcomes[i]
	}
	orders := p.ordersByID(facts)
	f := p.f.Clone()
	p.fixPitches(f, facts)
	f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
		v.Int |= orders[v.ID]
		switch possible[v.ID] {
		case givesFalse, givesTrue:
			return f.Bool(possible[v.ID] == givesTrue)
		case extendsSmall:
			v.Op = ir.SExt
			v.Int = ir.SmallOperand
		}
		if v.Op == ir.MayRace || v.Op == ir.MayBeUnwritten {
			return v.Args[2]
		}
		return v
	})
	pinBranches(f)
	return f
}
