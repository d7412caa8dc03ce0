package jit

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/exec/jit/simd"
)

// wordSize is the size of the smallest elements that processors gather and scatter.
const wordSize = 4

// accessScattered makes an access with a pointer for each lane.
func (e *emitter) accessScattered(a *locatedAccess) []llvm.Value {
	if a.members[0].Int&ir.Seldom != 0 {
		return e.gatherOrScatterIfAny(a)
	}
	if a.writesSmallElements() && len(a.members) >= longRun {
		return e.accessInLoop(a)
	}
	return e.gatherOrScatter(a)
}

// accessAsFallback is accessScattered for the rare path of another method, where short code is better than fast code.
func (e *emitter) accessAsFallback(a *locatedAccess) []llvm.Value {
	if a.writesSmallElements() || len(a.members) >= longRun {
		return e.accessInLoop(a)
	}
	if a.condition().IsConst(1) {
		return e.gatherOrScatter(a)
	}
	return e.gatherOrScatterIfAny(a) // this path is also taken if the condition fails in all lanes
}

// gatherOrScatterIfAny skips an access that no lane makes. A gather or a scatter takes its time even so.
func (e *emitter) gatherOrScatterIfAny(a *locatedAccess) []llvm.Value {
	mask := e.enabled(a.condition())
	if mask.IsNil() {
		return e.gatherOrScatter(a)
	}
	var nothing []llvm.Value
	if !a.writes() {
		nothing = slices.Repeat([]llvm.Value{llvm.ConstZero(a.element.Vector(e.lanes))}, len(a.members))
	}
	skip := func() []llvm.Value { return nothing }
	return e.either(e.Not(e.any(mask)), skip, func() []llvm.Value { return e.gatherOrScatter(a) })
}

// writesSmallElements reports whether LLVM would make a scatter into a store for each lane, which is long code.
func (a *access) writesSmallElements() bool { return a.writes() && a.size() < wordSize }

func (e *emitter) gatherOrScatter(a *locatedAccess) (results []llvm.Value) {
	pointers := e.lanePointers(a.location(), a.offset())
	mask := e.enabled(a.condition())
	if a.writes() {
		e.scatterMembers(a, pointers, mask)
		return nil
	}
	for member := range a.members {
		results = append(results, e.gatherMember(a, member, e.memberPointer(a, pointers, member), mask))
	}
	return results
}

// lanePointers returns each lane's pointer to an offset in an object. Where the offset comes from an index of
// 32 bits, it lets LLVM see that, as a gather then takes half the instructions.
func (e *emitter) lanePointers(l location, offset *ir.Value) llvm.Value {
	// Take the offset apart, into uniform terms + index × unit. The uniform terms go into the start.
	start := l.start
	index := offset
	for index.Op == ir.Add && isScalar(start) {
		i := slices.IndexFunc(index.Args, func(arg *ir.Value) bool { return e.shape(arg).Uniform() })
		if i < 0 {
			break
		}
		start = e.advance(start, e.base(index.Args[i]))
		index = index.Args[1-i]
	}
	unit := uint64(1)
	if index.Op == ir.Mul && index.Args[1].Op == ir.Const && index.Args[1].Int < 1<<20 {
		unit = index.Args[1].Int
		index = index.Args[0]
	}
	if index.Op == ir.SExt && index.Args[0].Type == ir.I32 {
		index = index.Args[0]
	}
	// A gather instruction multiplies its indices by 1, 2, 4 or 8 at no cost.
	scaledFreely := index.Type == ir.I32 && 8%max(unit, 1) == 0
	if l.owned || l.small && !scaledFreely {
		return e.advance(l.start, e.shortOffsets(l.addressing, offset))
	}
	return e.Index(e.scalarType(ir.I8).Array(unit), start, e.vector(index))
}

// shortOffsets returns how far each lane's element is from the start of a small object, in 32 bits.
func (e *emitter) shortOffsets(a addressing, offset *ir.Value) llvm.Value {
	bytes := e.narrowVector(offset, 0)
	bytes = e.mul(bytes, e.constantLike(bytes, ir.I32, uint64(a.scale)))
	return e.add(bytes, e.constantVector(ir.I32, a.laneOffsets))
}

// narrowVector returns the low 32 bits of v. It repeats the last few operations in 32 bits, as LLVM would often
// do them in 64 bits and truncate the result.
func (e *emitter) narrowVector(v *ir.Value, depth int) llvm.Value {
	const maxDepth = 4
	narrows := v.Op == ir.Add || v.Op == ir.Sub || v.Op == ir.Mul
	switch {
	case v.Op == ir.SExt && v.Args[0].Type == ir.I32:
		return e.vector(v.Args[0])
	case narrows && e.shape(v).Kind != simd.Affine && depth < maxDepth:
		return e.Binary(instructions[v.Op], e.narrowVector(v.Args[0], depth+1), e.narrowVector(v.Args[1], depth+1))
	}
	return e.Resize(e.vector(v), e.vectorType(ir.I32))
}

// accessInLoop emits a loop over the lanes, each of which moves its elements to or from vectors on the stack.
func (e *emitter) accessInLoop(a *locatedAccess) (results []llvm.Value) {
	pointers := e.lanePointers(a.location(), a.offset())
	mask := e.enabled(a.condition())
	spilledPointers := e.spill(pointers)
	t := a.element.Vector(e.lanes)
	vectors := slices.Repeat([]llvm.Value{llvm.ConstZero(t)}, len(a.members))
	if a.writes() {
		vectors = e.writtenVectors(a)
	}
	var spilled []llvm.Value
	for _, vector := range vectors {
		spilled = append(spilled, e.spill(vector))
	}
	// The volatile load hides a constant mask from LLVM, which would unroll the loop.
	bits := e.packed(mask)
	bits = e.LoadVolatile(bits.Type(), e.spill(bits))
	e.forEachLane(e.Cast(llvm.OpBitCast, bits, e.vectorType(ir.I1)), func(lane llvm.Value) {
		first := e.loadLane(e.context.Pointer(), spilledPointers, lane)
		for member := range a.members {
			from, to := e.memberPointer(a, first, member), e.Index(a.element, spilled[member], lane)
			if a.writes() {
				from, to = to, from
			}
			e.Store(to, e.Load(a.element, from))
		}
	})
	if !a.writes() {
		for _, pointer := range spilled {
			results = append(results, e.Load(t, pointer))
		}
	}
	return results
}

// scatterMembers writes each member, given the pointers for the first.
//
// If the processor has no scatter, LLVM stores lane by lane, with a branch for each lane of a mask. Such branches
// are hard to predict where data decides the mask. So all lanes write then, the inactive ones to a place on the stack.
func (e *emitter) scatterMembers(a *locatedAccess, pointers, mask llvm.Value) {
	vectors := e.writtenVectors(a)
	if mask.IsNil() || e.features.avx512 {
		for member, values := range vectors {
			e.scatter(values, e.memberPointer(a, pointers, member), mask)
		}
		return
	}
	if e.discarded.IsNil() {
		e.discarded = e.entry.Alloca(e.scalarType(ir.I64), 8)
	}
	e.ifElse(e.any(mask), func() {
		for member, values := range vectors {
			redirected := e.Select(mask, e.memberPointer(a, pointers, member), e.Splat(e.discarded, e.lanes))
			e.scatter(values, redirected, llvm.Value{})
		}
	}, func() {})
}

// gatherMember reads one member through its pointers. An element that is smaller than a word is taken from the
// aligned word around it. That word lies in the same page, so reading it cannot fault.
func (e *emitter) gatherMember(a *locatedAccess, member int, pointers, mask llvm.Value) llvm.Value {
	word, result := e.scalarType(ir.I32), a.element.Vector(e.lanes)
	switch {
	case a.size() >= wordSize:
		return e.gather(a.element, pointers, mask)
	case a.owned: // the bytes after any element can be read
		return e.Resize(e.gather(word, pointers, mask), result)
	}
	words, addresses := e.wordsAround(a, member, pointers)
	place := e.placeInWord(addresses)
	var withinWords llvm.Value
	if a.size() > 1 { // a misaligned element may continue in the next word
		straddles := e.Compare(llvm.TestUGT, place, e.constantLike(place, ir.I32, uint64(wordSize-a.size())))
		withinWords = e.Not(e.any(e.and(mask, straddles)))
	}
	return e.eitherValue(withinWords, func() llvm.Value {
		return e.extractElements(a, e.gather(word, words, mask), addresses)
	}, func() llvm.Value {
		results := e.spill(llvm.ConstZero(result))
		spilledPointers := e.spill(pointers)
		e.forEachLane(mask, func(lane llvm.Value) {
			to := e.Index(a.element, results, lane)
			e.Store(to, e.Load(a.element, e.loadLane(e.context.Pointer(), spilledPointers, lane)))
		})
		return e.Load(result, results)
	})
}

// wordsAround returns the pointers to the aligned words in which a member's elements start. It also returns
// numbers of 32 bits that end in the same two bits as the elements' addresses.
func (e *emitter) wordsAround(a *locatedAccess, member int, pointers llvm.Value) (words, addresses llvm.Value) {
	lowBits := func(p llvm.Value) llvm.Value {
		address := e.Cast(llvm.OpPtrToInt, p, typeLike(p, e.scalarType(ir.I64)))
		return e.Resize(address, typeLike(p, e.scalarType(ir.I32)))
	}
	roundDown := func(p llvm.Value) llvm.Value {
		mask := e.constantLike(p, ir.I64, ^uint64(wordSize-1))
		return e.Intrinsic("llvm.ptrmask", []llvm.Type{p.Type(), mask.Type()}, p, mask)
	}
	if !a.small {
		return roundDown(pointers), lowBits(pointers)
	}
	// In a small object, the words can be named by indices of 32 bits from the word in which the object starts.
	start := e.memberPointer(a, a.start, member)
	startInWord := e.placeInWord(lowBits(start))
	addresses = e.add(e.shortOffsets(a.addressing, a.offset()), e.Splat(startInWord, e.lanes))
	index := e.Binary(llvm.OpAShr, addresses, e.constantLike(addresses, ir.I32, 2))
	return e.Index(e.scalarType(ir.I32), roundDown(start), index), addresses
}

// placeInWord returns the number of bytes between the start of an aligned word and an address in it, an I32.
func (e *emitter) placeInWord(address llvm.Value) llvm.Value {
	return e.and(address, e.constantLike(address, ir.I32, wordSize-1))
}

// extractElements takes an access's elements out of the aligned words around their addresses.
// Elements of a word or more are given whole, and only get their type.
func (e *emitter) extractElements(a *locatedAccess, words, addresses llvm.Value) llvm.Value {
	if a.size() >= wordSize {
		return e.Cast(llvm.OpBitCast, words, a.element.Vector(e.lanes))
	}
	shift := e.mul(e.placeInWord(addresses), e.constantLike(addresses, ir.I32, 8))
	return e.Resize(e.Binary(llvm.OpLShr, words, shift), a.element.Vector(e.lanes))
}
