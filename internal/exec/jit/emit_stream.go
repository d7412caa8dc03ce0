package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// maxTiles bounds the streams of a kernel, as their code is long.
const maxTiles = 4

// A tile is a stream at its place. Its cells are words, or elements if those are larger.
type tile struct {
	*stream
	*access
	cell ir.Type
	// position is where in the rows the next round's elements start. At 0 the tile is empty.
	position variable
	// These point into the scratch memory: to a vector for each column of cells, to the offset of each row in the
	// buffer, and for each row to a word with a bit for each element that is written.
	columns, offsets, written llvm.Value
}

// newTile returns nil unless the access should go through one.
func (e *emitter) newTile(a *access) *tile {
	storesRows := e.nativeMasks || e.target.Has("avx2") && a.size() >= wordSize
	if !a.small || e.lanes < rowSize/wordSize || e.tileCount == maxTiles || a.writes() && !storesRows {
		return nil
	}
	s := findStream(e.region.Func, e.region.CFG, a.run)
	if s == nil {
		return nil
	}
	reserve := func(perLane int) llvm.Value {
		return e.entry.Index(e.scalarType(ir.I8), e.scratch, e.i64(e.result.scratch.reserve(uint64(perLane*e.lanes))))
	}
	t := &tile{
		stream: s, access: a, cell: ir.IntType(8 * uint(max(a.size(), wordSize))),
		position: variable{e.entry.Alloca(e.scalarType(ir.I32), 1), e.scalarType(ir.I32)},
		columns:  reserve(rowSize), offsets: reserve(wordSize), written: reserve(wordSize),
	}
	e.entry.Store(t.position.pointer, e.i32(0))
	e.tiles, e.tileCount = append(e.tiles, t), e.tileCount+1
	return t
}

// closeTiles empties the tiles of the loops from which the vector comes to a block.
func (e *emitter) closeTiles(b *ir.Block) {
	leadsHere := func(from *ir.Block) bool {
		step := e.region.Step(from)
		return slices.Contains(step.Next, b) || step.Guarded && step.Waiting[0] == b
	}
	for _, t := range e.tiles {
		if e.region.CFG.Contains(t.loop, b) || !slices.ContainsFunc(t.loop.Blocks, leadsHere) {
			continue
		}
		if t.writes() {
			e.unless(e.isEmpty(t), func() { e.moveRows(t) })
		}
		e.set(t.position, e.i32(0))
	}
}

func (e *emitter) isEmpty(t *tile) llvm.Value {
	return e.Compare(llvm.TestEQ, e.get(t.position), e.i32(0))
}

// stepOn moves a tile's position on by a round.
func (e *emitter) stepOn(t *tile) {
	next := e.add(e.get(t.position), e.i32(t.step))
	e.set(t.position, e.Select(e.Compare(llvm.TestULE, next, e.i32(rowSize-t.span)), next, e.i32(0)))
}

// isAlone tests that none of a stream's other buffers overlaps its own.
func (e *emitter) isAlone(t *tile) (alone llvm.Value) {
	before := func(x, y *ir.Value) llvm.Value {
		return e.Compare(llvm.TestULE, e.advance(e.placeOf(x).start, e.objectSize(x)), e.placeOf(y).start)
	}
	for _, other := range t.others {
		alone = e.and(alone, e.Binary(llvm.OpOr, before(t.object(), other), before(other, t.object())))
	}
	return alone
}

// startRows notes where the rows start in this round, and returns that.
func (e *emitter) startRows(t *tile) llvm.Value {
	offsets := e.add(e.shortOffsets(t.place, t.offset()), e.Splat(e.i32(t.first), e.lanes))
	offsets = e.Select(e.orAll(e.mask), offsets, llvm.ConstZero(offsets.Type()))
	e.Store(t.offsets, offsets)
	return offsets
}

// locate returns the column with a member's elements, and where they start in the rows.
func (e *emitter) locate(t *tile, member int) (column, position llvm.Value) {
	position = e.add(e.get(t.position), e.i32(t.distances[member]-t.first))
	cellStart := e.Binary(llvm.OpAnd, position, e.i32(-int64(t.cell.Size())))
	return e.advance(t.columns, e.mul(cellStart, e.i32(int64(e.lanes)))), position
}

// readStream gathers where a row would stick out of the buffer.
func (e *emitter) readStream(t *tile) []llvm.Value {
	only := func(truth llvm.Value) []llvm.Value { return []llvm.Value{truth} }
	filled := e.either(e.Not(e.isEmpty(t)), func() []llvm.Value { return only(e.constant(ir.I1, 1)) }, func() []llvm.Value {
		limit := e.Intrinsic("llvm.usub.sat", []llvm.Type{e.scalarType(ir.I64)}, e.objectSize(t.object()), e.i64(rowSize-1))
		inside := e.Compare(llvm.TestULT, e.startRows(t), e.Splat(e.Resize(limit, e.scalarType(ir.I32)), e.lanes))
		possible := e.and(e.all(inside), e.isAlone(t))
		e.unless(e.Not(possible), func() { e.moveRows(t) })
		return only(possible)
	})[0]
	return e.either(filled, func() (results []llvm.Value) {
		for member := range t.members {
			column, position := e.locate(t, member)
			elements := e.fromCells(t.access, e.Load(e.vectorType(t.cell), column), e.Splat(position, e.lanes))
			results = append(results, e.zeroUnless(t.condition(), elements))
		}
		e.stepOn(t)
		return results
	}, func() []llvm.Value { return e.accessScattered(t.access, true) })
}

func (e *emitter) writeStream(t *tile) []llvm.Value {
	return e.either(e.isAlone(t), func() []llvm.Value {
		words := e.vectorType(ir.I32)
		e.unless(e.Not(e.isEmpty(t)), func() {
			e.startRows(t)
			e.Store(t.written, llvm.ConstZero(words))
		})
		added := e.i32(0)
		for member, elements := range e.allWritten(t.access) {
			column, position := e.locate(t, member)
			if t.size() < wordSize {
				shift := e.Splat(e.mul(e.Binary(llvm.OpAnd, position, e.i32(wordSize-1)), e.i32(8)), e.lanes)
				replaced := e.Binary(llvm.OpShl, e.constantLike(shift, ir.I32, 1<<(8*t.size())-1), shift)
				elements = e.Binary(llvm.OpOr, e.and(e.Load(words, column), e.Not(replaced)), e.Binary(llvm.OpShl, e.Resize(elements, words), shift))
			}
			e.Store(column, elements)
			added = e.Binary(llvm.OpOr, added, e.Binary(llvm.OpShl, e.i32(1), e.Binary(llvm.OpUDiv, position, e.i32(t.size()))))
		}
		written := e.Load(words, t.written)
		e.Store(t.written, e.Select(e.orAll(e.enabled(t.condition())), e.Binary(llvm.OpOr, written, e.Splat(added, e.lanes)), written))
		e.stepOn(t)
		e.unless(e.Not(e.isEmpty(t)), func() { e.moveRows(t) })
		return nil
	}, func() []llvm.Value { return e.accessScattered(t.access, true) })
}
