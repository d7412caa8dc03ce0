package emit

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Either runs the code that yes emits where the condition holds, and elsewhere that of no.
// It returns their results. If the condition is made of constants, only one of them is emitted.
func Either(b *ir.Builder, condition *ir.Value, yes, no func() []*ir.Value) []*ir.Value {
	if truth, known := analysis.Constant(condition); known && truth != 0 {
		return yes()
	} else if known {
		return no()
	}
	first, second := b.Func.NewBlock(), b.Func.NewBlock()
	b.Branch(condition, first, second)
	b.Block = first
	results := yes()
	first, b.Block = b.Block, second
	others := no()
	after := b.Func.NewBlock()
	for _, b.Block = range []*ir.Block{first, b.Block} {
		b.Jump(after)
	}
	b.Block = after
	joined := make([]*ir.Value, len(results))
	for i, result := range results {
		joined[i] = b.Phi(result.Type, result, others[i])
	}
	return joined
}

// Switch runs the code that body emits for the first of some cases that holds. The last one is not tested.
func Switch[Case any](b *ir.Builder, cases []Case, holds func(Case) *ir.Value, body func(Case) []*ir.Value) []*ir.Value {
	if len(cases) == 1 {
		return body(cases[0])
	}
	return Either(b, holds(cases[0]),
		func() []*ir.Value { return body(cases[0]) },
		func() []*ir.Value { return Switch(b, cases[1:], holds, body) })
}

// Loop runs the code that body emits for each step from start that is below end. All are I64.
func Loop(b *ir.Builder, start, end, step *ir.Value, body func(index *ir.Value)) {
	header, inside, after := b.Func.NewBlock(), b.Func.NewBlock(), b.Func.NewBlock()
	b.Jump(header)
	b.Block = header
	index := b.Phi(ir.I64, start)
	b.Branch(b.Op(ir.ULt, index, end), inside, after)
	b.Block = inside
	body(index)
	index.Args = append(index.Args, b.Op(ir.Add, index, step))
	b.Jump(header)
	b.Block = after
}
