package jit

import (
	"math/bits"
	"unsafe"

	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

const (
	// registerWords is the length of an AVX-512 register. One instruction picks each of its words from two others.
	registerWords = 16
	pairSize      = 2 * registerWords * wordSize
	// maxLookup is the most bytes among which picking beats a gather.
	maxLookup = 4 * pairSize
	// maxLookedUp bounds the bytes of all a kernel's lookups of words, which take longer to compile than gathers.
	maxLookedUp = 16 * maxLookup
)

// lookupSize returns how many bytes at the start of its object a read can reach, if it should pick from
// them in registers. Otherwise it returns 0.
func (e *emitter) lookupSize(a *access) uint64 {
	o, size := e.region.Func.StaticObject(a.object()), uint64(a.size())
	if !e.target.Has("avx512f") || e.lanes < registerWords || a.writes() || len(a.members) > 1 || o == nil || a.lanes != nil ||
		size > wordSize || size < wordSize && !e.nativeMasks || 1<<min(analysis.TrailingZeros(a.offset()), 2) < size {
		return 0
	}
	reach := min(analysis.UpperBound(a.offset()), maxLookup) + size
	if h := e.homes[o]; h != nil {
		reach = min(reach, h.size)
	} else if o.Size > 0 {
		reach = min(reach, o.Size)
	}
	if reach > maxLookup || size == wordSize && e.lookedUp >= maxLookedUp {
		return 0
	}
	return max(uint64(1)<<bits.Len64(reach-1), pairSize)
}

// lookUp reads an element from the first bytes of an object, which it loads whole.
func (e *emitter) lookUp(a *access, bytes uint64) llvm.Value {
	word, offsets := e.scalarType(ir.I32), e.narrowVector(a.offset(), 0)
	registers := e.loadTable(a, bytes)
	e.lookedUp += bytes
	var parts []llvm.Value
	for first := 0; first < e.lanes; first += registerWords {
		own := e.slice(offsets, first, registerWords)
		index := e.Binary(llvm.OpLShr, own, e.constantLike(own, ir.I32, 2))
		var pick func(registers []llvm.Value) llvm.Value
		pick = func(registers []llvm.Value) llvm.Value {
			half := len(registers) / 2
			if half == 1 {
				return e.Intrinsic("llvm.x86.avx512.vpermi2var.d.512", nil, registers[0], index, registers[1])
			}
			upper := e.Binary(llvm.OpAnd, index, e.constantLike(index, ir.I32, uint64(half*registerWords)))
			return e.Select(e.Compare(llvm.TestEQ, upper, llvm.ConstZero(word.Vector(registerWords))), pick(registers[:half]), pick(registers[half:]))
		}
		parts = append(parts, pick(registers))
	}
	return e.zeroUnless(a.condition(), e.fromCells(a, e.concatenate(parts), offsets))
}

// loadTable returns registers with the first bytes of an object, and with anything in place of those that it lacks.
func (e *emitter) loadTable(a *access, bytes uint64) (registers []llvm.Value) {
	length, size := registerWords*wordSize/int(a.size()), e.i64(e.region.Func.StaticObject(a.object()).Size)
	if e.region.Func.StaticObject(a.object()).Size == 0 {
		size = e.objectSize(a.object())
	}
	t, counter := a.element.Vector(length), ir.IntType(8*uint(max(a.size(), 2)))
	size = e.Intrinsic("llvm.umin", []llvm.Type{size.Type()}, size, e.i64(bytes))
	limit := e.Splat(e.Resize(size, e.scalarType(counter)), length)
	for at := uint64(0); at < bytes; at += registerWords * wordSize {
		start, ends := e.advance(a.start, e.i64(at)), make([]llvm.Value, length)
		for i := range ends {
			ends[i] = e.constant(counter, at+uint64(i+1)*uint64(a.size()))
		}
		var contents llvm.Value
		if a.margin {
			contents = e.Load(t, start)
		} else {
			contents = e.loadMasked(t, start, e.Compare(llvm.TestULE, llvm.ConstVector(ends), limit))
		}
		registers = append(registers, e.Cast(llvm.OpBitCast, contents, e.scalarType(ir.I32).Vector(registerWords)))
	}
	return registers
}

func (e *emitter) objectSize(object *ir.Value) llvm.Value {
	return e.bindingWord(object, unsafe.Offsetof(engine.Binding{}.Fields)+8*uintptr(ir.FieldSize), e.scalarType(ir.I64))
}

// zeroUnless gives a read's result in the lanes where its condition fails.
func (e *emitter) zeroUnless(condition *ir.Value, x llvm.Value) llvm.Value {
	if condition.IsConst(1) {
		return x
	}
	return e.Select(e.vector(condition), x, llvm.ConstZero(x.Type()))
}
