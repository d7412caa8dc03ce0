package jit

import (
	"maps"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// A regionEmitter is the part of the emitter's state that concerns one region.
type regionEmitter struct {
	region      *simd.Region
	regionIndex int
	// entryMask has the lanes that run the region, and mask those that run the current block.
	// A null mask has every lane.
	entryMask, mask llvm.Value

	starts []start // by block ID
	// parked is what the lanes that wait at later blocks bring there.
	parked parking

	values []value // by value ID
	// widened has the vectors made of scalars, or computed on demand, on the way to the current place.
	widened []widening
	tiles   []*tile
}

// emitRegion follows a region's schedule, and ends by jumping to after.
func (e *emitter) emitRegion(index int, mask llvm.Value, after llvm.Block) {
	region := e.plan.Regions[index]
	e.regionEmitter = regionEmitter{
		region: region, regionIndex: index, entryMask: mask, parked: parking{},
		starts: make([]start, region.Func.BlockCount()), values: make([]value, region.Func.ValueCount()),
	}
	for _, b := range region.CFG.Order {
		e.starts[b.ID].block = e.newBlock()
	}
	e.Jump(e.towards(region.CFG.Order[0]))
	for _, b := range region.CFG.Order {
		e.MoveTo(e.starts[b.ID].block)
		e.scoped(func() {
			e.enter(b)
			e.emitBody(b.Values[len(b.Phis()) : len(b.Values)-1])
			e.leave(b, after)
		})
	}
}

func (e *emitter) enter(b *ir.Block) {
	step := e.region.Step(b)
	e.mergeParked(b)
	e.closeTiles(b)
	for _, phi := range b.Phis() {
		e.define(phi, e.parked.take(cargo{b, phi}))
	}
	if e.mask = e.entryMask; len(step.Waiting) > 0 {
		e.mask = e.parked.take(cargo{block: b})
	}
	if step.Guarded {
		body := e.newBlock()
		e.Branch(e.any(e.mask), body, e.towards(step.Waiting[0]))
		e.MoveTo(body)
	}
}

func (e *emitter) leave(b *ir.Block, after llvm.Block) {
	step, end := e.region.Step(b), b.Terminator()
	switch e.at(end.Pos); {
	case end.Op == ir.Return:
		e.Jump(after)
	case end.Op == ir.Jump:
		if e.region.IsLatch(b) && !isBrief(e.region.CFG, e.region.CFG.LoopOf(b)) {
			e.stopUnless(e.mayContinue(), site{kind: stopInLoop, value: end, region: e.regionIndex}, e.vectorIndex,
				func() llvm.Value { return e.maskBits(e.mask) })
		}
		e.follow(b, b.Succs[0], e.mask)
		e.Jump(e.towards(step.Next[0]))
	case step.Divergent:
		condition := e.vector(end.Args[0])
		e.follow(b, b.Succs[0], e.and(e.mask, condition))
		e.follow(b, b.Succs[1], e.and(e.mask, e.Not(condition)))
		e.Jump(e.towards(step.Next[0]))
	default:
		edges, parked := []llvm.Block{e.newBlock(), e.newBlock()}, e.parked
		e.Branch(e.base(end.Args[0]), edges[0], edges[1])
		for i, edge := range edges {
			e.MoveTo(edge)
			e.parked = maps.Clone(parked)
			e.scoped(func() { e.follow(b, b.Succs[i], e.mask) })
			e.Jump(e.towards(step.Next[i]))
		}
	}
}

// follow moves some lanes along an edge, beside those that may wait at its end already.
func (e *emitter) follow(from, to *ir.Block, lanes llvm.Value) {
	others := e.region.Step(from).Waits(to)
	lanes = e.orAll(lanes)
	for _, phi := range to.Phis() {
		value := e.as(phi.Args[to.PredIndex(from)], e.shape(phi))
		if others {
			value = e.Select(lanes, value, e.parked[cargo{to, phi}])
		}
		e.parked[cargo{to, phi}] = value
	}
	if len(e.region.Step(to).Waiting) > 0 {
		if others {
			lanes = e.Binary(llvm.OpOr, lanes, e.parked[cargo{block: to}])
		}
		e.parked[cargo{block: to}] = lanes
	}
}

// orAll spells out a null mask.
func (e *emitter) orAll(mask llvm.Value) llvm.Value {
	if mask.IsNil() {
		return e.Not(llvm.ConstZero(e.vectorType(ir.I1)))
	}
	return mask
}

func (e *emitter) packed(mask llvm.Value) llvm.Value {
	return e.Cast(llvm.OpBitCast, e.orAll(mask), e.context.Int(uint(e.lanes)))
}

// unpacked returns the mask that the low bits of a number describe.
func (e *emitter) unpacked(bits llvm.Value, lanes int) llvm.Value {
	return e.Cast(llvm.OpBitCast, e.Resize(bits, e.context.Int(uint(lanes))), e.scalarType(ir.I1).Vector(lanes))
}

// maskBits returns an I64 with a bit for each lane.
func (e *emitter) maskBits(mask llvm.Value) llvm.Value {
	return e.Resize(e.packed(mask), e.scalarType(ir.I64))
}

func (e *emitter) any(mask llvm.Value) llvm.Value {
	bits := e.packed(mask)
	return e.Compare(llvm.TestNE, bits, llvm.ConstZero(bits.Type()))
}

func (e *emitter) all(mask llvm.Value) llvm.Value {
	return e.Compare(llvm.TestEQ, e.packed(mask), e.packed(llvm.Value{}))
}

// forEachLane emits a loop over the lanes of a mask, from the lowest. Its test is at the end,
// as LLVM takes quadratic time to put it there in a kernel with many such loops.
func (e *emitter) forEachLane(mask llvm.Value, body func(lane llvm.Value)) {
	left, loop, after := e.newVariable(e.maskBits(mask)), e.newBlock(), e.newBlock()
	goOn := func() { e.Branch(e.Compare(llvm.TestNE, e.get(left), e.i64(0)), loop, after) }
	goOn()
	e.MoveTo(loop)
	bits := e.get(left)
	e.set(left, e.Binary(llvm.OpAnd, bits, e.add(bits, e.i64(^uint64(0)))))
	e.scoped(func() { body(e.Intrinsic("llvm.cttz", []llvm.Type{bits.Type()}, bits, e.constant(ir.I1, 1))) })
	goOn()
	e.MoveTo(after)
}
