package jit

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// This file has the branches and loops that the emitter adds within one block of the kernel.

// either emits two ways to get the same results: the usual one if the condition holds, and a rare one otherwise.
func (e *emitter) either(condition llvm.Value, usual, rare func() []llvm.Value) []llvm.Value {
	if condition.IsNil() {
		return usual()
	}
	blocks := []llvm.Block{e.newBlock(), e.newBlock()}
	after := e.newBlock()
	e.BranchLikely(condition, blocks[0], blocks[1])
	var results [2][]llvm.Value
	for i, way := range []func() []llvm.Value{usual, rare} {
		e.MoveTo(blocks[i])
		e.scoped(func() { results[i] = way() })
		blocks[i] = e.Block()
		e.Jump(after)
	}
	e.MoveTo(after)
	for i := range results[0] {
		results[0][i] = e.Phi([]llvm.Value{results[0][i], results[1][i]}, blocks)
	}
	return results[0]
}

// eitherValue is either for one result.
func (e *emitter) eitherValue(condition llvm.Value, usual, rare func() llvm.Value) llvm.Value {
	return e.either(condition,
		func() []llvm.Value { return []llvm.Value{usual()} },
		func() []llvm.Value { return []llvm.Value{rare()} })[0]
}

// ifElse is either without results.
func (e *emitter) ifElse(condition llvm.Value, usual, rare func()) {
	withoutResults := func(emit func()) func() []llvm.Value {
		return func() []llvm.Value {
			emit()
			return nil
		}
	}
	e.either(condition, withoutResults(usual), withoutResults(rare))
}

// unless emits code that runs in the rare case that the condition fails.
func (e *emitter) unless(condition llvm.Value, rare func()) { e.ifElse(condition, func() {}, rare) }

// forEachLane emits a loop over the lanes of a mask, from the lowest. The loop has its test at the end already,
// as LLVM takes quadratic time to move it there in a kernel with many such loops.
func (e *emitter) forEachLane(mask llvm.Value, body func(lane llvm.Value)) {
	remaining := e.newVariable(e.maskBits(mask))
	loop, after := e.newBlock(), e.newBlock()
	loopIfAnyRemain := func() { e.Branch(e.Compare(llvm.TestNE, e.get(remaining), e.i64(0)), loop, after) }
	loopIfAnyRemain()
	e.MoveTo(loop)
	bits := e.get(remaining)
	e.set(remaining, e.and(bits, e.add(bits, e.i64(^uint64(0))))) // without the lowest bit
	lane := e.Intrinsic("llvm.cttz", []llvm.Type{bits.Type()}, bits, e.constant(ir.I1, 1))
	e.scoped(func() { body(lane) })
	loopIfAnyRemain()
	e.MoveTo(after)
}
