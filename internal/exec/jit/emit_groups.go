package jit

import (
	"unsafe"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// runGroups emits the loop over the frame's groups, which must fill whole vectors.
func (e *emitter) runGroups() {
	first := e.frameWord(unsafe.Offsetof(frame{}.first), 0)
	end := e.frameWord(unsafe.Offsetof(frame{}.end), 0)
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
	e.ifElse(e.isFirstTurn(), e.clearLocalMemory, func() {})
	e.runRegions()

	// The coordinates count as the digits of a number do, which spares divisions.
	step := e.i64(e.plan.Layout.Groups)
	next := e.add(e.group, step)
	e.set(group, next)
	for d := range id {
		advanced := e.add(e.groupID[d], step)
		carry := e.Compare(llvm.TestEQ, advanced, e.frameWord(unsafe.Offsetof(frame{}.groups), d))
		e.set(id[d], e.Select(carry, e.i64(0), advanced))
		step = e.Resize(carry, e.scalarType(ir.I64))
	}
	e.Branch(e.Compare(llvm.TestULT, next, end), header, done)

	e.MoveTo(stopped)
	e.Return(e.i64(0))
	e.MoveTo(done)
	e.Return(e.i64(1))
}

func (e *emitter) clearLocalMemory() {
	for _, o := range e.plan.Regions[0].Func.Objects {
		if s := e.plan.storage[o]; s != nil && o.Space == ir.Local {
			e.zero(e.advance(e.scratch, e.i64(s.start)), s.size)
		}
	}
}

// runRegion emits the loop that runs a region for each vector of the group.
func (e *emitter) runRegion(index int) {
	e.repeat(e.plan.Layout.Vectors(), func(vector llvm.Value) {
		mask := e.startVector(vector)
		after := e.newBlock()
		e.resumable(index, after, func() {
			if index > 0 {
				mask = e.skipUnlessDue(mask, after)
			}
			e.emitRegion(index, mask, after)
		})
		e.MoveTo(after)
	})
}

// startVector makes a vector of the group the current one. It returns the mask of the lanes that have work-items.
func (e *emitter) startVector(vector llvm.Value) (mask llvm.Value) {
	layout := e.plan.Layout
	e.vectorIndex = vector
	for d, tiles := range layout.Tiles() {
		e.tileStart[d] = e.mul(e.Binary(llvm.OpURem, vector, e.i64(tiles)), e.i64(layout.Tile[d]))
		vector = e.Binary(llvm.OpUDiv, vector, e.i64(tiles))
		if layout.Local[d]%layout.Tile[d] != 0 {
			room := e.Resize(e.sub(e.i64(layout.Local[d]), e.tileStart[d]), e.scalarType(ir.I32))
			inside := e.Compare(llvm.TestULT, e.constantVector(ir.I32, layout.LocalOffsets(d)), e.Splat(room, e.lanes))
			mask = e.and(mask, inside)
		}
	}
	return mask
}

// ofCurrentVector returns the pointer to the current vector's element of an array.
func (e *emitter) ofCurrentVector(array perVector) llvm.Value {
	return e.advance(e.scratch, e.add(e.i64(array.start), e.mul(e.vectorIndex, e.i64(array.stride))))
}

// gridValue returns the base of an id, or another fact about the grid, in one dimension.
func (e *emitter) gridValue(op ir.Op, d int) llvm.Value {
	switch op {
	case ir.GlobalID:
		group := e.mul(e.groupID[d], e.i64(e.plan.Layout.Local[d]))
		return e.add(e.add(e.gridValue(ir.GlobalOffset, d), group), e.tileStart[d])
	case ir.LocalID:
		return e.tileStart[d]
	case ir.GroupID:
		return e.groupID[d]
	case ir.GlobalSize:
		return e.frameWord(unsafe.Offsetof(frame{}.global), d)
	case ir.GlobalOffset:
		return e.frameWord(unsafe.Offsetof(frame{}.offset), d)
	}
	// This is WorkDim, as prepare has replaced LocalSize by constants.
	return e.Resize(e.frameWord(unsafe.Offsetof(frame{}.dimensions), 0), e.scalarType(ir.I32))
}
