package prove

import (
	"slices"

	"clinic/internal/compiler/ir"
)

// A GPU runs the work-items of a wavefront in lockstep, and many kernels count on that,
// although OpenCL calls it a race:
//
//	if (lane < 16) t[lane] += t[lane + 16];
//	if (lane < 8)  t[lane] += t[lane + 8];   // reads what other lanes have just written
//
// Such a kernel must compute what the GPU would, whether or not the race is checked. Lockstep costs time where the
// wavefront is not the width that suits the processor, so this file finds the accesses that could tell: those that may
// meet an access by another work-item of the group, with no barrier between them.

// A sharedAccess is a Read, Write or Update of the kernel's own to local or global memory.
type sharedAccess struct {
	candidate
	// raceQuestion is the index among the questions of the ir.MayRace that the race check has for the access,
	// or noQuestion. Where that is proved false, the access meets no other, and needs no second proof.
	raceQuestion int
}

const noQuestion = -1

func (p *Prover) findSharedAccesses() {
	used := make([]bool, p.f.ValueCount())
	for v := range p.f.Values {
		for _, arg := range v.Args {
			used[arg.ID] = true
		}
	}
	type place struct {
		block                     *ir.Block
		object, offset, condition *ir.Value
		size                      uint64
		mode                      ir.Mode
	}
	placeOf := func(v *ir.Value, extent ir.Extent) place {
		return place{v.Block, v.Args[0], v.Args[1], v.Args[2], extent.Size, extent.Mode}
	}
	raceQuestions := map[place]int{}
	var candidates []*candidate
	questions := 0
	for v := range p.f.Values {
		if v.Op == ir.MayRace {
			raceQuestions[placeOf(v, v.Aux.(ir.Extent))] = questions
		}
		if isQuestion(v) {
			questions++
		}
		access := p.newSharedAccess(v)
		if access == nil {
			continue
		}
		// The race check lets atomic operations meet, so its proofs say nothing about them.
		question, asked := raceQuestions[placeOf(v, access.extent)]
		if asked && v.Op != ir.Update {
			access.raceQuestion = question
		}
		if v.Op == ir.Update && !used[v.ID] && v.Aux.(ir.Atomicity).Kind >= ir.AtomicAdd {
			access.sum = accumulation{v.Type, v.Aux.(ir.Atomicity).Kind}
		}
		p.shared = append(p.shared, access)
		candidates = append(candidates, &access.candidate)
	}
	p.findPhases(candidates, anyBarrier)
	assignKinds(candidates)
}

// newSharedAccess returns nil unless v accesses memory of the user's that work-items share, and that may change.
func (p *Prover) newSharedAccess(v *ir.Value) *sharedAccess {
	if !v.Op.IsAccess() || v.Args[0].Op == ir.Info {
		return nil
	}
	c := candidate{Value: v, extent: ir.Extent{Size: v.AccessType().Size(), Mode: v.AccessMode()}, withinGroup: true}
	targets, open := p.f.Targets(v.Args[0])
	c.open = open
	for _, o := range targets {
		if o.Space != ir.Private && o.Shadow == nil && !o.Internal && !o.Immutable() {
			c.targets = append(c.targets, slices.Index(p.f.Objects, o))
		}
	}
	if len(c.targets) == 0 && !open {
		return nil
	}
	return &sharedAccess{candidate: c, raceQuestion: noQuestion}
}

// isRaceFree reports whether the facts prove that the access takes part in no race.
func (s *sharedAccess) isRaceFree(facts *Facts) bool {
	return s.raceQuestion != noQuestion && facts.outcomes[s.raceQuestion]&givesTrue == 0
}

// commutes reports whether two accesses leave the same results in either order, even at one place.
func (c *candidate) commutes(other *candidate) bool {
	return c.sum != accumulation{} && c.sum == other.sum || (c.extent.Mode|other.extent.Mode)&ir.Writes == 0
}

// findOrders returns the flags that each shared access needs. The facts must have their outcomes.
func (a *launchAnalysis) findOrders(facts *Facts) []uint64 {
	var unproved []*candidate
	for _, access := range a.shared {
		if !access.isRaceFree(facts) {
			unproved = append(unproved, &access.candidate)
		}
	}
	needed := map[*ir.Value]uint64{}
	for _, c := range a.findOverlaps(unproved, a.mayMeetInGroup) {
		switch {
		case c.meetsOther || c.meetsItself && a.cfg.LoopOf(c.Block) != nil:
			needed[c.Value] = ir.InOrder | ir.InLockstep
		case c.meetsItself:
			needed[c.Value] = ir.InOrder
		}
	}
	orders := make([]uint64, len(a.shared))
	for i, access := range a.shared {
		orders[i] = needed[access.Value]
	}
	return orders
}

// mayMeetInGroup reports whether the order of two accesses would show,
// if two work-items of a group made them at one address.
func (a *launchAnalysis) mayMeetInGroup(x, y *candidate) bool {
	return !x.commutes(y) && a.mayShareObject(x, y, true) && x.together(y, anyBarrier)
}

// ordersByID returns the flags of each value. It asks the facts about races anew, as a precedent may have proved more.
func (p *Prover) ordersByID(facts *Facts) []uint64 {
	orders := make([]uint64, p.f.ValueCount())
	for i, access := range p.shared {
		if !access.isRaceFree(facts) {
			orders[access.ID] = facts.orders[i]
		}
	}
	return orders
}

// pinBranches pins the branches on which an access in lockstep depends, directly or not. The access then runs at the
// same time, relative to those of other lanes, as in the interpreter, which folds no branch for a launch.
func pinBranches(f *ir.Function) {
	var work []*ir.Block
	for _, b := range f.Blocks {
		if slices.ContainsFunc(b.Values, (*ir.Value).NeedsLockstep) {
			work = append(work, b)
		}
	}
	if len(work) == 0 {
		return
	}
	deciders := f.Sort().ControlDependences()
	for ; len(work) > 0; work = work[1:] {
		for _, decider := range deciders[work[0].ID] {
			if branch := decider.Terminator(); !branch.IsPinned() {
				branch.Int |= ir.Pinned
				work = append(work, decider)
			}
		}
	}
}
