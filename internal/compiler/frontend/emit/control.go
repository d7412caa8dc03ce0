package emit

import (
	"clinic/internal/compiler/analysis"
	"clinic/internal/compiler/ir"
)

// Either emits an if-else. The code that yes emits runs where the condition holds, and that of no elsewhere. Either
// returns the results of the side that ran. If the condition is a constant expression, only one side is emitted.
func Either(b *ir.Builder, condition *ir.Value, yes, no func() []*ir.Value) []*ir.Value {
	if truth, known := analysis.Constant(condition); known {
		if truth != 0 {
			return yes()
		}
		return no()
	}
	first, second := b.Func.NewBlock(), b.Func.NewBlock()
	b.Branch(condition, first, second)
	b.Block = first
	results := yes()
	endOfFirst := b.Block
	b.Block = second
	others := no()
	endOfSecond := b.Block
	after := b.Func.NewBlock()
	for _, end := range []*ir.Block{endOfFirst, endOfSecond} {
		b.Block = end
		b.Jump(after)
	}
	b.Block = after
	joined := make([]*ir.Value, len(results))
	for i, result := range results {
		joined[i] = b.Phi(result.Type, result, others[i])
	}
	return joined
}

// Switch emits a chain of if-elses, which runs the code that body emits for the first case that holds. The last case is
// the default, and is not tested.
func Switch[Case any](
	b *ir.Builder, cases []Case, holds func(Case) *ir.Value, body func(Case) []*ir.Value,
) []*ir.Value {
	if len(cases) == 1 {
		return body(cases[0])
	}
	return Either(b, holds(cases[0]),
		func() []*ir.Value { return body(cases[0]) },
		func() []*ir.Value { return Switch(b, cases[1:], holds, body) })
}

// Loop emits for (index = start; index < end; index += step) around the code that body emits. The numbers are I64, and
// are compared as unsigned.
func Loop(b *ir.Builder, start, end, step *ir.Value, body func(index *ir.Value)) {
	header := b.Func.NewBlock()
	inside := b.Func.NewBlock()
	after := b.Func.NewBlock()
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
