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
	// Extents says, by object, how many bytes at the start of a local one may be accessed.
	Extents []uint64
	// Work is a rough estimate of the operations that one work-item executes. It is no part of the proof.
	Work float64
	// Rehearsable says that Prover.AfterRehearsal may prove more, and RehearsesRaces that it may remove stamps and not only shadows.
	Rehearsable, RehearsesRaces bool
}

// outcomes is a set of things that a comparison or an extension may do.
type outcomes uint8

const (
	givesFalse outcomes = 1 << iota
	givesTrue
	extendsSmall
	extendsLarge
)

// recomputeDepth is how far back from a question values are computed anew, under the branches
// that lead to it. An index is often computed before the test of its parts.
const recomputeDepth = 6

// Prove analyses a launch.
func (p *Prover) Prove(launch *engine.Launch) *Facts {
	a := p.analyse(launch, nil)
	contested := a.findContested()
	facts := a.facts(contested)
	repetitive, _ := a.findRepetitive(contested)
	for i, o := range p.f.Objects {
		if repetitive[i] {
			facts.Rehearsable, facts.RehearsesRaces = true, facts.RehearsesRaces || o.Shadow == nil
		}
	}
	return facts
}

func (a *analysis) facts(contested map[*ir.Value]bool) *Facts {
	p := a.Prover
	facts := &Facts{outcomes: make([]outcomes, len(p.questions)), Extents: make([]uint64, len(p.f.Objects)), Work: a.work()}
	for i, v := range p.questions {
		switch {
		case !a.reached[v.Block.ID]:
		case v.Op == ir.MayRace || v.Op == ir.MayBeUnwritten:
			if facts.outcomes[i] = givesFalse; (contested[v] || v.Op == ir.MayBeUnwritten) && !a.isSettled(v) {
				facts.outcomes[i] |= givesTrue
			}
		default:
			if facts.outcomes[i] = a.outcomes(v, 0); bits.OnesCount8(uint8(facts.outcomes[i])) > 1 {
				facts.outcomes[i] = a.outcomes(v, recomputeDepth)
			}
		}
	}
	facts.orders = a.findOrders(facts)
	for _, v := range p.accesses {
		a.extend(facts.Extents, v, v.AccessType().Size())
	}
	for _, c := range p.contenders { // it has stamps even if nothing reads what it writes
		a.extend(facts.Extents, c.Value, c.extent.Size)
	}
	for i, o := range p.f.Objects {
		if o.Space == ir.Local && o.Shadow != nil && race.IsStamp(o.Shadow.Field) { // their accesses are yet to come
			facts.Extents[i] = o.Shadow.SizeFor(facts.Extents[slices.Index(p.f.Objects, o.Shadow.Of)])
		}
	}
	return facts
}

func (a *analysis) outcomes(v *ir.Value, depth int) (possible outcomes) {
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

func (a *analysis) extend(extents []uint64, access *ir.Value, size uint64) {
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

// roundExtent keeps three significant bits, so that similar sizes share their code.
func roundExtent(size uint64) uint64 {
	unit := uint64(1) << max(bits.Len64(size)-3, 0)
	return (size + unit - 1) / unit * unit
}

// Covers reports whether code for f is right for the launches of other too.
func (f *Facts) Covers(other *Facts) bool {
	return slices.EqualFunc(f.outcomes, other.outcomes, func(own, theirs outcomes) bool { return theirs&^own == 0 }) &&
		slices.EqualFunc(f.orders, other.orders, func(own, theirs uint64) bool { return theirs&^own == 0 }) &&
		slices.EqualFunc(f.Extents, other.Extents, func(own, theirs uint64) bool { return theirs <= own })
}

// Join returns facts that cover both f and other.
func (f *Facts) Join(other *Facts) *Facts {
	joined := &Facts{outcomes: slices.Clone(f.outcomes), orders: slices.Clone(f.orders), Extents: slices.Clone(f.Extents)}
	for i, order := range other.orders {
		joined.orders[i] |= order
	}
	for i, possible := range other.outcomes {
		joined.outcomes[i] |= possible
	}
	for i, extent := range other.Extents {
		joined.Extents[i] = max(joined.Extents[i], extent)
	}
	return joined
}

// Specialise returns a copy of the kernel that relies on the facts. It wants simplifying.
func (p *Prover) Specialise(facts *Facts) *ir.Function {
	possible := make([]outcomes, p.f.ValueCount())
	for i, v := range p.questions {
		possible[v.ID] = facts.outcomes[i]
	}
	orders := p.ordersByID(facts)
	f := p.f.Clone()
	f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
		v.Int |= orders[v.ID]
		switch possible[v.ID] {
		case givesFalse, givesTrue:
			return f.Bool(possible[v.ID] == givesTrue)
		case extendsSmall:
			v.Op, v.Int = ir.SExt, ir.SmallOperand
		}
		if v.Op == ir.MayRace || v.Op == ir.MayBeUnwritten {
			return v.Args[2]
		}
		return v
	})
	pinBranches(f)
	return f
}
