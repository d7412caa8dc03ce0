package jit

import (
	"maps"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// Lanes bring their mask and the arguments of phis to the block at which they wait, past the blocks that run
// before it. The emitter builds LLVM's phis for that itself: through variables it would take quadratic time.

// A cargo is a phi of a block, or its mask if the phi is nil.
type cargo struct {
	block *ir.Block
	phi   *ir.Value
}

type parking map[cargo]llvm.Value

func (p parking) take(c cargo) llvm.Value {
	value := p[c]
	delete(p, c)
	return value
}

// A start is where the code of a block begins, and the ways that lead there.
type start struct {
	block    llvm.Block
	from     []llvm.Block
	arrivals []parking
	phis     parking // of a loop's header, which the back edge completes
}

// towards notes that the current place is about to jump to a block, and returns that.
func (e *emitter) towards(b *ir.Block) llvm.Block {
	s := &e.starts[b.ID]
	if s.phis == nil {
		s.from, s.arrivals = append(s.from, e.Block()), append(s.arrivals, maps.Clone(e.parked))
	}
	for c, phi := range s.phis {
		phi.AddIncoming(e.parkedIn(e.parked, c), e.Block())
	}
	return s.block
}

// parkedIn returns zero, an empty mask, for a block at which no lane can wait yet.
func (e *emitter) parkedIn(p parking, c cargo) llvm.Value {
	switch value, parked := p[c]; {
	case parked:
		return value
	case c.phi == nil:
		return llvm.ConstZero(e.vectorType(ir.I1))
	}
	return llvm.ConstZero(e.typeOf(c.phi.Type, e.shape(c.phi)))
}

// mergeParked joins what the ways into a block bring.
func (e *emitter) mergeParked(b *ir.Block) {
	s, loop := &e.starts[b.ID], e.region.CFG.LoopOf(b)
	header := loop != nil && loop.Header == b
	e.parked = parking{}
	merge := func(c cargo) {
		values := make([]llvm.Value, len(s.arrivals))
		for i, arrival := range s.arrivals {
			values[i] = e.parkedIn(arrival, c)
		}
		if e.parked[c] = values[0]; header || slices.ContainsFunc(values, func(v llvm.Value) bool { return v != values[0] }) {
			e.parked[c] = e.Phi(values, s.from)
		}
	}
	for _, target := range append([]*ir.Block{b}, e.region.Step(b).Waiting...) {
		if len(e.region.Step(target).Waiting) > 0 {
			merge(cargo{block: target})
		}
		for _, phi := range target.Phis() {
			merge(cargo{target, phi})
		}
	}
	if s.arrivals = nil; header {
		s.phis = maps.Clone(e.parked)
	}
}
