package builtins

import (
	"clinic/internal/frontend/emit"
	"clinic/internal/ir"
)

// The topics of the notices that built-in functions give.
const (
	// CopyTopic announces an asynchronous copy. Its arguments are six I64: the addresses of the destination
	// and the source, the number of elements, the stride, the event passed in, and the event returned.
	CopyTopic = "async-copy"
	// WaitTopic announces one of the events of a wait_group_events. Its argument is that event.
	WaitTopic = "async-wait"
	// ImageTopic announces an access outside an image. Its arguments are the address of the pixels,
	// then the coordinates, then as many sizes; all but the first are I32. Its Extent has the Mode.
	ImageTopic = "image"
	// PrintfTopic announces output; see [Format].
	PrintfTopic = "printf"
)

func asyncRules() map[string]rule {
	return map[string]rule{
		"async_work_group_copy":         {"ppii", func(c *call) scalars { return c.copyAsGroup(c.b.Const(ir.I64, 1)) }},
		"async_work_group_strided_copy": {"ppiii", func(c *call) scalars { return c.copyAsGroup(c.args[3][0]) }},
		"wait_group_events":             {"ip", waitForEvents},
		"prefetch":                      {"pi", func(*call) scalars { return nil }},
	}
}

// copyAsGroup copies at once, each work-item its share of the elements. The stride is on the global side.
func (c *call) copyAsGroup(stride *ir.Value) scalars {
	b, to, from, count, passed := c.b, c.args[0][0], c.args[1][0], c.args[2][0], emit.Bits(c.b, c.args[len(c.args)-1][0])
	c.events++
	event := b.Select(b.OpConst(ir.Eq, passed, 0), b.Const(ir.I64, c.events), passed)
	b.EmitAux(ir.Notify, ir.Void, ir.Notice{Topic: CopyTopic}, b.Func.Bool(true),
		emit.Bits(b, to), emit.Bits(b, from), count, stride, passed, event)

	// A work-item's share is not the elements of its own number, or a missing barrier or wait would race with nobody.
	size, workers := c.params[0].size(), c.volume(localSize)
	first := b.Op(ir.Add, localLinearID(c), b.OpConst(ir.LShr, workers, 1))
	first = b.Select(b.Op(ir.ULt, first, workers), first, b.Op(ir.Sub, first, workers))
	emit.Loop(b, first, count, workers, func(index *ir.Value) {
		toIndex, fromIndex := index, b.Op(ir.Mul, index, stride)
		if c.params[0].space != ir.Local {
			toIndex, fromIndex = fromIndex, toIndex
		}
		emit.Copy(b, emit.Element(b, to, toIndex, size), c.params[0].extent(size),
			emit.Element(b, from, fromIndex, size), c.params[1].extent(size), size)
	})
	return scalars{b.Reinterpret(event, c.results[0])}
}

func waitForEvents(c *call) scalars {
	b, size := c.b, ir.I64.Size()
	count := b.Resize(b.OpConst(ir.SMax, c.args[0][0], 0), ir.I64, ir.ZExt)
	announce := func(index *ir.Value) {
		event := emit.LoadLanes(b, emit.Element(b, c.args[1][0], index, size), ir.Extent{Align: size}, ir.I64, 1)[0]
		b.EmitAux(ir.Notify, ir.Void, ir.Notice{Topic: WaitTopic}, b.Func.Bool(true), event)
	}
	if c.args[0][0].IsConst(1) { // which lets the event's variable become a value
		announce(b.Const(ir.I64, 0))
	} else {
		emit.Loop(b, b.Const(ir.I64, 0), count, b.Const(ir.I64, 1), announce)
	}
	b.Emit(ir.Barrier, ir.Void, b.Const(ir.I32, ir.FenceLocal|ir.FenceGlobal))
	return nil
}
