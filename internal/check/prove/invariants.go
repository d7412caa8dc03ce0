package prove

import (
	"slices"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// In out[start[0] + id], the prover cannot know the start. But all work-items add the same one, so it cancels in the
// difference of their offsets. Such a value is called invariant here.

// An invariance says whether a value is the same in all work-items of a launch, whenever they compute it.
type invariance uint8

const (
	invariant invariance = iota
	// invariantUnlessAliased is that of a value from a buffer which the kernel does not write, at least by that name.
	invariantUnlessAliased
	changing
)

// findInvariants sets Prover.invariances.
func (p *Prover) findInvariants() {
	written := map[*ir.Object]bool{}
	writesByAddress := false
	for v := range p.f.Values {
		extent, _ := v.Aux.(ir.Extent)
		if isWrite(v) || v.Op == ir.Clear || v.Op == ir.MayRace && extent.Mode&ir.Writes != 0 {
			targets, open := p.f.Targets(v.Args[0])
			writesByAddress = writesByAddress || open
			for _, o := range targets {
				written[o] = true
			}
		}
	}
	readsInput := func(v *ir.Value) bool {
		if v.Op != ir.Read || analysis.IsVolatile(v) || writesByAddress {
			return false
		}
		o := p.f.StaticObject(v.Args[0])
		return o != nil && o.IsBuffer() && !written[o]
	}
	p.invariances = make([]invariance, p.f.ValueCount())
	for v := range p.f.Values {
		own := changing
		switch {
		case v.Op.IsID() || v.Op == ir.Phi:
		case v.Op.IsArithmetic() || v.Op.IsGridQuery() || v.Op == ir.Info:
			own = invariant
		case v.Op == ir.Read && p.f.Repeatable(v):
			own = invariant
		case readsInput(v):
			own = invariantUnlessAliased
		}
		for _, arg := range v.Args {
			own = max(own, p.invariances[arg.ID])
		}
		p.invariances[v.ID] = own
	}
}

func hasAliases(launch *engine.Launch, objects int) bool {
	hasFamily := func(b engine.Binding) bool { return b.Fields[ir.FieldFamily] != 0 }
	return slices.ContainsFunc(launch.Objects[:objects], hasFamily)
}

func (a *launchAnalysis) isInvariant(v *ir.Value) bool {
	own := a.invariances[v.ID]
	return own == invariant || own == invariantUnlessAliased && !a.aliased
}
