package jit

import (
	"maps"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
)

// The inputs of a block are the mask of the lanes that are to run it, and the values of its phis for those lanes.
// They are known when the lanes branch to the block, but the vector may run other blocks first, for other lanes.
// In "if (c) A else B" with a varying c, for example, B's mask is computed before A, and is pending while A runs.
//
// Wherever paths of the generated code meet, each pending input needs a phi of LLVM's. The emitter builds those
// itself, as LLVM would take quadratic time to make them from variables on the stack.

// A blockInput names a phi of a block, or the block's mask if phi is nil.
type blockInput struct {
	block *ir.Block
	phi   *ir.Value
}

func maskInput(b *ir.Block) blockInput  { return blockInput{block: b} }
func phiInput(phi *ir.Value) blockInput { return blockInput{phi.Block, phi} }

// blockInputs has the values of the inputs that are pending at one place in the generated code.
type blockInputs map[blockInput]llvm.Value

// take removes an input and returns its value.
func (inputs blockInputs) take(input blockInput) llvm.Value {
	value := inputs[input]
	delete(inputs, input)
	return value
}

// A blockStart is where the code of a block begins, with the edges of the generated code that lead there.
type blockStart struct {
	code llvm.Block
	// from has the start of each edge so far, and arrivals the inputs that are pending on it.
	from     []llvm.Block
	arrivals []blockInputs
	// loopPhis has LLVM's phis for a loop's header that is already emitted. The back edge adds its values to them.
	loopPhis blockInputs
}

// edgeTo records that the code is about to jump from the current place to a block, and returns the jump's target.
func (e *emitter) edgeTo(b *ir.Block) llvm.Block {
	start := &e.blocks[b.ID]
	if start.loopPhis == nil {
		start.from = append(start.from, e.Block())
		start.arrivals = append(start.arrivals, maps.Clone(e.pending))
	}
	for input, phi := range start.loopPhis {
		phi.AddIncoming(e.inputValue(e.pending, input), e.Block())
	}
	return start.code
}

// inputValue returns the value of an input. If no lane waits at its block yet, that is an empty mask or zero.
func (e *emitter) inputValue(inputs blockInputs, input blockInput) llvm.Value {
	if value, ok := inputs[input]; ok {
		return value
	}
	if input.phi == nil {
		return llvm.ConstZero(e.vectorType(ir.I1))
	}
	return llvm.ConstZero(e.typeOf(input.phi.Type, e.shape(input.phi)))
}

// mergeInputs sets e.pending at the start of a block, from the inputs on the edges that lead to it.
func (e *emitter) mergeInputs(b *ir.Block) {
	start := &e.blocks[b.ID]
	isHeader := e.region.IsHeader(b)
	e.pending = blockInputs{}
	merge := func(input blockInput) {
		values := make([]llvm.Value, len(start.arrivals))
		for i, arrival := range start.arrivals {
			values[i] = e.inputValue(arrival, input)
		}
		if isHeader || slices.ContainsFunc(values, func(v llvm.Value) bool { return v != values[0] }) {
			e.pending[input] = e.Phi(values, start.from)
		} else {
			e.pending[input] = values[0]
		}
	}
	for _, target := range append([]*ir.Block{b}, e.region.Step(b).Waiting...) {
		if e.region.Step(target).Masked() {
			merge(maskInput(target))
		}
		for _, phi := range target.Phis() {
			merge(phiInput(phi))
		}
	}
	start.arrivals = nil
	if isHeader {
		start.loopPhis = maps.Clone(e.pending)
	}
}
