package check

import (
	"slices"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// A real device cannot call the host for each event, so it sums them up itself. That is exact
// if all events of a sum would have gone to one tally, which the passes in this file see to.

// A Summary stands for all the events of one notice and class in a launch.
type Summary struct {
	Notify *ir.Value
	First  engine.Item // the lowest
	Args   []uint64    // of its first event
	Count  uint64
	// Lowest and Highest are the extremes of the second argument.
	Lowest, Highest int64
}

// Add records events as Notify would have, one by one.
func (l *Log) Add(s Summary) {
	single := Log{Info: l.Info}
	single.Notify(s.Notify, s.First, s.Args)
	for _, t := range single.tallies {
		t.count, t.lowest, t.highest = s.Count, s.Lowest, s.Highest+int64(t.first.Extent.Size)-1
	}
	l.Merge(&single)
}

// Classify emits an I32 below the given count, which is equal for the events of a notice that may be summed up.
func Classify(b *ir.Builder, notify *ir.Value) (class *ir.Value, count int) {
	f, args := b.Func, notify.Args[1:]
	if len(args) == 0 || args[0].Type != ir.Obj || args[0].Op == ir.Const && args[0].Int != 0 {
		return b.Const(ir.I32, 0), 1
	}
	class, count = b.Reinterpret(args[0], ir.I32), len(f.Objects)
	if len(args) < 2 || args[1].Type != ir.I64 {
		return class, count
	}
	nearNull := b.OpConst(ir.ULt, b.OpConst(ir.Add, args[1], nullPage-1), 2*nullPage-1)
	return b.Select(all(b, nearNull, b.OpConst(ir.Eq, class, 0)), b.Const(ir.I32, uint64(count)), class), count + 1
}

// HasMappings reports whether a launch needs ExcusePermitted.
func HasMappings(views []*memory.View) bool {
	return slices.ContainsFunc(views, func(view *memory.View) bool { return view != nil && len(view.Mappings) > 0 })
}

// ExcusePermitted silences the accesses that stay clear of the mapped parts of buffers, given by object.
func ExcusePermitted(f *ir.Function, views []*memory.View) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !notifies(permissionTopic)(v) {
			return v
		}
		extent, forbidden := v.Aux.(ir.Notice).Extent, f.Bool(false)
		for i, view := range views {
			if view == nil {
				continue
			}
			start := b.OpConst(ir.Add, v.Args[2], view.Offset)
			wrong := f.Bool(view.ReadOnly && extent.Mode&ir.Writes != 0 || view.WriteOnly && extent.Mode&ir.Reads != 0)
			for _, m := range view.Mappings {
				if m.Writable || extent.Mode&ir.Writes != 0 {
					after := b.Op(ir.ULt, b.Const(ir.I64, m.Start), b.OpConst(ir.Add, start, extent.Size))
					wrong = b.Op(ir.Or, wrong, all(b, after, b.OpConst(ir.ULt, start, m.End)))
				}
			}
			forbidden = b.Op(ir.Or, forbidden, all(b, wrong, b.OpConst(ir.Eq, v.Args[1], uint64(i))))
		}
		v.Args[0] = all(b, v.Args[0], forbidden)
		return v
	})
}
