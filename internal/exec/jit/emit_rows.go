package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A movement is a way to move a tile's rows to or from their buffer. LLVM takes
// milliseconds over each, so the streams of a kernel share a routine for it.
type movement struct {
	cell ir.Type
	// stored is the type of a stored element, or Void for a load.
	stored ir.Type
}

// moveRows fills the tile of a read, and stores that of a write.
func (e *emitter) moveRows(t *tile) {
	m := movement{cell: t.cell}
	if t.writes() {
		m.stored = ir.IntType(8 * uint(t.size()))
	}
	if e.routines[m].IsNil() {
		e.routines[m] = e.emitRoutine(m)
	}
	e.CallFunction(e.routines[m], t.start, t.columns, t.offsets, t.written)
}

// A rowMover writes the routine of a movement. That takes a band of rows at a time:
// as many as a register has cells, or else as a row has.
type rowMover struct {
	*emitter
	movement
	rows, cells int
	// The parameters are a tile's. All but the buffer are advanced to the band's first lane.
	buffer, columns, offsets, written llvm.Value
}

func (e *emitter) emitRoutine(m movement) llvm.Value {
	pointer, size := e.context.Pointer(), int(m.cell.Size())
	r := rowMover{movement: m, rows: min(max(int(nativeLanes(e.target))*wordSize, rowSize)/size, e.lanes), cells: rowSize / size}
	r.emitter = &emitter{
		Builder: e.context.NewBuilder(e.module), entry: e.context.NewBuilder(e.module), context: e.context, target: e.target, lanes: e.lanes,
		function: e.context.AddRoutine(e.module, "move_rows", pointer, pointer, pointer, pointer),
	}
	defer r.Dispose()
	defer r.entry.Dispose()
	r.tune()
	first, body, params := r.newBlock(), r.newBlock(), r.function.Parameters()
	r.entry.MoveTo(first)
	r.MoveTo(body)
	r.repeat(uint64(e.lanes/r.rows), func(band llvm.Value) {
		lane, word := r.mul(band, r.i64(uint64(r.rows))), r.scalarType(ir.I32)
		r.buffer, r.columns = params[0], r.Index(r.scalarType(m.cell), params[1], lane)
		r.offsets, r.written = r.Index(word, params[2], lane), r.Index(word, params[3], lane)
		if m.stored == ir.Void {
			r.loadBand()
		} else {
			r.storeBand()
		}
	})
	r.Return(llvm.Value{})
	r.entry.Jump(body)
	return r.function
}

func (r *rowMover) column(index int) llvm.Value {
	return r.Index(r.scalarType(r.cell), r.columns, r.i64(uint64(index*r.lanes)))
}

func (r *rowMover) word(words llvm.Value, row int) llvm.Value {
	return r.Load(r.scalarType(ir.I32), r.advance(words, r.i64(uint64(row*wordSize))))
}

func (r *rowMover) row(index int) llvm.Value { return r.advance(r.buffer, r.word(r.offsets, index)) }

func (r *rowMover) loadBand() {
	var rows, registers []llvm.Value
	for row := range r.rows {
		rows = append(rows, r.Load(r.scalarType(r.cell).Vector(r.cells), r.row(row)))
	}
	for some := range slices.Chunk(rows, r.rows/r.cells) {
		registers = append(registers, r.concatenate(some))
	}
	for index, cells := range r.deinterleave(registers) {
		r.Store(r.column(index), cells)
	}
}

func (r *rowMover) storeBand() {
	var columns []llvm.Value
	for index := range r.cells {
		columns = append(columns, r.Load(r.scalarType(r.cell).Vector(r.rows), r.column(index)))
	}
	registers, length := r.interleave(columns), rowSize/int(r.stored.Size())
	for row := range r.rows {
		first := row * r.cells
		elements := r.slice(registers[first/r.rows], first%r.rows, r.cells)
		elements = r.Cast(llvm.OpBitCast, elements, r.scalarType(r.stored).Vector(length))
		r.storeMasked(r.row(row), elements, r.unpacked(r.word(r.written, row), length))
	}
}
