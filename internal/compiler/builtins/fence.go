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

func fenceRules() map[string]rule {
	fence := func(a ir.Atomicity) func(*call) scalars { return func(c *call) scalars { return c.fence(a) } }
	return map[string]rule{
		"barrier":                {"i", groupBarrier},
		"work_group_barrier":     {"i ii", groupBarrier},
		"sub_group_barrier":      together(rule{"i ii", fence(ir.Atomicity{Order: ir.AcquireRelease, Scope: ir.WavefrontScope})}),
		"mem_fence":              {"i", fence(ir.Atomicity{Order: ir.AcquireRelease})},
		"read_mem_fence":         {"i", fence(ir.Atomicity{Order: ir.Acquire})},
		"write_mem_fence":        {"i", fence(ir.Atomicity{Order: ir.Release})},
		"atomic_work_item_fence": {"iii", workItemFence},
	}
}

// fenced returns the IR's flags for the first argument. Images lie in global memory.
func (c *call) fenced() *ir.Value {
	b, flags := c.b, c.args[0][0]
	if flags.Op == ir.Const && flags.Int&fenceImages == 0 {
		return flags
	}
	images := b.OpConst(ir.LShr, b.OpConst(ir.And, flags, fenceImages), 1)
	return b.Op(ir.Or, b.OpConst(ir.And, flags, ir.FenceLocal|ir.FenceGlobal), images)
}

func (c *call) fence(a ir.Atomicity) scalars {
	if a.Order != ir.Relaxed {
		c.b.EmitAux(ir.Fence, ir.Void, a, c.fenced())
	}
	return nil
}

func nothing() scalars { return nil }

func workItemFence(c *call) scalars {
	return emit.Either(c.b, c.b.OpConst(ir.Eq, c.args[2][0], scopeWorkItem), nothing,
		func() scalars { return c.withAtomicity(1, 2, c.fence) })
}

// groupBarrier is a fence on either side too, if its scope reaches beyond the group.
func groupBarrier(c *call) scalars {
	fence := func(order ir.Order) {
		if len(c.args) > 1 {
			beyond := c.b.OpConst(ir.ULt, c.b.OpConst(ir.Sub, c.args[1][0], scopeDevice), scopeSubGroup-scopeDevice)
			emit.Either(c.b, beyond, func() scalars { return c.fence(ir.Atomicity{Order: order}) }, nothing)
		}
	}
	fence(ir.Acquire)
	c.b.Emit(ir.Barrier, ir.Void, c.fenced())
	fence(ir.Release)
	return nil
}

// A meaning is what one value of an enumeration stands for.
type meaning[T any] struct {
	value uint64
	is    T
}

// The last of each list stands for all other values too.
var (
	orders = []meaning[ir.Order]{
		{orderRelaxed, ir.Relaxed}, {orderAcquire, ir.Acquire}, {orderRelease, ir.Release}, {orderSequential, ir.AcquireRelease},
	}
	scopes = []meaning[ir.Scope]{{scopeWorkGroup, ir.GroupScope}, {scopeSubGroup, ir.WavefrontScope}, {scopeDevice, ir.DeviceScope}}
)

// interpret emits body for each meaning that an argument may have, or for the last if the call has no such argument.
func interpret[T any](c *call, argument int, meanings []meaning[T], body func(T) scalars) scalars {
	if argument >= len(c.args) {
		meanings = meanings[len(meanings)-1:]
	}
	return emit.Switch(c.b, meanings,
		func(m meaning[T]) *ir.Value { return c.b.OpConst(ir.Eq, c.args[argument][0], m.value) },
		func(m meaning[T]) scalars { return body(m.is) })
}

// withAtomicity emits body for the order and the scope in two arguments, which need not be constants.
func (c *call) withAtomicity(orderArgument, scopeArgument int, body func(ir.Atomicity) scalars) scalars {
	return interpret(c, orderArgument, orders, func(order ir.Order) scalars {
		return interpret(c, scopeArgument, scopes, func(scope ir.Scope) scalars {
			// SPIR-V's usual producer gives the atomic functions and fences of OpenCL C 1.2 too narrow a scope.
			if c.fromSPIRV && scope == ir.GroupScope && (order == ir.Relaxed || !c.params[0].pointer) {
				scope = ir.DeviceScope
			}
			return body(ir.Atomicity{Order: order, Scope: scope})
		})
	})
}
