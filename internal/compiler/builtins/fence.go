package builtins

import (
	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// The values of memory_order and memory_scope in Clang's header.
const (
	orderRelaxed    = 0
	orderAcquire    = 2
	orderRelease    = 3
	orderBoth       = 4
	orderSequential = 5

	scopeWorkItem  = 0
	scopeWorkGroup = 1
	scopeDevice    = 2
	scopeSubGroup  = 4
)

// fenceRules returns the rules for barriers and memory fences.
func fenceRules() map[string]rule {
	fence := func(a ir.Atomicity) func(*call) scalars { return func(c *call) scalars { return c.fence(a) } }
	return map[string]rule{
		"barrier":                {"i", groupBarrier},
		"work_group_barrier":     withCommonScope(rule{"i ii", groupBarrier}),
		"sub_group_barrier":      convergent(rule{"i ii", subGroupBarrier}),
		"mem_fence":              {"i", fence(ir.Atomicity{Order: ir.AcquireRelease})},
		"read_mem_fence":         {"i", fence(ir.Atomicity{Order: ir.Acquire})},
		"write_mem_fence":        {"i", fence(ir.Atomicity{Order: ir.Release})},
		"atomic_work_item_fence": {"iii", workItemFence},
	}
}

// fenceFlags returns the call's first argument, a cl_mem_fence_flags, without the bits that OpenCL C does not define.
func (c *call) fenceFlags() *ir.Value {
	const defined = ir.FenceLocal | ir.FenceGlobal | ir.FenceImages
	flags := c.args[0][0]
	if flags.Op == ir.Const {
		return c.b.Const(flags.Type, flags.Int&defined)
	}
	return c.b.OpConst(ir.And, flags, defined)
}

func (c *call) fence(a ir.Atomicity) scalars {
	if a.Order != ir.Relaxed {
		c.b.EmitAux(ir.Fence, ir.Void, a, c.fenceFlags())
	}
	return nil
}

func workItemFence(c *call) scalars {
	forItem := func() scalars {
		return c.fence(ir.Atomicity{Order: ir.AcquireRelease, Scope: ir.ItemScope, Explicit: true})
	}
	return emit.Either(c.b, c.b.OpConst(ir.Eq, c.args[2][0], scopeWorkItem), forItem,
		func() scalars { return c.withAtomicity(1, 2, c.fence) })
}

func groupBarrier(c *call) scalars {
	return c.barrier(ir.GroupScope, func() { c.b.Emit(ir.Barrier, ir.Void, c.fenceFlags()) })
}

func subGroupBarrier(c *call) scalars {
	return c.barrier(ir.WavefrontScope, func() {
		a := ir.Atomicity{Order: ir.AcquireRelease, Scope: ir.WavefrontScope}
		c.b.EmitAux(ir.Fence, ir.Void, a, c.fenceFlags()).Int = ir.WavefrontBarrier
	})
}

// barrier emits a barrier. If the call's scope is wider than the barrier's own, it is also a fence with that scope, for
// all who meet at it: what any of them has read is acquired before they meet, and what any has done is released after.
func (c *call) barrier(own ir.Scope, wait func()) scalars {
	fence := func(order ir.Order) {
		if len(c.args) == 1 {
			return
		}
		switchOnArgument(c, 1, barrierScopes, func(scope ir.Scope) scalars {
			if scope < own {
				c.fence(ir.Atomicity{Order: order, Scope: scope, Explicit: true})
			}
			return nil
		})
	}
	fence(ir.Acquire)
	wait()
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
	orders = []enumerator[ir.Atomicity]{
		{orderRelaxed, ir.Atomicity{}},
		{orderAcquire, ir.Atomicity{Order: ir.Acquire}},
		{orderRelease, ir.Atomicity{Order: ir.Release}},
		{orderBoth, ir.Atomicity{Order: ir.AcquireRelease}},
		{orderSequential, ir.Atomicity{Order: ir.AcquireRelease, Sequential: true}},
	}
	failureOrders = []enumerator[ir.Order]{{orderRelaxed, ir.Relaxed}, {orderAcquire, ir.Acquire}}
	scopes        = []enumerator[ir.Scope]{
		{scopeWorkGroup, ir.GroupScope}, {scopeSubGroup, ir.WavefrontScope}, {scopeDevice, ir.DeviceScope},
	}
	barrierScopes = append([]enumerator[ir.Scope]{{scopeWorkItem, ir.ItemScope}}, scopes...)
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
	return switchOnArgument(c, orderArgument, orders, func(ordered ir.Atomicity) scalars {
		return switchOnArgument(c, scopeArgument, scopes, func(scope ir.Scope) scalars {
			// SPIR-V's usual producer gives the atomic functions and fences of OpenCL C 1.2 the scope of a group.
			if c.fromSPIRV && scope == ir.GroupScope && (ordered.Order == ir.Relaxed || !c.params[0].pointer) {
				return body(ir.Atomicity{Order: ordered.Order})
			}
			a := ordered
			a.Scope = scope
			a.Explicit = true
			return body(a)
		})
	})
}
