package builtins

import (
	"slices"

	"clinic/internal/compiler/frontend/emit"
	"clinic/internal/compiler/ir"
)

// asyncRules returns the rules for the asynchronous copies between global and local memory. A copy is carried out
// when it is called, and wait_group_events is a barrier for the copies alone. Notices tell the checks of both.
func asyncRules() map[string]rule {
	return map[string]rule{
		"async_work_group_copy":         {"ppii", func(c *call) scalars { return c.copyAsGroup(c.b.Const(ir.I64, 1)) }},
		"async_work_group_strided_copy": {"ppiii", func(c *call) scalars { return c.copyAsGroup(c.args[3][0]) }},
		"wait_group_events":             {"ip", waitForEvents},
		"prefetch":                      {"pi", func(*call) scalars { return nil }},
	}
}

var counterExtent = ir.Extent{Align: ir.I64.Size()}

// addCopyCounters gives each work-item a private count of the asynchronous copies that it has started. The count
// serves as the event that a copy returns. The variable belongs to the kernel's entry, and every other function
// gets a pointer to it as a further parameter. The result has that pointer for each function.
func addCopyCounters(module *ir.Module) map[*ir.Function]*ir.Value {
	counters := map[*ir.Function]*ir.Value{}
	for _, k := range module.Kernels {
		k.Entry.Before(k.Entry.Blocks[0].Values[0], func(b *ir.Builder) {
			counters[k.Entry] = emit.Temporary(b, ir.I64.Size(), counterExtent.Align)
			emit.StoreLanes(b, counters[k.Entry], counterExtent, b.Const(ir.I64, 0))
		})
	}
	for _, f := range module.Functions {
		if counters[f] == nil {
			f.Before(f.Blocks[0].Values[0], func(b *ir.Builder) {
				counters[f] = b.EmitInt(ir.Argument, ir.Ptr, uint64(len(f.Params)))
			})
			f.Params = append(f.Params, ir.Ptr)
		}
		for v := range f.Values {
			if callee, ok := v.Aux.(*ir.Function); ok && len(callee.Blocks) > 0 {
				v.Args = append(slices.Clip(v.Args), counters[f])
			}
		}
	}
	return counters
}

// copyAsGroup emits an asynchronous copy, in which each work-item copies its share of the elements straight away.
// The stride applies to whichever side is in global memory.
func (c *call) copyAsGroup(stride *ir.Value) scalars {
	b := c.b
	to, from, count := c.args[0][0], c.args[1][0], c.args[2][0]
	passed := emit.Bits(b, c.args[len(c.args)-1][0]) // the event to share with an earlier copy, or 0
	c.demand(positiveStride, b.All(b.OpConst(ir.Eq, stride, 0), b.NonZero(count)))
	counter := c.counters[b.Func]
	number := b.OpConst(ir.Add, emit.LoadLanes(b, counter, counterExtent, ir.I64, 1)[0], 1)
	emit.StoreLanes(b, counter, counterExtent, number)
	event := b.Select(b.OpConst(ir.Eq, passed, 0), number, passed)
	CopyTopic.Emit(b, b.Func.Bool(true), emit.Bits(b, to), emit.Bits(b, from), count, stride, passed, event)

	size := c.params[0].size()
	extent := func(param int) ir.Extent {
		e := c.params[param].extent(size)
		e.Async = true
		return e
	}
	// The shares are rotated by half the group. If the first work-item copied the first element, a short copy of data
	// that only this work-item has acquired would show no race.
	workers := c.volume(localSize)
	first := b.Op(ir.Add, localLinearID(c), b.OpConst(ir.LShr, workers, 1))
	first = b.Select(b.Op(ir.ULt, first, workers), first, b.Op(ir.Sub, first, workers))
	emit.Loop(b, first, count, workers, func(index *ir.Value) {
		toIndex, fromIndex := index, b.Op(ir.Mul, index, stride)
		if c.params[0].space != ir.Local {
			toIndex, fromIndex = fromIndex, toIndex
		}
		emit.Copy(b, emit.Element(b, to, toIndex, size), extent(0), emit.Element(b, from, fromIndex, size), extent(1), size)
	})
	return scalars{b.Reinterpret(event, c.results[0])}
}

func waitForEvents(c *call) scalars {
	b, size := c.b, ir.I64.Size()
	count := b.Resize(b.OpConst(ir.SMax, c.args[0][0], 0), ir.I64, ir.ZExt)
	announce := func(index *ir.Value) {
		event := emit.LoadLanes(b, emit.Element(b, c.args[1][0], index, size), ir.Extent{Align: size}, ir.I64, 1)[0]
		WaitTopic.Emit(b, b.Func.Bool(true), event)
	}
	if c.args[0][0].IsConst(1) { // without a loop, the event's variable can be lifted into an SSA value
		announce(b.Const(ir.I64, 0))
	} else {
		emit.Loop(b, b.Const(ir.I64, 0), count, b.Const(ir.I64, 1), announce)
	}
	b.Emit(ir.Barrier, ir.Void, b.Const(ir.I32, ir.FenceCopies))
	return nil
}
