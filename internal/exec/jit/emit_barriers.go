package jit

import (
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// A barrierPhase takes every work-item of a group from one barrier to the next.
//
// At the end of a region, each work-item leaves its state in the scratch memory. That is 0 if it has ended.
// Otherwise it is the index of its next region, with the bit oddPhase set in every other phase. The bit tells
// those that wait at the next barrier from those that have yet to run in this phase. A junction is no real
// barrier, so a work-item that comes to one stays in its phase.
//
// If all work-items leave the same state, as they should, the code goes to the next region by itself.
// Otherwise it asks the runner, from then on until the group ends, which state is due next.
type barrierPhase struct {
	// due is the state of the work-items that are to run the current region.
	due llvm.Value
	// These have the bits that are set in any, and in all, of the states that the current region has written.
	// They are equal if the states are.
	anyBits, allBits variable
}

const oddPhase = 1 << 15

// statesPerVector returns how many states a vector has. One is enough if its lanes always stay together.
func statesPerVector(p *simd.Plan) uint64 {
	if p.DivergentBarriers {
		return uint64(p.Layout.Lanes())
	}
	return 1
}

func (e *emitter) state(bits uint64) llvm.Value { return e.constant(ir.I16, bits) }

// statePointer returns the pointer to the current vector's states.
func (e *emitter) statePointer() llvm.Value {
	return e.ofCurrentVector(perVector{e.plan.scratch.states, stateSize * statesPerVector(e.plan.Plan)})
}

// runRegions emits the loop that runs one region after another, until the group has ended.
func (e *emitter) runRegions() {
	if len(e.plan.Regions) == 1 {
		e.runRegion(0)
		return
	}
	ended, allOnes := e.state(0), e.state(^uint64(0))
	due := e.phaseVariable(unsafe.Offsetof(turnState{}.due), e.state(0))
	diverged := e.phaseVariable(unsafe.Offsetof(turnState{}.diverged), e.constant(ir.I1, 0))
	e.phase = barrierPhase{
		due:     e.state(0),
		anyBits: e.phaseVariable(unsafe.Offsetof(turnState{}.anyBits), e.state(0)),
		allBits: e.phaseVariable(unsafe.Offsetof(turnState{}.allBits), allOnes),
	}
	entry, first, choose, done := e.Block(), e.newBlock(), e.newBlock(), e.newBlock()
	e.MoveTo(first)
	e.runRegion(0)
	e.Jump(choose)
	targets := []llvm.Block{done} // by state
	for index := 1; index < len(e.plan.Regions); index++ {
		targets = append(targets, e.newBlock())
		e.MoveTo(targets[index])
		e.phase.due = e.get(due)
		e.runRegion(index)
		e.Jump(choose)
	}

	e.MoveTo(entry)
	if e.plan.yields { // the group goes on in the region where its last turn ended
		e.Switch(e.and(e.get(due), e.state(oddPhase-1)), append([]llvm.Block{first}, targets[1:]...))
	} else {
		e.Jump(first)
	}

	e.MoveTo(choose)
	e.leaveIfPaused(done)
	common := e.get(e.phase.anyBits)
	together := e.and(e.Compare(llvm.TestEQ, common, e.get(e.phase.allBits)), e.Not(e.get(diverged)))
	next := e.eitherValue(together, func() llvm.Value { return common }, func() llvm.Value {
		e.set(diverged, e.constant(ir.I1, 1))
		answer := e.callRunner(site{kind: chooseRegion}, e.i64(0), e.Resize(e.get(due), e.scalarType(ir.I64)))
		return e.Resize(answer, e.scalarType(ir.I16))
	})
	e.set(due, next)
	e.set(e.phase.anyBits, e.state(0))
	e.set(e.phase.allBits, allOnes)
	e.stopUnless(e.or(e.mayContinue(), e.Compare(llvm.TestEQ, next, ended)), func() {
		e.callRunner(site{kind: stopAtBarrier}, e.i64(0), e.i64(0))
	})
	e.Switch(e.and(next, e.state(oddPhase-1)), targets)
	e.MoveTo(done)
}

// skipUnlessDue returns the lanes of a mask that are to run the current region, and jumps to after if there are none.
func (e *emitter) skipUnlessDue(mask llvm.Value, after llvm.Block) llvm.Value {
	var anyDue llvm.Value
	if e.plan.DivergentBarriers {
		states := e.Load(e.vectorType(ir.I16), e.statePointer())
		mask = e.and(mask, e.Compare(llvm.TestEQ, states, e.Splat(e.phase.due, e.lanes)))
		anyDue = e.any(mask)
	} else {
		anyDue = e.Compare(llvm.TestEQ, e.Load(e.scalarType(ir.I16), e.statePointer()), e.phase.due)
	}
	body := e.newBlock()
	e.BranchLikely(anyDue, body, after)
	e.MoveTo(body)
	return mask
}

// suspend saves the state of the active lanes, and the values that they need in their next region.
func (e *emitter) suspend(v *ir.Value) {
	if len(e.plan.Regions) == 1 {
		return
	}
	state := e.stateFor(v.Int)
	e.set(e.phase.anyBits, e.or(e.get(e.phase.anyBits), state))
	e.set(e.phase.allBits, e.and(e.get(e.phase.allBits), state))
	if e.plan.DivergentBarriers {
		state = e.Splat(state, e.lanes)
	}
	e.save(e.statePointer(), state)

	for i, arg := range v.Args {
		param := e.plan.Regions[v.Int].Params[i]
		if arg.Op == ir.Argument && e.region.Params[arg.Int].Slot == param.Slot && e.shape(arg).Equal(param.Shape) {
			continue // it is in its slot already
		}
		value := e.as(arg, param.Shape)
		if arg.Type == ir.I1 {
			value = e.Cast(llvm.OpSExt, value, typeLike(value, e.scalarType(ir.I8)))
		}
		e.save(e.slotPointer(param.Slot), value)
	}
}

// stateFor returns the state of a work-item that goes on in a region, or that ends if that is 0.
func (e *emitter) stateFor(region uint64) llvm.Value {
	if region == 0 {
		return e.state(0)
	}
	toggle := uint64(oddPhase)
	if e.plan.Regions[region].Junction {
		toggle = 0
	}
	return e.Binary(llvm.OpXor, e.and(e.phase.due, e.state(oddPhase)), e.state(toggle|region))
}

// save stores a value for a later region. Lanes that are on their way to another barrier keep what they have there.
func (e *emitter) save(pointer, value llvm.Value) {
	if e.plan.DivergentBarriers && !e.mask.IsNil() {
		value = e.Select(e.mask, value, e.Load(value.Type(), pointer))
	}
	e.Store(pointer, value)
}

func (e *emitter) slotPointer(slot *simd.Slot) llvm.Value {
	return e.ofCurrentVector(e.plan.scratch.slots[slot.Index])
}

// resume loads an argument of the region from its slot, where an I1 takes a byte.
func (e *emitter) resume(v *ir.Value) {
	stored := max(v.Type, ir.I8)
	value := e.Load(e.typeOf(stored, e.shape(v)), e.slotPointer(e.region.Params[v.Int].Slot))
	if v.Type == ir.I1 {
		value = e.Compare(llvm.TestSLT, value, llvm.ConstZero(value.Type()))
	}
	e.define(v, value)
}
