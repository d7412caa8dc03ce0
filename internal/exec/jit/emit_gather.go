package jit

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// maxSmall is the size of the largest object whose offsets, and those just outside it, fit in 31 bits.
const maxSmall = 1<<31 - 1<<20

// HasSmallBuffers reports whether no buffer of a launch needs offsets of more than 32 bits.
func HasSmallBuffers(f *ir.Function, launch *engine.Launch) bool {
	for i, o := range f.Objects {
		if o.IsBuffer() && launch.Objects[i].Fields[ir.FieldSize] > maxSmall {
			return false
		}
	}
	return true
}

// shortOffsets returns how far each lane's element is from the start of a small place, in 32 bits.
func (e *emitter) shortOffsets(p place, offset *ir.Value) llvm.Value {
	bytes := e.narrowVector(offset, 0)
	bytes = e.mul(bytes, e.constantLike(bytes, ir.I32, uint64(p.scale)))
	return e.add(bytes, e.constantVector(ir.I32, p.lanes))
}

// narrowVector returns the low 32 bits of v. Left to LLVM, that often ends as work on 64 bits.
func (e *emitter) narrowVector(v *ir.Value, depth int) llvm.Value {
	const maxDepth = 4
	switch {
	case v.Op == ir.SExt && v.Args[0].Type == ir.I32:
		return e.vector(v.Args[0])
	case (v.Op == ir.Add || v.Op == ir.Sub || v.Op == ir.Mul) && e.shape(v).Kind != simd.Affine && depth < maxDepth:
		return e.Binary(instructions[v.Op], e.narrowVector(v.Args[0], depth+1), e.narrowVector(v.Args[1], depth+1))
	}
	return e.Resize(e.vector(v), e.vectorType(ir.I32))
}

// lanePointers returns each lane's pointer to an offset. It keeps an index of 32 bits visible,
// with which a gather takes half the instructions.
func (e *emitter) lanePointers(p place, offset *ir.Value) llvm.Value {
	start, index, unit := p.start, offset, uint64(1)
	for index.Op == ir.Add && start.Type().Lanes() == 0 {
		i := slices.IndexFunc(index.Args, func(arg *ir.Value) bool { return e.shape(arg).Uniform() })
		if i < 0 {
			break
		}
		start, index = e.advance(start, e.base(index.Args[i])), index.Args[1-i]
	}
	if index.Op == ir.Mul && index.Args[1].Op == ir.Const && index.Args[1].Int < 1<<20 {
		index, unit = index.Args[0], index.Args[1].Int
	}
	if index.Op == ir.SExt && index.Args[0].Type == ir.I32 {
		index = index.Args[0]
	}
	if scaledFreely := index.Type == ir.I32 && 8%max(unit, 1) == 0; p.own || p.small && !scaledFreely {
		return e.advance(p.start, e.shortOffsets(p, offset))
	}
	return e.Index(e.scalarType(ir.I8).Array(unit), start, e.vector(index))
}

// longRun is the number of members from which the size of a run's code is felt.
const longRun = 4

// accessScattered lets each lane use its own pointer. Where that is rare, short code beats fast code.
func (e *emitter) accessScattered(a *access, rare bool) (results []llvm.Value) {
	pointers, mask := e.lanePointers(a.place, a.offset()), e.enabled(a.condition())
	// No processor scatters small elements, so LLVM would spell out every lane.
	if spelled, long := a.writes() && a.size() < wordSize, len(a.members) >= longRun; rare && (spelled || long) || spelled && long {
		return e.accessInTurn(a, pointers, mask)
	}
	member := func(i int) llvm.Value { return e.advance(pointers, e.i64(uint64(a.distances[i]*a.scale))) }
	if a.writes() {
		e.scatter(e.allWritten(a), member, mask)
		return nil
	}
	for i := range a.members {
		results = append(results, e.gatherElements(a, i, member(i), mask))
	}
	return results
}

// accessInTurn is a loop over the lanes, each of which moves its elements to or from the stack.
func (e *emitter) accessInTurn(a *access, pointers, mask llvm.Value) (results []llvm.Value) {
	t, each := a.element.Vector(e.lanes), e.spill(pointers)
	stacked := slices.Repeat([]llvm.Value{llvm.ConstZero(t)}, len(a.members))
	if a.writes() {
		stacked = e.allWritten(a)
	}
	for i, values := range stacked {
		stacked[i] = e.spill(values)
	}
	bits := e.packed(mask)
	bits = e.LoadVolatile(bits.Type(), e.spill(bits)) // or LLVM would unroll the loop over a constant mask
	e.forEachLane(e.Cast(llvm.OpBitCast, bits, e.vectorType(ir.I1)), func(lane llvm.Value) {
		start := e.Load(e.context.Pointer(), e.Index(e.context.Pointer(), each, lane))
		for i, distance := range a.distances {
			from, to := e.advance(start, e.i64(uint64(distance*a.scale))), e.Index(a.element, stacked[i], lane)
			if a.writes() {
				from, to = to, from
			}
			e.Store(to, e.Load(a.element, from))
		}
	})
	if !a.writes() {
		for _, values := range stacked {
			results = append(results, e.Load(t, values))
		}
	}
	return results
}

func (e *emitter) gather(element llvm.Type, pointers, mask llvm.Value) llvm.Value {
	t := element.Vector(e.lanes)
	return e.Intrinsic("llvm.masked.gather", []llvm.Type{t, pointers.Type()},
		pointers, e.constant(ir.I32, 1), e.orAll(mask), llvm.ConstZero(t))
}

// scatter writes each member's values. If the processor cannot scatter, idle lanes write to the stack:
// LLVM would branch for each lane, and those branches are hard to predict where data decides the mask.
func (e *emitter) scatter(members []llvm.Value, pointers func(member int) llvm.Value, mask llvm.Value) {
	write := func(values, pointers, mask llvm.Value) {
		e.Intrinsic("llvm.masked.scatter", []llvm.Type{values.Type(), pointers.Type()}, values, pointers, e.constant(ir.I32, 1), e.orAll(mask))
	}
	if mask.IsNil() || e.target.Has("avx512f") {
		for i, values := range members {
			write(values, pointers(i), mask)
		}
		return
	}
	if e.sink.IsNil() {
		e.sink = e.entry.Alloca(e.scalarType(ir.I64), 8)
	}
	e.either(e.any(mask), func() []llvm.Value {
		for i, values := range members {
			write(values, e.Select(mask, pointers(i), e.Splat(e.sink, e.lanes)), llvm.Value{})
		}
		return nil
	}, func() []llvm.Value { return nil })
}

// wordSize is the least that processors gather.
const wordSize = 4

// gatherElements takes a small element from the word around it, which lies in the same page.
func (e *emitter) gatherElements(a *access, member int, pointers, mask llvm.Value) llvm.Value {
	word, result := e.scalarType(ir.I32), a.element.Vector(e.lanes)
	switch {
	case a.size() >= wordSize:
		return e.gather(a.element, pointers, mask)
	case a.own:
		return e.Resize(e.gather(word, pointers, mask), result)
	}
	words, addresses := e.wordsAround(a, member, pointers)
	skew := e.Binary(llvm.OpAnd, addresses, e.constantLike(addresses, ir.I32, wordSize-1))
	var whole llvm.Value
	if a.size() > 1 {
		whole = e.Not(e.any(e.and(mask, e.Compare(llvm.TestUGT, skew, e.constantLike(skew, ir.I32, uint64(wordSize-a.size()))))))
	}
	return e.either(whole, func() []llvm.Value {
		return []llvm.Value{e.fromCells(a, e.gather(word, words, mask), addresses)}
	}, func() []llvm.Value {
		results := e.spill(llvm.ConstZero(result))
		each := e.spill(pointers)
		e.forEachLane(mask, func(lane llvm.Value) {
			e.Store(e.Index(a.element, results, lane), e.Load(a.element, e.Load(e.context.Pointer(), e.Index(e.context.Pointer(), each, lane))))
		})
		return []llvm.Value{e.Load(result, results)}
	})[0]
}

// wordsAround returns the pointers to the aligned words in which a member's elements start, and numbers
// of 32 bits that end in the same two bits as the elements' addresses.
func (e *emitter) wordsAround(a *access, member int, pointers llvm.Value) (words, addresses llvm.Value) {
	lowBits := func(p llvm.Value) llvm.Value {
		return e.Resize(e.Cast(llvm.OpPtrToInt, p, typeLike(p, e.scalarType(ir.I64))), typeLike(p, e.scalarType(ir.I32)))
	}
	roundDown := func(p llvm.Value) llvm.Value {
		mask := e.constantLike(p, ir.I64, ^uint64(wordSize-1))
		return e.Intrinsic("llvm.ptrmask", []llvm.Type{p.Type(), mask.Type()}, p, mask)
	}
	if !a.small {
		return roundDown(pointers), lowBits(pointers)
	}
	start := e.advance(a.start, e.i64(uint64(a.distances[member])))
	skew := e.Binary(llvm.OpAnd, lowBits(start), e.constant(ir.I32, wordSize-1))
	addresses = e.add(e.shortOffsets(a.place, a.offset()), e.Splat(skew, e.lanes))
	index := e.Binary(llvm.OpAShr, addresses, e.constantLike(addresses, ir.I32, 2))
	return e.Index(e.scalarType(ir.I32), roundDown(start), index), addresses
}

// fromCells takes elements out of the aligned words around their addresses, unless they fill those.
func (e *emitter) fromCells(a *access, words, addresses llvm.Value) llvm.Value {
	if a.size() >= wordSize {
		return e.Cast(llvm.OpBitCast, words, a.element.Vector(e.lanes))
	}
	skew := e.Binary(llvm.OpAnd, addresses, e.constantLike(addresses, ir.I32, wordSize-1))
	return e.Resize(e.Binary(llvm.OpLShr, words, e.mul(skew, e.constantLike(skew, ir.I32, 8))), a.element.Vector(e.lanes))
}
