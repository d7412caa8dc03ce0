package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// SPIR-V has four operations on integers with two results, for which OpenCL C has no function. Its translator calls
// functions that return a struct of both, in memory.

// A pairFormula computes one lane of both results.
type pairFormula func(b *ir.Builder, x, y *ir.Value) (low, high *ir.Value)

var pairFormulas = map[string]pairFormula{
	"__spirv_IAddCarry": func(b *ir.Builder, x, y *ir.Value) (sum, carry *ir.Value) {
		sum = b.Op(ir.Add, x, y)
		return sum, b.Emit(ir.ZExt, x.Type, b.Op(ir.ULt, sum, x))
	},
	"__spirv_ISubBorrow": func(b *ir.Builder, x, y *ir.Value) (difference, borrow *ir.Value) {
		return b.Op(ir.Sub, x, y), b.Emit(ir.ZExt, x.Type, b.Op(ir.ULt, x, y))
	},
	"__spirv_UMulExtended": wideProduct(false),
	"__spirv_SMulExtended": wideProduct(true),
}

func wideProduct(signed bool) pairFormula {
	return func(b *ir.Builder, x, y *ir.Value) (low, high *ir.Value) {
		return b.Op(ir.Mul, x, y), emit.MulHigh(b, signed, x, y)
	}
}

// pairOverload returns the overload for one of those functions, or nil. Its mangled name omits the pointer to the result.
func pairOverload(p prototype, declaration *ir.Function) *overload {
	formula := pairFormulas[p.name]
	p.params = append([]parameter{{lanes: 1, pointer: true, space: ir.Private}}, p.params...)
	r := rule{"pii", func(c *call) scalars {
		var halves [2]scalars
		for lane := range c.args[1] {
			low, high := formula(c.b, c.args[1][lane], c.args[2][lane])
			halves[0] = append(halves[0], low)
			halves[1] = append(halves[1], high)
		}
		for i, half := range halves {
			at := emit.Element(c.b, c.args[0][0], c.b.Const(ir.I64, uint64(i)), c.params[1].size())
			emit.StoreLanes(c.b, at, c.params[0].extent(c.params[1].typ.Size()), half...)
		}
		return nil
	}}
	if formula == nil || !r.accepts(p.params) || p.components() != len(declaration.Params) {
		return nil
	}
	return &overload{p, r, nil}
}
