package jit

import (
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// runGroups emits the loop over the frame's groups, which must fill whole vectors.
func (e *emitter) runGroups() {
	first, end := e.frameWord(unsafe.Offsetof(frame{}.first), 0), e.frameWord(unsafe.Offsetof(frame{}.end), 0)
	group := e.newVariable(first)
	var id [3]variable
	for d := range id {
		id[d] = e.newVariable(e.frameWord(unsafe.Offsetof(frame{}.firstID), d))
	}
	header, body, stopped, done := e.newBlock(), e.newBlock(), e.newBlock(), e.newBlock()
	e.Jump(header)
	e.MoveTo(header)
	e.BranchLikely(e.mayContinue(), body, stopped)

	e.MoveTo(body)
	e.group = e.get(group)
	for d := range id {
		e.groupID[d] = e.get(id[d])
	}
	for _, o := range e.objects {
		if h := e.homes[o]; h != nil && o.Space == ir.Local {
			e.zero(e.advance(e.scratch, e.i64(h.start)), h.size)
		}
	}
	e.runRegions()

	step := e.i64(e.plan.Layout.Groups)
	next := e.add(e.group, step)
	e.set(group, next)
	for d := range id {
		advanced := e.add(e.groupID[d], step)
		wraps := e.Compare(llvm.TestEQ, advanced, e.frameWord(unsafe.Offsetof(frame{}.groups), d))
		e.set(id[d], e.Select(wraps, e.i64(0), advanced))
		step = e.Resize(wraps, e.scalarType(ir.I64))
	}
	e.Branch(e.Compare(llvm.TestULT, next, end), header, done)

	e.MoveTo(stopped)
	e.Return(e.i64(0))
	e.MoveTo(done)
	e.Return(e.i64(1))
}

func (e *emitter) zero(pointer llvm.Value, size uint64) {
	e.Intrinsic("llvm.memset", []llvm.Type{pointer.Type(), e.scalarType(ir.I64)},
		pointer, e.constant(ir.I8, 0), e.i64(size), e.constant(ir.I1, 0))
}

// A round takes every work-item of a group from one barrier to the next.
//
// A work-item's state is 0 once it has ended, and otherwise its next region, with oddRound set in every other
// round. When all go to the same region, as they should, the code goes there itself. Otherwise it asks the host.
// A work-item that comes to a junction stays in its round.
type round struct {
	running llvm.Value // the state of the work-items that the current region is for
	// The bits that are set in any, and in all, of the states written in this region.
	anyBits, allBits variable
}

const oddRound = 1 << 15

func (e *emitter) runRegions() {
	if len(e.plan.Regions) == 1 {
		e.runRegion(0)
		return
	}
	state := func(bits uint64) llvm.Value { return e.constant(ir.I16, bits) }
	wanted, diverged := e.newVariable(state(0)), e.newVariable(e.constant(ir.I1, 0))
	e.round = round{state(0), e.newVariable(state(0)), e.newVariable(state(^uint64(0)))}
	choose, starts := e.newBlock(), []llvm.Block{e.newBlock()}
	e.runRegion(0)
	e.Jump(choose)
	for index := range e.plan.Regions[1:] {
		starts = append(starts, e.newBlock())
		e.MoveTo(starts[index+1])
		e.round.running = e.get(wanted)
		e.runRegion(index + 1)
		e.Jump(choose)
	}

	e.MoveTo(choose)
	next := e.get(e.round.anyBits)
	together := e.and(e.Compare(llvm.TestEQ, next, e.get(e.round.allBits)), e.Not(e.get(diverged)))
	next = e.either(together, func() []llvm.Value { return []llvm.Value{next} }, func() []llvm.Value {
		e.set(diverged, e.constant(ir.I1, 1))
		answer := e.callHost(site{kind: chooseRegion}, e.i64(0), e.Resize(e.get(wanted), e.scalarType(ir.I64)))
		return []llvm.Value{e.Resize(answer, e.scalarType(ir.I16))}
	})[0]
	e.set(wanted, next)
	e.set(e.round.anyBits, state(0))
	e.set(e.round.allBits, state(^uint64(0)))
	e.stopUnless(e.Binary(llvm.OpOr, e.mayContinue(), e.Compare(llvm.TestEQ, next, state(0))),
		site{kind: stopAtBarrier}, e.i64(0), func() llvm.Value { return e.i64(0) })
	e.Switch(e.Binary(llvm.OpAnd, next, state(oddRound-1)), starts)
	e.MoveTo(starts[0])
}

// runRegion emits the loop that runs a region for each vector of the group.
func (e *emitter) runRegion(index int) {
	layout := e.plan.Layout
	e.repeat(layout.Vectors(), func(vector llvm.Value) {
		e.vectorIndex = vector
		var mask llvm.Value
		for d, tiles := range layout.Tiles() {
			e.tileStart[d] = e.mul(e.Binary(llvm.OpURem, vector, e.i64(tiles)), e.i64(layout.Tile[d]))
			vector = e.Binary(llvm.OpUDiv, vector, e.i64(tiles))
			if layout.Local[d]%layout.Tile[d] != 0 {
				room := e.Resize(e.Binary(llvm.OpSub, e.i64(layout.Local[d]), e.tileStart[d]), e.scalarType(ir.I32))
				mask = e.and(mask, e.Compare(llvm.TestULT, e.constantVector(ir.I32, layout.LocalOffsets(d)), e.Splat(room, e.lanes)))
			}
		}
		after := e.newBlock()
		if index > 0 {
			var present llvm.Value
			if e.plan.Scattered {
				states := e.Load(e.vectorType(ir.I16), e.statePointer())
				mask = e.and(mask, e.Compare(llvm.TestEQ, states, e.Splat(e.round.running, e.lanes)))
				present = e.any(mask)
			} else {
				present = e.Compare(llvm.TestEQ, e.Load(e.scalarType(ir.I16), e.statePointer()), e.round.running)
			}
			run := e.newBlock()
			e.BranchLikely(present, run, after)
			e.MoveTo(run)
		}
		e.emitRegion(index, mask, after)
		e.MoveTo(after)
	})
}

// perVector returns the current vector's share of an array in the scratch memory.
func (e *emitter) perVector(start, stride uint64) llvm.Value {
	return e.advance(e.scratch, e.add(e.i64(start), e.mul(e.vectorIndex, e.i64(stride))))
}

func (e *emitter) statePointer() llvm.Value {
	return e.perVector(e.result.scratch.states, 2*e.result.statesPerVector())
}

func (c *code) statesPerVector() uint64 {
	if c.scattered {
		return uint64(c.layout.Lanes())
	}
	return 1
}

// suspend saves what the active lanes need in their next region, and their state.
func (e *emitter) suspend(v *ir.Value) {
	if len(e.plan.Regions) == 1 {
		return
	}
	state := e.constant(ir.I16, 0)
	if v.Int > 0 {
		parity := e.Binary(llvm.OpAnd, e.round.running, e.constant(ir.I16, oddRound))
		next := oddRound | v.Int
		if e.plan.Regions[v.Int].Junction {
			next = v.Int
		}
		state = e.Binary(llvm.OpXor, parity, e.constant(ir.I16, next))
	}
	e.set(e.round.anyBits, e.Binary(llvm.OpOr, e.get(e.round.anyBits), state))
	e.set(e.round.allBits, e.Binary(llvm.OpAnd, e.get(e.round.allBits), state))
	if e.plan.Scattered {
		state = e.Splat(state, e.lanes)
	}
	e.keep(e.statePointer(), state)

	for i, arg := range v.Args {
		param := e.plan.Regions[v.Int].Params[i]
		if arg.Op == ir.Argument && e.region.Params[arg.Int].Slot == param.Slot && e.shape(arg).Equal(param.Shape) {
			continue
		}
		value := e.as(arg, param.Shape)
		if arg.Type == ir.I1 {
			value = e.Cast(llvm.OpSExt, value, typeLike(value, e.scalarType(ir.I8)))
		}
		e.keep(e.slotPointer(param.Slot.Index), value)
	}
}

// keep stores a value for a later region, and spares the lanes that are on their way to another barrier.
func (e *emitter) keep(pointer, value llvm.Value) {
	if e.plan.Scattered && !e.mask.IsNil() {
		value = e.Select(e.mask, value, e.Load(value.Type(), pointer))
	}
	e.Store(pointer, value)
}

func (e *emitter) slotPointer(slot int) llvm.Value {
	return e.perVector(e.slots[slot], e.slotStrides[slot])
}

// resume loads an argument of the region.
func (e *emitter) resume(v *ir.Value) {
	stored := max(v.Type, ir.I8)
	value := e.Load(e.typeOf(stored, e.shape(v)), e.slotPointer(e.region.Params[v.Int].Slot.Index))
	if v.Type == ir.I1 {
		value = e.Compare(llvm.TestSLT, value, llvm.ConstZero(value.Type()))
	}
	e.define(v, value)
}
