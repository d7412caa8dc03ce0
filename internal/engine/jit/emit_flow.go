package jit

import (
	"slices"

	"clinic/internal/engine/jit/simd"
	"clinic/internal/ir"
	"clinic/internal/llvm"
)

// A regionEmitter is the part of the emitter's state that concerns one region.
type regionEmitter struct {
	region      *simd.Region
	regionIndex int
	// entryMask has the lanes that run the region, and mask those that run the current block.
	// A null mask has every lane.
	entryMask, mask llvm.Value

	starts  []llvm.Block           // by block ID
	arrived map[*ir.Block]variable // the lanes that wait at a block that may run for only some
	phis    map[*ir.Value]variable

	values []value // by value ID
	// widened has the vectors made of scalars, or computed on demand, on the way to the current place.
	widened []widening
}

// emitRegion follows a region's schedule, and ends by jumping to after.
func (e *emitter) emitRegion(index int, mask llvm.Value, after llvm.Block) {
	region := e.plan.Regions[index]
	e.regionEmitter = regionEmitter{
		region: region, regionIndex: index, entryMask: mask,
		starts: make([]llvm.Block, region.Func.BlockCount()), values: make([]value, region.Func.ValueCount()),
		arrived: map[*ir.Block]variable{}, phis: map[*ir.Value]variable{},
	}
	for _, b := range region.CFG.Order {
		e.starts[b.ID] = e.newBlock()
		if len(region.Step(b).Waiting) > 0 {
			e.arrived[b] = e.newVariable(llvm.ConstZero(e.vectorType(ir.I1)))
		}
		for _, phi := range b.Phis() {
			e.phis[phi] = e.newVariable(llvm.ConstZero(e.typeOf(phi.Type, e.shape(phi))))
		}
	}
	e.Jump(e.starts[region.CFG.Order[0].ID])
	for _, b := range region.CFG.Order {
		e.MoveTo(e.starts[b.ID])
		e.scoped(func() {
			e.enter(b)
			e.emitBody(b.Values[len(b.Phis()) : len(b.Values)-1])
			e.leave(b, after)
		})
	}
}

// take empties a variable, which keeps it from being live around an enclosing loop.
func (e *emitter) take(v variable) llvm.Value {
	value := e.get(v)
	e.set(v, llvm.ConstZero(v.typ))
	return value
}

func (e *emitter) enter(b *ir.Block) {
	step := e.region.Step(b)
	for _, phi := range b.Phis() {
		e.define(phi, e.take(e.phis[phi]))
	}
	e.mask = e.entryMask
	if len(step.Waiting) > 0 {
		e.mask = e.take(e.arrived[b])
	}
	if step.Guarded {
		body := e.newBlock()
		e.Branch(e.any(e.mask), body, e.starts[step.Waiting[0].ID])
		e.MoveTo(body)
	}
}

func (e *emitter) leave(b *ir.Block, after llvm.Block) {
	step, end := e.region.Step(b), b.Terminator()
	switch {
	case end.Op == ir.Return:
		e.Jump(after)
	case end.Op == ir.Jump:
		if e.region.IsLatch(b) && !isBrief(e.region.CFG, e.region.CFG.LoopOf(b)) {
			e.stopUnless(e.mayContinue(), site{kind: stopInLoop, value: end, region: e.regionIndex}, e.vectorIndex,
				func() llvm.Value { return e.maskBits(e.mask) })
		}
		e.follow(b, b.Succs[0], e.mask)
		e.Jump(e.starts[step.Next[0].ID])
	case step.Divergent:
		condition := e.vector(end.Args[0])
		e.follow(b, b.Succs[0], e.and(e.mask, condition))
		e.follow(b, b.Succs[1], e.and(e.mask, e.Not(condition)))
		e.Jump(e.starts[step.Next[0].ID])
	default:
		edges := []llvm.Block{e.newBlock(), e.newBlock()}
		e.Branch(e.base(end.Args[0]), edges[0], edges[1])
		for i, edge := range edges {
			e.MoveTo(edge)
			e.scoped(func() { e.follow(b, b.Succs[i], e.mask) })
			e.Jump(e.starts[step.Next[i].ID])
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
			value = e.Select(lanes, value, e.get(e.phis[phi]))
		}
		e.set(e.phis[phi], value)
	}
	if arrived, partial := e.arrived[to]; partial {
		if others {
			lanes = e.Binary(llvm.OpOr, lanes, e.get(arrived))
		}
		e.set(arrived, lanes)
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

// forEachLane emits a loop over the lanes of a mask, from the lowest.
func (e *emitter) forEachLane(mask llvm.Value, body func(lane llvm.Value)) {
	left, header, loop, after := e.newVariable(e.maskBits(mask)), e.newBlock(), e.newBlock(), e.newBlock()
	e.Jump(header)
	e.MoveTo(header)
	bits := e.get(left)
	e.Branch(e.Compare(llvm.TestNE, bits, e.i64(0)), loop, after)
	e.MoveTo(loop)
	e.set(left, e.Binary(llvm.OpAnd, bits, e.add(bits, e.i64(^uint64(0)))))
	e.scoped(func() { body(e.Intrinsic("llvm.cttz", []llvm.Type{bits.Type()}, bits, e.constant(ir.I1, 1))) })
	e.Jump(header)
	e.MoveTo(after)
}

// isBrief reports whether a loop surely ends within a few rounds, and so need not look for a stop.
// Those are the loops that LLVM may unroll.
func isBrief(cfg *ir.CFG, loop *ir.Loop) bool {
	rounds := 256
	if slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return cfg.LoopOf(b) != loop }) {
		rounds = 16
	}
	latch := loop.Blocks[len(loop.Blocks)-1]
	for _, b := range loop.Blocks {
		if len(b.Succs) < 2 || !cfg.Dominates(b, latch) {
			continue
		}
		for side, succ := range b.Succs {
			if !cfg.Contains(loop, succ) && slices.ContainsFunc(loop.Header.Phis(), func(counter *ir.Value) bool {
				return reaches(counter, latch, b.Terminator().Args[0], uint64(1-side), rounds)
			}) {
				return true
			}
		}
	}
	return false
}

// reaches reports whether a condition that depends on a loop's counter alone takes a value within some rounds.
func reaches(counter *ir.Value, latch *ir.Block, condition *ir.Value, wanted uint64, rounds int) bool {
	back := counter.Block.PredIndex(latch)
	count, known := counter.Args[1-back].Constant(nil, 0)
	for ; known && rounds > 0; rounds-- {
		outcome, decided := condition.Constant(counter, count)
		if !decided || outcome == wanted {
			return decided
		}
		count, known = counter.Args[back].Constant(counter, count)
	}
	return false
}
