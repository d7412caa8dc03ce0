package builtins

import (
	"clinic/internal/frontend/emit"
	"clinic/internal/ir"
)

func synchronisationRules() map[string]rule {
	fence := func(order ir.Order) rule {
		return rule{"i", func(c *call) scalars {
			c.b.EmitAux(ir.Fence, ir.Void, ir.Atomicity{Order: order}, c.args[0][0])
			return nil
		}}
	}
	barrier := rule{"i", func(c *call) scalars {
		c.b.Emit(ir.Barrier, ir.Void, c.args[0][0])
		return nil
	}}
	return map[string]rule{
		"barrier":            barrier,
		"work_group_barrier": barrier,
		"mem_fence":          fence(ir.AcquireRelease),
		"read_mem_fence":     fence(ir.Acquire),
		"write_mem_fence":    fence(ir.Release),
	}
}

func atomicRules() map[string]rule {
	table := map[string]rule{}
	for name, r := range map[string]rule{
		"add": atomic("pi", ir.AtomicAdd), "inc": atomic("p", ir.AtomicAdd),
		"sub": atomic("pi", ir.AtomicSub), "dec": atomic("p", ir.AtomicSub),
		"and": atomic("pi", ir.AtomicAnd), "or": atomic("pi", ir.AtomicOr), "xor": atomic("pi", ir.AtomicXor),
		"min": atomic("pi", ir.AtomicSMin), "max": atomic("pi", ir.AtomicSMax),
		"xchg": atomic("pn", ir.AtomicExchange), "cmpxchg": atomic("pii", ir.AtomicCompareExchange),
	} {
		table["atomic_"+name], table["atom_"+name] = r, r
	}
	return table
}

var unsignedAtomics = map[ir.AtomicKind]ir.AtomicKind{ir.AtomicSMin: ir.AtomicUMin, ir.AtomicSMax: ir.AtomicUMax}

// atomic is the rule of a function whose operand is its last argument, or else 1.
func atomic(shape string, kind ir.AtomicKind) rule {
	return rule{shape, func(c *call) scalars {
		target, atomicity := c.params[0], ir.Atomicity{Kind: kind}
		if unsigned, ok := unsignedAtomics[kind]; ok && !target.signed {
			atomicity.Kind = unsigned
		}
		t := ir.IntType(target.typ.Bits())
		operand, expected := c.b.Const(t, 1), c.b.Const(t, 0)
		if len(c.args) > 1 {
			operand = emit.Bits(c.b, c.args[len(c.args)-1][0])
		}
		if kind == ir.AtomicCompareExchange {
			expected = c.args[1][0]
		}
		extent := ir.Extent{Size: t.Size(), Align: t.Size(), Mode: ir.Reads | ir.Writes | ir.Atomically, Space: target.space}
		access := c.b.EmitAux(ir.Access, ir.Ptr, extent, c.args[0][0])
		return scalars{c.b.Reinterpret(c.b.EmitAux(ir.Atomic, t, atomicity, access, operand, expected), target.typ)}
	}}
}
