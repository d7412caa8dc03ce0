package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A stagingArea holds the elements of a streamed access on their way to or from the buffer.
//
// It is a matrix with a row of rowSize bytes for each lane, which mirrors that many consecutive bytes of the buffer.
// A row is divided into cells, which are words, or elements if those are larger. The matrix is stored by columns,
// so an iteration of the loop finds the elements of all lanes in one vector, where it would otherwise gather or
// scatter. Only every few iterations do the rows move, each with one load or store, and get transposed.
type stagingArea struct {
	*stream
	*locatedAccess
	cell ir.Type
	// position is the offset within the rows at which the next iteration's elements start.
	// It is 0 if the area is empty.
	position variable

	// columns points to a vector for each column of cells.
	columns llvm.Value
	// offsets points to a word for each row, which is the row's offset in the buffer.
	offsets llvm.Value
	// written points to a word for each row, with a bit for each element that the loop has written.
	written llvm.Value
}

// accessStreamed makes an access through a staging area.
func (e *emitter) accessStreamed(a *locatedAccess, m streamed) []llvm.Value {
	word := e.scalarType(ir.I32)
	s := &stagingArea{
		stream:        m.stream,
		locatedAccess: a,
		cell:          ir.IntType(8 * uint(max(a.size(), wordSize))),
		position:      variable{e.entry.Alloca(word, 1), word},
		columns:       e.advanceOnEntry(e.scratch, m.columnsAt),
		offsets:       e.advanceOnEntry(e.scratch, m.offsetsAt),
		written:       e.advanceOnEntry(e.scratch, m.writtenAt),
	}
	e.entry.Store(s.position.pointer, e.i32(0))
	e.stagingAreas = append(e.stagingAreas, s)
	if a.writes() {
		e.ifElse(e.overlapsNothing(s), func() { e.writeStaged(s) }, func() { e.accessAsFallback(a) })
		return nil
	}
	filled := e.eitherValue(e.Not(e.isEmpty(s)),
		func() llvm.Value { return e.constant(ir.I1, 1) },
		func() llvm.Value { return e.tryToFill(s) })
	return e.either(filled,
		func() []llvm.Value { return e.readStaged(s) },
		func() []llvm.Value { return e.accessAsFallback(a) })
}

// closeStreams empties the staging areas of the loops that the vector may have left to come to a block.
func (e *emitter) closeStreams(b *ir.Block) {
	leadsHere := func(from *ir.Block) bool {
		step := e.region.Step(from)
		return slices.Contains(step.Next, b) || step.Skippable && step.Waiting[0] == b
	}
	for _, s := range e.stagingAreas {
		if e.region.CFG.Contains(s.loop, b) || !slices.ContainsFunc(s.loop.Blocks, leadsHere) {
			continue
		}
		if s.writes() {
			e.unless(e.isEmpty(s), func() { e.transferRows(s) })
		}
		e.set(s.position, e.i32(0))
	}
}

func (e *emitter) isEmpty(s *stagingArea) llvm.Value {
	return e.Compare(llvm.TestEQ, e.get(s.position), e.i32(0))
}

// advancePosition moves on by one iteration, or back to 0 if that iteration's elements would not fit in the rows.
func (e *emitter) advancePosition(s *stagingArea) {
	next := e.add(e.get(s.position), e.i32(s.step))
	e.set(s.position, e.Select(e.Compare(llvm.TestULE, next, e.i32(rowSize-s.span)), next, e.i32(0)))
}

// overlapsNothing tests that none of the other buffers of a stream's loop overlaps the stream's own.
func (e *emitter) overlapsNothing(s *stagingArea) (test llvm.Value) {
	endsBefore := func(x, y *ir.Value) llvm.Value {
		return e.Compare(llvm.TestULE, e.advance(e.startOf(x), e.objectSize(x)), e.startOf(y))
	}
	for _, other := range s.others {
		test = e.and(test, e.or(endsBefore(s.object(), other), endsBefore(other, s.object())))
	}
	return test
}

// startRows lets each active lane's row start at the lane's elements for this iteration. It returns the offsets.
func (e *emitter) startRows(s *stagingArea) llvm.Value {
	offsets := e.add(e.shortOffsets(s.addressing, s.offset()), e.Splat(e.i32(s.first), e.lanes))
	offsets = e.Select(e.orAll(e.mask), offsets, llvm.ConstZero(offsets.Type()))
	e.Store(s.offsets, offsets)
	return offsets
}

// columnOf returns the pointer to the column that holds a member's elements, and their offset within the rows.
func (e *emitter) columnOf(s *stagingArea, member int) (column, position llvm.Value) {
	position = e.add(e.get(s.position), e.i32(s.distances[member]-s.first))
	cellStart := e.and(position, e.i32(-int64(s.cell.Size())))
	return e.advance(s.columns, e.mul(cellStart, e.i32(int64(e.lanes)))), position
}

// tryToFill loads the rows of a read, unless one would extend past the buffer or another buffer overlaps it.
// It returns whether it did.
func (e *emitter) tryToFill(s *stagingArea) llvm.Value {
	limit := e.subtractOrZero(e.objectSize(s.object()), e.i64(rowSize-1))
	inside := e.Compare(llvm.TestULT, e.startRows(s), e.Splat(e.Resize(limit, e.scalarType(ir.I32)), e.lanes))
	possible := e.and(e.all(inside), e.overlapsNothing(s))
	e.unless(e.Not(possible), func() { e.transferRows(s) })
	return possible
}

// readStaged takes one iteration's elements from a staging area that is filled.
func (e *emitter) readStaged(s *stagingArea) (results []llvm.Value) {
	for member := range s.members {
		column, position := e.columnOf(s, member)
		cells := e.Load(e.vectorType(s.cell), column)
		elements := e.extractElements(s.locatedAccess, cells, e.Splat(position, e.lanes))
		results = append(results, e.zeroUnless(s.condition(), elements))
	}
	e.advancePosition(s)
	return results
}

// writeStaged puts one iteration's elements in a staging area, and stores the rows if that fills them.
func (e *emitter) writeStaged(s *stagingArea) {
	words := e.vectorType(ir.I32)
	e.unless(e.Not(e.isEmpty(s)), func() {
		e.startRows(s)
		e.Store(s.written, llvm.ConstZero(words))
	})
	added := e.i32(0) // a bit for each element of a row that this iteration writes
	for member, elements := range e.writtenVectors(s.locatedAccess) {
		column, position := e.columnOf(s, member)
		if s.size() < wordSize { // the other bytes of the cells must stay
			shift := e.Splat(e.mul(e.placeInWord(position), e.i32(8)), e.lanes)
			replaced := e.Binary(llvm.OpShl, e.constantLike(shift, ir.I32, 1<<(8*s.size())-1), shift)
			kept := e.and(e.Load(words, column), e.Not(replaced))
			elements = e.or(kept, e.Binary(llvm.OpShl, e.Resize(elements, words), shift))
		}
		e.Store(column, elements)
		index := e.Binary(llvm.OpUDiv, position, e.i32(s.size()))
		added = e.or(added, e.Binary(llvm.OpShl, e.i32(1), index))
	}
	written := e.Load(words, s.written)
	writers := e.orAll(e.enabled(s.condition()))
	e.Store(s.written, e.Select(writers, e.or(written, e.Splat(added, e.lanes)), written))
	e.advancePosition(s)
	e.unless(e.Not(e.isEmpty(s)), func() { e.transferRows(s) })
}
