package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// The values of memory_order, memory_scope and cl_mem_fence_flags in Clang's header.
const (
	orderRelaxed    = 0
	orderAcquire    = 2
	orderRelease    = 3
	orderSequential = 5

	scopeWorkItem  = 0
	scopeWorkGroup = 1
	scopeDevice    = 2
	scopeSubGroup  = 4

	fenceImages = 4
)

// fenceRules returns the rules for barriers and memory fences.
func fenceRules() map[string]rule {
	fence := func(a ir.Atomicity) func(*call) scalars { return func(c *call) scalars { return c.fence(a) } }
	subGroupFence := fence(ir.Atomicity{Order: ir.AcquireRelease, Scope: ir.WavefrontScope})
	return map[string]rule{
		"barrier":                {"i", groupBarrier},
		"work_group_barrier":     withCommonScope(rule{"i ii", groupBarrier}),
		"sub_group_barrier":      convergent(rule{"i ii", subGroupFence}),
		"mem_fence":              {"i", fence(ir.Atomicity{Order: ir.AcquireRelease})},
		"read_mem_fence":         {"i", fence(ir.Atomicity{Order: ir.Acquire})},
		"write_mem_fence":        {"i", fence(ir.Atomicity{Order: ir.Release})},
		"atomic_work_item_fence": {"iii", workItemFence},
	}
}

// fenceFlags translates the call's first argument, a cl_mem_fence_flags, into the IR's flags. The IR keeps images
// in global memory, so the flag for images becomes the global one.
func (c *call) fenceFlags() *ir.Value {
	b, flags := c.b, c.args[0][0]
	if flags.Op == ir.Const && flags.Int&fenceImages == 0 {
		return flags
	}
	images := b.OpConst(ir.LShr, b.OpConst(ir.And, flags, fenceImages), 1)
	return b.Op(ir.Or, b.OpConst(ir.And, flags, ir.FenceLocal|ir.FenceGlobal), images)
}

func (c *call) fence(a ir.Atomicity) scalars {
	if a.Order != ir.Relaxed {
		c.b.EmitAux(ir.Fence, ir.Void, a, c.fenceFlags())
	}
	return nil
}

func nothing() scalars { return nil }

func workItemFence(c *call) scalars {
	return emit.Either(c.b, c.b.OpConst(ir.Eq, c.args[2][0], scopeWorkItem), nothing,
		func() scalars { return c.withAtomicity(1, 2, c.fence) })
}

// groupBarrier emits a barrier. If the call has a scope that reaches beyond the work-group, the barrier also gets a
// fence of the device's scope on each side.
func groupBarrier(c *call) scalars {
	fence := func(order ir.Order) {
		if len(c.args) > 1 {
			beyond := c.b.OpConst(ir.ULt, c.b.OpConst(ir.Sub, c.args[1][0], scopeDevice), scopeSubGroup-scopeDevice)
			emit.Either(c.b, beyond, func() scalars { return c.fence(ir.Atomicity{Order: order}) }, nothing)
		}
	}
	fence(ir.Acquire)
	c.b.Emit(ir.Barrier, ir.Void, c.fenceFlags())
	fence(ir.Release)
	return nil
}

// An enumerator pairs a value of one of OpenCL C's enumerations with what it stands for in the IR.
type enumerator[T any] struct {
	value uint64
	is    T
}

// The last entry of each list is also taken for every value that is not listed, and for an absent argument.
var (
	orders = []enumerator[ir.Order]{
		{orderRelaxed, ir.Relaxed},
		{orderAcquire, ir.Acquire},
		{orderRelease, ir.Release},
		{orderSequential, ir.AcquireRelease},
	}
	scopes = []enumerator[ir.Scope]{
		{scopeWorkGroup, ir.GroupScope}, {scopeSubGroup, ir.WavefrontScope}, {scopeDevice, ir.DeviceScope},
	}
)

// switchOnArgument emits a switch on one argument, with body for each enumerator. If the call has no such argument,
// it emits body only for the last enumerator.
func switchOnArgument[T any](c *call, argument int, enumerators []enumerator[T], body func(T) scalars) scalars {
	if argument >= len(c.args) {
		enumerators = enumerators[len(enumerators)-1:]
	}
	return emit.Switch(c.b, enumerators,
		func(m enumerator[T]) *ir.Value { return c.b.OpConst(ir.Eq, c.args[argument][0], m.value) },
		func(m enumerator[T]) scalars { return body(m.is) })
}

// withAtomicity emits body for the memory order and the scope that two arguments hold. The IR needs both to be
// known, so for an argument that is not constant there is a branch for each possible value.
func (c *call) withAtomicity(orderArgument, scopeArgument int, body func(ir.Atomicity) scalars) scalars {
	return switchOnArgument(c, orderArgument, orders, func(order ir.Order) scalars {
		return switchOnArgument(c, scopeArgument, scopes, func(scope ir.Scope) scalars {
			// SPIR-V's usual producer gives the atomic functions and fences of OpenCL C 1.2 too narrow a scope.
			if c.fromSPIRV && scope == ir.GroupScope && (order == ir.Relaxed || !c.params[0].pointer) {
				scope = ir.DeviceScope
			}
			return body(ir.Atomicity{Order: order, Scope: scope})
		})
	})
}
