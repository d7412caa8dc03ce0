package jit

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// A countingBuilder writes a counting routine (see counting.go). The routine has the signature of a callee's function,
// and in outline it is
//
//	for each cell of the callee's counter
//		count in it the remaining lanes that it takes
//		return if no lane remains
//	call Go for the lanes that remain
type countingBuilder struct {
	builder
	code      *code
	arguments countedArguments

	// These are the routine's parameters, but for the mask of the lanes.
	callee, group, vector, scratch llvm.Value
	// remaining is the I64 mask of the lanes that no cell has taken.
	remaining variable
}

// emitCounting adds a counting routine to a module, and returns it.
func emitCounting(context llvm.Context, module llvm.Module, f features, c *code, counted countedArguments) llvm.Value {
	function := module.AddFunction("count", calleeSignature(context))
	params := function.Parameters()
	b := &countingBuilder{
		builder:   newBuilder(context, module, function, f, c.layout.Lanes()),
		code:      c,
		arguments: counted,
		callee:    params[0],
		group:     params[1],
		vector:    params[2],
		scratch:   params[4],
	}
	defer b.dispose()
	b.defineBody(func() {
		b.remaining = b.newVariable(params[3])
		b.visitCells()
		serve := b.Load(context.Pointer(), b.field(b.callee, unsafe.Offsetof(callee{}.serve)))
		b.Return(b.Call(calleeSignature(context), serve, b.callee, b.group, b.vector, b.get(b.remaining), b.scratch))
	})
	return function
}

func (b *countingBuilder) field(record llvm.Value, offset uintptr) llvm.Value {
	return b.advance(record, b.i64(uint64(offset)))
}

func (b *countingBuilder) word(record llvm.Value, offset uintptr) llvm.Value {
	return b.Load(b.scalarType(ir.I64), b.field(record, offset))
}

// when emits code that runs only if a condition holds.
func (b *countingBuilder) when(condition llvm.Value, body func()) {
	inside, after := b.newBlock(), b.newBlock()
	b.Branch(condition, inside, after)
	b.MoveTo(inside)
	body()
	b.Jump(after)
	b.MoveTo(after)
}

// visitCells emits the loop over the cells. The code after it runs if some lanes remain.
func (b *countingBuilder) visitCells() {
	counter := b.Load(b.context.Pointer(), b.field(b.callee, unsafe.Offsetof(callee{}.counter)))
	// A slice starts with the address of its elements, and their number follows.
	const slice = unsafe.Offsetof(engine.Counter{}.Cells)
	cells := b.Load(b.context.Pointer(), b.field(counter, slice))
	count := b.word(counter, slice+8)
	first := b.firstItem()
	index := b.newVariable(b.i64(0))

	header, body, done, after := b.newBlock(), b.newBlock(), b.newBlock(), b.newBlock()
	b.Jump(header)
	b.MoveTo(header)
	b.BranchLikely(b.Compare(llvm.TestULT, b.get(index), count), body, after)
	b.MoveTo(body)
	cell := b.advance(cells, b.mul(b.get(index), b.i64(uint64(unsafe.Sizeof(engine.Cell{})))))
	lanes := b.and(b.get(b.remaining), b.lanesOfClass(cell))
	b.when(b.Compare(llvm.TestNE, lanes, b.i64(0)), func() { b.count(cell, b.withoutEarlyLanes(cell, lanes, first)) })
	b.set(index, b.add(b.get(index), b.i64(1)))
	b.Branch(b.Compare(llvm.TestEQ, b.get(b.remaining), b.i64(0)), done, header)
	b.MoveTo(done)
	b.Return(b.i64(0))
	b.MoveTo(after)
}

// firstItem returns the engine.Item.Number of the first lane's work-item.
func (b *countingBuilder) firstItem() llvm.Value {
	var table []byte
	for _, local := range b.code.vectorItems {
		table = binary.LittleEndian.AppendUint64(table, local)
	}
	local := b.loadLane(b.scalarType(ir.I64), b.context.AddConstant(b.module, table, 8), b.vector)
	return b.add(b.mul(b.group, b.i64(engine.Volume(b.code.layout.Local))), local)
}

// load returns an argument as integers of its own size. It returns a scalar if the lanes share one value.
func (b *countingBuilder) load(a argument) llvm.Value {
	t := b.context.Int(uint(bits.Len64(a.mask)))
	if a.stride != 0 {
		t = t.Vector(b.lanes)
	}
	return b.Load(t, b.field(b.scratch, uintptr(a.start)))
}

// like converts a scalar to the type of x.
func (b *countingBuilder) like(x, scalar llvm.Value) llvm.Value {
	if isScalar(x) {
		return b.Resize(scalar, x.Type())
	}
	return b.Splat(b.Resize(scalar, x.Type().Part(0)), b.lanes)
}

// lanesWhere returns the I64 mask of the lanes in which a truth value holds. That may be a scalar.
func (b *countingBuilder) lanesWhere(truth llvm.Value) llvm.Value {
	if isScalar(truth) {
		return b.Select(truth, b.i64(math.MaxUint64), b.i64(0))
	}
	return b.maskBits(truth)
}

// lanesOfClass returns the I64 mask of the lanes that have a cell's class, and one of its offsets.
func (b *countingBuilder) lanesOfClass(cell llvm.Value) (lanes llvm.Value) {
	for i, a := range b.arguments.class {
		if a != (argument{}) {
			actual, wanted := b.load(a), b.word(cell, unsafe.Offsetof(engine.Cell{}.Class)+8*uintptr(i))
			lanes = b.and(lanes, b.lanesWhere(b.Compare(llvm.TestEQ, actual, b.like(actual, wanted))))
		}
	}
	if b.arguments.offset != (argument{}) {
		span := b.field(cell, unsafe.Offsetof(engine.Cell{}.Offsets))
		first := b.word(span, unsafe.Offsetof(engine.Span{}.First))
		last := b.word(span, unsafe.Offsetof(engine.Span{}.Last))
		offsets := b.load(b.arguments.offset)
		inSpan := b.Compare(llvm.TestULE, b.sub(offsets, b.like(offsets, first)), b.like(offsets, b.sub(last, first)))
		lanes = b.and(lanes, b.lanesWhere(inSpan))
	}
	return lanes
}

// withoutEarlyLanes removes from an I64 mask the work-items below a cell's From, given the first lane's work-item.
func (b *countingBuilder) withoutEarlyLanes(cell, lanes, first llvm.Value) llvm.Value {
	from := b.word(cell, unsafe.Offsetof(engine.Cell{}.From))
	kept := b.newVariable(lanes)
	b.when(b.Compare(llvm.TestULT, first, from), func() {
		steps := make(simd.Offsets, b.lanes)
		for lane, item := range b.code.laneItems {
			steps[lane] = int64(item.Number(engine.Volume(b.code.layout.Local)))
		}
		late := b.Compare(llvm.TestULE, b.Splat(b.sub(from, first), b.lanes), b.constantVector(ir.I64, steps))
		b.set(kept, b.and(lanes, b.maskBits(late)))
	})
	return b.get(kept)
}

// count does engine.Cell.Add for each lane of an I64 mask, which may be empty.
func (b *countingBuilder) count(cell, lanes llvm.Value) {
	i64 := []llvm.Type{b.scalarType(ir.I64)}
	b.set(b.remaining, b.Binary(llvm.OpXor, b.get(b.remaining), lanes))
	const count = unsafe.Offsetof(engine.Cell{}.Count)
	b.Store(b.field(cell, count), b.add(b.word(cell, count), b.Intrinsic("llvm.ctpop", i64, lanes)))
	if b.arguments.offset == (argument{}) {
		return
	}
	offsets := b.load(b.arguments.offset)
	if isScalar(offsets) {
		offsets = b.Splat(offsets, b.lanes)
	}
	extend := func(extreme uintptr, operation string) {
		before := b.Splat(b.word(cell, extreme), b.lanes)
		candidates := b.Select(b.unpacked(lanes, b.lanes), offsets, before)
		ofLanes := b.Intrinsic("llvm.vector.reduce."+operation, []llvm.Type{offsets.Type()}, candidates)
		b.Store(b.field(cell, extreme), b.Intrinsic("llvm."+operation, i64, ofLanes, b.word(cell, extreme)))
	}
	extend(unsafe.Offsetof(engine.Cell{}.Least), "smin")
	extend(unsafe.Offsetof(engine.Cell{}.Greatest), "smax")
}
