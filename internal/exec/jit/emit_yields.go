package jit

import (
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// The code of a kernel that has an ir.Yield runs one group at a time, and can return before the group has ended.
//
// A vector that pauses fills in its pause record and jumps to the end of its region, so the next vector runs. When all
// have had their turn, the code returns. At the next call it comes to the same region again, and each vector that
// has paused jumps back to its Yield. Its masks and values are then still in the scratch memory (emit_saved.go), so all
// its lanes stay in lockstep, even those that have left the loop.

// A resumePoint is where a vector goes on after it has paused at a Yield.
type resumePoint struct {
	yield *ir.Value
	block llvm.Block
}

// turnField returns a field of the frame's turnState.
func (e *emitter) turnField(offset uintptr) variable {
	return variable{e.advance(e.frame, e.i64(uint64(unsafe.Offsetof(frame{}.turn)+offset))), e.scalarType(ir.I64)}
}

// pauseField returns a field of the current vector's pauseRecord.
func (e *emitter) pauseField(offset uintptr) variable {
	record := e.ofCurrentVector(e.plan.scratch.pauses)
	return variable{e.advance(record, e.i64(uint64(offset))), e.scalarType(ir.I64)}
}

// isZero tests a word.
func (e *emitter) isZero(v variable) llvm.Value { return e.Compare(llvm.TestEQ, e.get(v), e.i64(0)) }

// increase adds to a word.
func (e *emitter) increase(v variable, by int64) { e.set(v, e.add(e.get(v), e.i64(uint64(by)))) }

// isFirstTurn tests whether the group has yet to start.
func (e *emitter) isFirstTurn() llvm.Value {
	if !e.plan.yields {
		return llvm.Value{}
	}
	return e.isZero(e.turnField(unsafe.Offsetof(turnState{}.number)))
}

// resumable wraps the code by which a vector runs a region, and which ends by jumping to after.
// A vector that has paused in the region then goes on from there, and one that has paused elsewhere does nothing.
func (e *emitter) resumable(region int, after llvm.Block, emit func()) {
	// Without divergent barriers, the state of a vector that has paused keeps it out of the other regions.
	mayMeetPause := region == 0 || e.plan.DivergentBarriers || e.plan.Regions[region].Func.Has(ir.Yield)
	if !e.plan.yields || !mayMeetPause {
		emit()
		return
	}
	start, notPaused, paused, pausedHere := e.newBlock(), e.newBlock(), e.newBlock(), e.newBlock()
	yield := e.pauseField(unsafe.Offsetof(pauseRecord{}.yield))
	e.BranchLikely(e.isZero(yield), notPaused, paused)
	e.MoveTo(notPaused)
	if region == 0 {
		e.Branch(e.isFirstTurn(), start, after)
	} else {
		e.Jump(start) // its state says whether the region is due
	}
	e.MoveTo(start)
	emit()

	e.MoveTo(paused)
	pausedIn := e.get(e.pauseField(unsafe.Offsetof(pauseRecord{}.region)))
	e.Branch(e.Compare(llvm.TestEQ, pausedIn, e.i64(uint64(region))), pausedHere, after)
	e.MoveTo(pausedHere)
	targets := []llvm.Block{after} // by pauseRecord.yield
	var resumed []llvm.Block
	for _, point := range e.resumePoints {
		for uint64(len(targets)) <= point.yield.Int+1 {
			targets = append(targets, after)
		}
		targets[point.yield.Int+1] = point.block
		resumed = append(resumed, point.block)
	}
	e.Switch(e.get(yield), targets)
	e.saveAcrossPauses(start, after, resumed)
}

// yield emits an ir.Yield.
func (e *emitter) yield(v *ir.Value) {
	holdsInAllLanes := func(condition *ir.Value) llvm.Value {
		return e.Not(e.any(e.and(e.mask, e.Not(e.vector(condition)))))
	}
	yields := e.pauseField(unsafe.Offsetof(pauseRecord{}.yields))
	e.increase(yields, 1)
	impatient := e.Compare(llvm.TestULT, e.get(e.turnField(unsafe.Offsetof(turnState{}.Patience))), e.get(yields))
	stalled := holdsInAllLanes(v.Args[0])
	idle := e.and(stalled, holdsInAllLanes(v.Args[1]))
	before, pause, resume, next := e.Block(), e.newBlock(), e.newBlock(), e.newBlock()
	ignoresStalls := e.Load(e.scalarType(ir.I1), e.turnField(unsafe.Offsetof(turnState{}.IgnoreStalls)).pointer)
	e.Branch(e.or(e.and(stalled, e.Not(ignoresStalls)), impatient), pause, next)

	e.MoveTo(pause)
	e.set(e.pauseField(unsafe.Offsetof(pauseRecord{}.yield)), e.i64(v.Int+1))
	e.set(e.pauseField(unsafe.Offsetof(pauseRecord{}.region)), e.i64(uint64(e.regionIndex)))
	e.set(e.pauseField(unsafe.Offsetof(pauseRecord{}.lanes)), e.maskBits(e.mask))
	e.set(e.pauseField(unsafe.Offsetof(pauseRecord{}.idle)), e.Resize(idle, e.scalarType(ir.I64)))
	e.increase(e.turnField(unsafe.Offsetof(turnState{}.paused)), 1)
	e.Jump(e.afterRegion)

	e.MoveTo(resume)
	e.set(e.pauseField(unsafe.Offsetof(pauseRecord{}.yield)), e.i64(0))
	e.increase(e.turnField(unsafe.Offsetof(turnState{}.paused)), -1)
	e.Jump(next)
	e.resumePoints = append(e.resumePoints, resumePoint{v, resume})

	e.MoveTo(next)
	e.define(v, e.Phi([]llvm.Value{e.constant(ir.I1, 0), e.constant(ir.I1, 1)}, []llvm.Block{before, resume}))
}

// A keptVariable is a variable of runRegions, and the field of the frame's turnState that keeps it between turns.
type keptVariable struct{ working, kept variable }

// phaseVariable returns one of the variables that runRegions keeps from region to region. In a kernel that yields
// it starts with the value of a field of the frame's turnState, which the runner sets for the first turn.
func (e *emitter) phaseVariable(offset uintptr, initial llvm.Value) variable {
	if !e.plan.yields {
		return e.newVariable(initial)
	}
	kept := variable{e.turnField(offset).pointer, initial.Type()}
	working := e.newVariable(e.get(kept))
	e.keptVariables = append(e.keptVariables, keptVariable{working, kept})
	return working
}

// leaveIfPaused jumps to done if some vector has paused, as the group cannot pass its next barrier then.
func (e *emitter) leaveIfPaused(done llvm.Block) {
	if !e.plan.yields {
		return
	}
	next, leave := e.newBlock(), e.newBlock()
	e.BranchLikely(e.isZero(e.turnField(unsafe.Offsetof(turnState{}.paused))), next, leave)
	e.MoveTo(leave)
	for _, v := range e.keptVariables {
		e.set(v.kept, e.get(v.working))
	}
	e.Jump(done)
	e.MoveTo(next)
}
