package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// atomicRules returns the rules for the atomic functions of OpenCL C 1.x and for those that 2.0 took from C11.
func atomicRules() map[string]rule {
	table := map[string]rule{
		"atomic_init": {"pn", func(c *call) scalars {
			emit.StoreLanes(c.b, c.args[0][0], c.params[0].extent(c.params[0].size()), c.args[1][0])
			return nil
		}},
	}
	add := func(name string, r rule) {
		table["atomic_"+name] = r
		table["atom_"+name] = r
	}
	add("inc", relaxedAtomic("a", ir.AtomicAdd))
	add("dec", relaxedAtomic("a", ir.AtomicSub))
	add("xchg", relaxedAtomic("an", ir.AtomicExchange))
	add("cmpxchg", relaxedAtomic("aii", ir.AtomicCompareExchange))

	// addOrdered adds a function of C11 and its _explicit form. That form takes a memory order for each dot in
	// orders, and then optionally a scope.
	addOrdered := func(name, shape, orders string, lower func(*call, ir.Atomicity) scalars) {
		ordered := func(c *call) scalars {
			lowerWith := func(a ir.Atomicity) scalars { return lower(c, a) }
			return c.withAtomicity(len(shape), len(shape)+len(orders), lowerWith)
		}
		table["atomic_"+name] = rule{shape, ordered}
		table["atomic_"+name+"_explicit"] = rule{shape + orders + " " + shape + orders + ".", ordered}
	}
	for name, kind := range map[string]ir.AtomicKind{
		"add": ir.AtomicAdd, "sub": ir.AtomicSub, "and": ir.AtomicAnd, "or": ir.AtomicOr, "xor": ir.AtomicXor,
		"min": ir.AtomicSMin, "max": ir.AtomicSMax,
	} {
		add(name, relaxedAtomic("ai", kind))
		shape := "ai"
		if _, takesReals := realAtomics[kind]; takesReals {
			shape = "an"
		}
		addOrdered("fetch_"+name, shape, ".", withOperand(kind))
	}
	addOrdered("store", "an", ".", withOperand(ir.AtomicStore))
	addOrdered("exchange", "an", ".", withOperand(ir.AtomicExchange))
	addOrdered("compare_exchange_strong", "apn", "..", compareExchange)
	addOrdered("compare_exchange_weak", "apn", "..", compareExchange)
	addOrdered("load", "a", ".", func(c *call, a ir.Atomicity) scalars {
		return scalars{c.atomic(ir.AtomicLoad, a, c.targetBits(0), c.targetBits(0))}
	})
	addOrdered("flag_clear", "p", ".", func(c *call, a ir.Atomicity) scalars {
		return scalars{c.atomic(ir.AtomicStore, a, c.targetBits(0), c.targetBits(0))}
	})
	addOrdered("flag_test_and_set", "p", ".", func(c *call, a ir.Atomicity) scalars {
		return scalars{c.b.OpConst(ir.Ne, c.atomic(ir.AtomicExchange, a, c.targetBits(1), c.targetBits(0)), 0)}
	})
	return table
}

// relaxedAtomic returns the rule for an atomic function of OpenCL C 1.x. The operand is the last argument, or 1 for
// atomic_inc and atomic_dec, which have only the pointer.
func relaxedAtomic(shape string, kind ir.AtomicKind) rule {
	return rule{shape, func(c *call) scalars {
		operand, expected := c.targetBits(1), c.targetBits(0)
		if len(c.args) > 1 {
			operand = c.args[len(c.args)-1][0]
		}
		if kind == ir.AtomicCompareExchange {
			expected = c.args[1][0]
		}
		return scalars{c.atomic(kind, ir.Atomicity{}, operand, expected)}
	}}
}

func withOperand(kind ir.AtomicKind) func(*call, ir.Atomicity) scalars {
	return func(c *call, a ir.Atomicity) scalars {
		return scalars{c.atomic(kind, a, c.args[1][0], c.targetBits(0))}
	}
}

// compareExchange emits atomic_compare_exchange_strong, and also the weak form, which so never fails spuriously.
func compareExchange(c *call, a ir.Atomicity) scalars {
	const failureArgument = 4
	b, t := c.b, c.targetBits(0).Type
	slot := c.args[1][0]
	extent := c.params[1].extent(t.Size())
	expected := emit.LoadLanes(b, slot, extent, t, 1)[0]
	found := switchOnArgument(c, failureArgument, failureOrders, func(failure ir.Order) scalars {
		a.Failure = failure
		return scalars{emit.Bits(b, c.atomic(ir.AtomicCompareExchange, a, c.args[2][0], expected))}
	})[0]
	succeeded := b.Op(ir.Eq, found, expected)
	b.If(b.Not(succeeded), func() scalars {
		emit.StoreLanes(b, slot, extent, found)
		return nil
	})
	return scalars{succeeded}
}

// targetBits returns a constant as wide as what the first argument points to.
func (c *call) targetBits(bits uint64) *ir.Value {
	return c.b.Const(ir.IntType(c.params[0].typ.Bits()), bits)
}

var unsignedAtomics = map[ir.AtomicKind]ir.AtomicKind{ir.AtomicSMin: ir.AtomicUMin, ir.AtomicSMax: ir.AtomicUMax}

// realAtomics has the kinds that cl_ext_float_atomics extends to floating-point numbers. A subtraction adds the negative.
var realAtomics = map[ir.AtomicKind]ir.AtomicKind{
	ir.AtomicAdd: ir.AtomicFAdd, ir.AtomicSub: ir.AtomicFAdd, ir.AtomicSMin: ir.AtomicFMin, ir.AtomicSMax: ir.AtomicFMax,
}

// atomic operates on what the first argument points to, and returns its old value.
func (c *call) atomic(kind ir.AtomicKind, a ir.Atomicity, operand, expected *ir.Value) *ir.Value {
	target, t := c.params[0], expected.Type
	extent := ir.Extent{Size: t.Size(), Align: t.Size(), Mode: ir.Reads | ir.Writes | ir.Atomically, Space: target.space}
	a.Kind = kind
	onUnsigned, hasUnsigned := unsignedAtomics[kind]
	onReals, hasReal := realAtomics[kind]
	switch {
	case hasReal && target.isReal:
		a.Kind = onReals
		if kind == ir.AtomicSub {
			operand = c.b.Op(ir.FNeg, operand)
		}
	case hasUnsigned && !target.signed:
		a.Kind = onUnsigned
	case kind == ir.AtomicLoad:
		extent.Mode &^= ir.Writes
		a.Order &= ir.Acquire
	case kind == ir.AtomicStore:
		extent.Mode &^= ir.Reads
		a.Order &= ir.Release
	}
	operand = c.b.Resize(emit.Bits(c.b, operand), t, ir.SExt)
	access := c.b.EmitAux(ir.Access, ir.Ptr, extent, c.args[0][0])
	return c.b.Reinterpret(c.b.EmitAux(ir.Atomic, t, a, access, operand, expected), target.typ)
}
