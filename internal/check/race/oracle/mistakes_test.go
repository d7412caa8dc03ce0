package oracle

import "slices"

// makeMistake changes one order, scope, flag or position in an experiment, or leaves out one step. The experiment may
// still be free of races, which is for the oracle to say.
func (e *experiment) makeMistake() {
	mistakes := []func(int) bool{e.wrongOrder, e.wrongOrder, e.wrongScope, e.wrongFlags, e.wrongPosition, e.leftOut}
	for range 20 {
		if pick(e.generator, mistakes...)(e.IntN(len(e.steps))) {
			return
		}
	}
}

// Each mistake reports whether it could be made at a step.

func (e *experiment) wrongOrder(at int) bool {
	s := e.steps[at]
	if s.order == relaxed || s.flags&images != 0 {
		return false
	}
	if s.op == compareExchange && s.failure != relaxed && e.chance(60) {
		s.failure = relaxed
		return true
	}
	weaker := []order{relaxed, acquire, release, acqRel}
	isUnfit := func(o order) bool {
		isInvalid := s.op == atomicLoad && o.releases() || s.op == atomicStore && o.acquires()
		return o == s.order || isInvalid || e.legacy && o == relaxed || o == acqRel && s.order != seqCst
	}
	s.order = pick(e.generator, slices.DeleteFunc(weaker, isUnfit)...)
	s.failure = min(s.failure, strongestFailure(s.order))
	return true
}

func (e *experiment) wrongScope(at int) bool {
	s := e.steps[at]
	switch {
	case e.legacy:
		return false
	case s.op == groupBarrier && s.scope <= groupScope:
		s.op = subGroupBarrier
		s.scope = pick(e.generator, subGroupScope, s.scope)
		return true
	case s.scope > subGroupScope && (s.op.isAtomic() || s.op == fence || s.op.isBarrier()):
		s.scope = min(s.scope, deviceScope) - 1
		return true
	}
	return false
}

func (e *experiment) wrongFlags(at int) bool {
	s := e.steps[at]
	if s.flags == 0 {
		return false
	}
	others := []memories{local, global}
	if s.op.isBarrier() {
		others = append(others, 0)
	}
	if s.op.isBarrier() && s.scope == s.participants() && !e.legacy {
		others = append(others, images)
	}
	s.flags = pick(e.generator, slices.DeleteFunc(others, func(flags memories) bool { return flags == s.flags })...)
	if s.scope == workItemScope {
		s.scope = groupScope // that scope is only for images
	}
	return true
}

// wrongPosition moves a step past the next one or two.
func (e *experiment) wrongPosition(at int) bool {
	to := at + e.between(1, 2)
	if to >= len(e.steps) {
		return false
	}
	moved := e.steps[at]
	e.steps = slices.Insert(slices.Delete(e.steps, at, at+1), to, moved)
	return true
}

func (e *experiment) leftOut(at int) bool {
	if s := e.steps[at]; s.op != fence && !s.op.isBarrier() {
		return false
	}
	e.steps = slices.Delete(e.steps, at, at+1)
	return true
}
