package jit

import (
	"slices"

	"clinic/internal/ir"
	"clinic/internal/llvm"
)

// lanePointers returns each lane's pointer to an offset. It keeps an index of 32 bits visible,
// with which a gather takes half the instructions.
func (e *emitter) lanePointers(p place, offset *ir.Value) llvm.Value {
	start := p.start
	if p.own {
		// The runner's objects are far smaller than 2 GiB, so the offset of an enabled lane fits.
		bytes := e.Resize(e.vector(offset), e.vectorType(ir.I32))
		bytes = e.mul(bytes, e.constantLike(bytes, ir.I32, uint64(p.scale)))
		return e.advance(start, e.add(bytes, e.constantVector(ir.I32, p.lanes)))
	}
	for offset.Op == ir.Add && start.Type().Lanes() == 0 {
		i := slices.IndexFunc(offset.Args, func(arg *ir.Value) bool { return e.shape(arg).Uniform() })
		if i < 0 {
			break
		}
		start, offset = e.advance(start, e.base(offset.Args[i])), offset.Args[1-i]
	}
	unit := uint64(1)
	if offset.Op == ir.Mul && offset.Args[1].Op == ir.Const && offset.Args[1].Int < 1<<20 {
		offset, unit = offset.Args[0], offset.Args[1].Int
	}
	if offset.Op == ir.SExt && offset.Args[0].Type == ir.I32 {
		offset = offset.Args[0]
	}
	return e.Index(e.scalarType(ir.I8).Array(unit), start, e.vector(offset))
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
		for i, values := range e.allWritten(a) {
			e.Intrinsic("llvm.masked.scatter", []llvm.Type{values.Type(), pointers.Type()}, values, member(i), e.constant(ir.I32, 1), e.orAll(mask))
		}
		return nil
	}
	for i := range a.members {
		results = append(results, e.gatherElements(a, member(i), mask))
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

// wordSize is the least that processors gather.
const wordSize = 4

// gatherElements takes a small element from the word around it, which lies in the same page.
func (e *emitter) gatherElements(a *access, pointers, mask llvm.Value) llvm.Value {
	word, result := e.scalarType(ir.I32), a.element.Vector(e.lanes)
	switch {
	case a.size() >= wordSize:
		return e.gather(a.element, pointers, mask)
	case a.own:
		return e.Resize(e.gather(word, pointers, mask), result)
	}
	skew := e.Resize(e.Cast(llvm.OpPtrToInt, pointers, e.vectorType(ir.I64)), e.vectorType(ir.I32))
	skew = e.Binary(llvm.OpAnd, skew, e.constantLike(skew, ir.I32, wordSize-1))
	var whole llvm.Value
	if a.size() > 1 {
		whole = e.Not(e.any(e.and(mask, e.Compare(llvm.TestUGT, skew, e.constantLike(skew, ir.I32, uint64(wordSize-a.size()))))))
	}
	return e.either(whole, func() []llvm.Value {
		aligned := e.Intrinsic("llvm.ptrmask", []llvm.Type{pointers.Type(), e.vectorType(ir.I64)}, pointers, e.constantLike(skew, ir.I64, ^uint64(wordSize-1)))
		bits := e.mul(skew, e.constantLike(skew, ir.I32, 8))
		return []llvm.Value{e.Resize(e.Binary(llvm.OpLShr, e.gather(word, aligned, mask), bits), result)}
	}, func() []llvm.Value {
		results := e.spill(llvm.ConstZero(result))
		each := e.spill(pointers)
		e.forEachLane(mask, func(lane llvm.Value) {
			e.Store(e.Index(a.element, results, lane), e.Load(a.element, e.Load(e.context.Pointer(), e.Index(e.context.Pointer(), each, lane))))
		})
		return []llvm.Value{e.Load(result, results)}
	})[0]
}
