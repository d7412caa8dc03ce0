package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// lookUp makes a read by the method inRegisters: it loads the first bytes of the object,
// and picks each lane's element from them.
func (e *emitter) lookUp(a *locatedAccess, bytes uint64) llvm.Value {
	offsets := e.narrowVector(a.offset(), 0)
	registers := e.loadTable(a, bytes)
	var words []llvm.Value
	for first := 0; first < e.lanes; first += registerWords {
		part := e.slice(offsets, first, registerWords)
		indices := e.Binary(llvm.OpLShr, part, e.constantLike(part, ir.I32, 2))
		words = append(words, e.pickWords(registers, indices))
	}
	return e.zeroUnless(a.condition(), e.extractElements(a, e.concatenate(words), offsets))
}

// pickWords returns a register with the words at some indices in a table of 2, 4 or 8 registers. One instruction picks
// from two registers by the low bits of the indices. Each higher bit selects between two halves of the table.
func (e *emitter) pickWords(table []llvm.Value, indices llvm.Value) llvm.Value {
	half := len(table) / 2
	if half == 1 {
		return e.Intrinsic("llvm.x86.avx512.vpermi2var.d.512", nil, table[0], indices, table[1])
	}
	bit := e.and(indices, e.constantLike(indices, ir.I32, uint64(half*registerWords)))
	inLowerHalf := e.Compare(llvm.TestEQ, bit, llvm.ConstZero(bit.Type()))
	return e.Select(inLowerHalf, e.pickWords(table[:half], indices), e.pickWords(table[half:], indices))
}

// loadTable returns registers with the first bytes of an object.
// If the object is shorter, the rest of the registers holds anything.
func (e *emitter) loadTable(a *locatedAccess, bytes uint64) (registers []llvm.Value) {
	const registerSize = registerWords * wordSize
	staticSize := e.region.Func.StaticObject(a.object()).Size
	size := e.i64(staticSize)
	if staticSize == 0 {
		size = e.objectSize(a.object())
	}
	size = e.Intrinsic("llvm.umin", []llvm.Type{size.Type()}, size, e.i64(bytes))

	length := registerSize / int(a.size())
	t := a.element.Vector(length)
	offsetType := ir.IntType(8 * uint(max(a.size(), 2))) // like the elements, but wide enough for maxLookup
	limit := e.Splat(e.Resize(size, e.scalarType(offsetType)), length)
	for at := uint64(0); at < bytes; at += registerSize {
		start := e.advance(a.start, e.i64(at))
		var contents llvm.Value
		if a.padded {
			contents = e.Load(t, start)
		} else { // load only the elements that end inside the object
			ends := make([]llvm.Value, length)
			for i := range ends {
				ends[i] = e.constant(offsetType, at+uint64(i+1)*uint64(a.size()))
			}
			contents = e.loadMasked(t, start, e.Compare(llvm.TestULE, llvm.ConstVector(ends), limit))
		}
		registers = append(registers, e.Cast(llvm.OpBitCast, contents, e.scalarType(ir.I32).Vector(registerWords)))
	}
	return registers
}
