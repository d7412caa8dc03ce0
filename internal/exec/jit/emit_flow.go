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
	// afterRegion is where the vector goes when it has run the region, or has paused.
	afterRegion llvm.Block
	// entryMask has the lanes that run the region, and mask those that run the current block: the active lanes.
	entryMask, mask llvm.Value

	blocks []blockStart // by block ID
	// pending has the inputs of the later blocks at which lanes wait.
	pending blockInputs

	values []emitted // by value ID
	// widened has the vectors that were computed on demand, in code that dominates the current place.
	widened      []widening
	stagingAreas []*stagingArea
	resumePoints []resumePoint
}

// emitRegion emits a region's blocks for the lanes of a mask, as their schedule says, and ends by jumping to after.
func (e *emitter) emitRegion(index int, mask llvm.Value, after llvm.Block) {
	region := e.plan.Regions[index]
	e.regionEmitter = regionEmitter{
		region:      region,
		regionIndex: index,
		afterRegion: after,
		entryMask:   mask,
		blocks:      make([]blockStart, region.Func.BlockCount()),
		pending:     blockInputs{},
		values:      make([]emitted, region.Func.ValueCount()),
	}
	for _, b := range region.CFG.Order {
		e.blocks[b.ID].code = e.newBlock()
	}
	e.Jump(e.edgeTo(region.CFG.Order[0]))
	for _, b := range region.CFG.Order {
		e.MoveTo(e.blocks[b.ID].code)
		e.scoped(func() {
			e.enter(b)
			for _, v := range b.Values[len(b.Phis()) : len(b.Values)-1] {
				e.emitValue(v)
			}
			e.leave(b)
		})
	}
}

// enter emits the start of a block: its phis, its mask, and the test that skips it.
func (e *emitter) enter(b *ir.Block) {
	step := e.region.Step(b)
	e.mergeInputs(b)
	e.closeStreams(b)
	for _, phi := range b.Phis() {
		e.define(phi, e.pending.take(phiInput(phi)))
	}
	e.mask = e.entryMask
	if step.Masked() {
		e.mask = e.pending.take(maskInput(b))
	}
	if step.Skippable {
		body := e.newBlock()
		e.Branch(e.any(e.mask), body, e.edgeTo(step.Waiting[0]))
		e.MoveTo(body)
	}
}

// leave emits the terminator of a block.
func (e *emitter) leave(b *ir.Block) {
	step := e.region.Step(b)
	end := b.Terminator()
	e.setPosition(end.Pos)
	switch {
	case end.Op == ir.Return:
		e.Jump(e.afterRegion)
	case end.Op == ir.Jump:
		if e.region.IsLatch(b) && !isBrief(e.region.CFG, e.region.CFG.LoopOf(b)) {
			e.stopUnless(e.mayContinue(), func() {
				e.callRunner(site{kind: stopInLoop, value: end, region: e.regionIndex}, e.vectorIndex, e.maskBits(e.mask))
			})
		}
		e.sendLanes(b, b.Succs[0], e.mask)
		e.Jump(e.edgeTo(step.Next[0]))
	case step.Divergent:
		condition := e.vector(end.Args[0])
		e.sendLanes(b, b.Succs[0], e.and(e.mask, condition))
		e.sendLanes(b, b.Succs[1], e.and(e.mask, e.Not(condition)))
		e.Jump(e.edgeTo(step.Next[0]))
	default:
		pending := e.pending
		sides := []llvm.Block{e.newBlock(), e.newBlock()}
		e.Branch(e.base(end.Args[0]), sides[0], sides[1])
		for i, side := range sides {
			e.MoveTo(side)
			e.pending = maps.Clone(pending)
			e.scoped(func() { e.sendLanes(b, b.Succs[i], e.mask) })
			e.Jump(e.edgeTo(step.Next[i]))
		}
	}
}

// sendLanes moves some lanes along an edge of the kernel. They join those that may wait at its end already.
func (e *emitter) sendLanes(from, to *ir.Block, lanes llvm.Value) {
	othersWait := e.region.Step(from).Waits(to)
	lanes = e.orAll(lanes)
	for _, phi := range to.Phis() {
		value := e.as(phi.Args[to.PredIndex(from)], e.shape(phi))
		if othersWait {
			value = e.Select(lanes, value, e.pending[phiInput(phi)])
		}
		e.pending[phiInput(phi)] = value
	}
	if e.region.Step(to).Masked() {
		if othersWait {
			lanes = e.or(lanes, e.pending[maskInput(to)])
		}
		e.pending[maskInput(to)] = lanes
	}
}
