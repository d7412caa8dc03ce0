package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// A transfer is one way to move the rows of a staging area to or from their buffer. LLVM takes milliseconds to
// compile each, so it is a routine of its own, which all streams of a kernel share that have the same types.
type transfer struct {
	cell ir.Type
	// stored is the type of a stored element, or Void for a load.
	stored ir.Type
}

// transferRows loads the rows of a read, or stores those of a write.
func (e *emitter) transferRows(s *stagingArea) {
	t := transfer{cell: s.cell}
	if s.writes() {
		t.stored = ir.IntType(8 * uint(s.size()))
	}
	if e.routines[t].IsNil() {
		e.routines[t] = e.emitRoutine(t)
	}
	e.CallFunction(e.routines[t], s.start, s.columns, s.offsets, s.written)
}

// A transferBuilder writes the routine of a transfer. The routine transposes a band of rows at a time.
// A band has as many rows as a register has cells, but at least as many as a row has.
type transferBuilder struct {
	builder
	transfer
	rows  int // in a band
	cells int // in a row
	// These are the buffer's start and the three arrays of a stagingArea, advanced to the band's first row.
	buffer, columns, offsets, written llvm.Value
}

func (e *emitter) emitRoutine(t transfer) llvm.Value {
	pointer := e.context.Pointer()
	routine := e.context.AddRoutine(e.module, "move_rows", pointer, pointer, pointer, pointer)
	registerSize := int(e.features.nativeLanes()) * wordSize
	cellSize := int(t.cell.Size())
	b := transferBuilder{
		builder:  newBuilder(e.context, e.module, routine, e.features, e.lanes),
		transfer: t,
		rows:     min(max(registerSize, rowSize)/cellSize, e.lanes),
		cells:    rowSize / cellSize,
	}
	defer b.dispose()
	b.defineBody(func() {
		b.repeat(uint64(b.lanes/b.rows), b.transferBand)
		b.Return(llvm.Value{})
	})
	return routine
}

func (b *transferBuilder) transferBand(band llvm.Value) {
	params := b.function.Parameters()
	firstRow := b.mul(band, b.i64(uint64(b.rows)))
	b.buffer = params[0]
	b.columns = b.Index(b.scalarType(b.cell), params[1], firstRow)
	b.offsets = b.Index(b.scalarType(ir.I32), params[2], firstRow)
	b.written = b.Index(b.scalarType(ir.I32), params[3], firstRow)
	if b.stored == ir.Void {
		b.loadBand()
	} else {
		b.storeBand()
	}
}

// column returns the pointer to the band's part of a column.
func (b *transferBuilder) column(index int) llvm.Value {
	return b.Index(b.scalarType(b.cell), b.columns, b.i64(uint64(index*b.lanes)))
}

// word reads a row's element of the array offsets or written.
func (b *transferBuilder) word(array llvm.Value, row int) llvm.Value {
	return b.Load(b.scalarType(ir.I32), b.advance(array, b.i64(uint64(row*wordSize))))
}

// row returns the pointer to a row in the buffer.
func (b *transferBuilder) row(index int) llvm.Value {
	return b.advance(b.buffer, b.word(b.offsets, index))
}

func (b *transferBuilder) loadBand() {
	var rows, registers []llvm.Value
	for row := range b.rows {
		rows = append(rows, b.Load(b.scalarType(b.cell).Vector(b.cells), b.row(row)))
	}
	for some := range slices.Chunk(rows, b.rows/b.cells) {
		registers = append(registers, b.concatenate(some))
	}
	for index, cells := range b.deinterleave(registers) {
		b.Store(b.column(index), cells)
	}
}

func (b *transferBuilder) storeBand() {
	var columns []llvm.Value
	for index := range b.cells {
		columns = append(columns, b.Load(b.scalarType(b.cell).Vector(b.rows), b.column(index)))
	}
	registers := b.interleave(columns)
	length := rowSize / int(b.stored.Size())
	for row := range b.rows {
		first := row * b.cells
		cells := b.slice(registers[first/b.rows], first%b.rows, b.cells)
		elements := b.Cast(llvm.OpBitCast, cells, b.scalarType(b.stored).Vector(length))
		b.storeMasked(b.row(row), elements, b.unpacked(b.word(b.written, row), length))
	}
}
