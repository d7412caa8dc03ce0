package bounds

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/memory"
)

// A vendor's device cannot call the host for each event, so it sums them up itself, in a check.Summary. That is
// exact if all events of a sum would have gone to one tally. The code that this file emits sees to that.

// Classify emits an I32 below the given count, which is equal for the events of a notice that may be summed up.
// There is a class for each object, and one more for the addresses that count as null pointers.
func Classify(b *ir.Builder, notify *ir.Value) (class *ir.Value, count int) {
	args := notify.Args[1:]
	if len(args) == 0 || args[0].Type != ir.Obj || args[0].Op == ir.Const && args[0].Int != 0 {
		return b.Const(ir.I32, 0), 1
	}
	class = b.Reinterpret(args[0], ir.I32)
	count = len(b.Func.Objects)
	if len(args) < 2 || args[1].Type != ir.I64 {
		return class, count
	}
	nearNull := b.OpConst(ir.ULt, b.OpConst(ir.Add, args[1], nullPage-1), 2*nullPage-1)
	isNull := b.All(nearNull, b.OpConst(ir.Eq, class, 0))
	return b.Select(isNull, b.Const(ir.I32, uint64(count)), class), count + 1
}

// HasMappings reports whether a launch needs ExcusePermitted.
func HasMappings(views []*memory.View) bool {
	return slices.ContainsFunc(views, func(view *memory.View) bool { return view != nil && len(view.Mappings) > 0 })
}

// ExcusePermitted silences the accesses that stay clear of the mapped parts of buffers.
// It takes their views by object.
func ExcusePermitted(f *ir.Function, views []*memory.View) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !permissionTopic.Matches(v) {
			return v
		}
		object, offset := permissionTopic.Operand(v, "Object"), permissionTopic.Operand(v, "Offset")
		forbidden := f.Bool(false)
		for i, view := range views {
			if view != nil {
				violates := emitViolation(b, view, v.Notice().Extent, offset)
				forbidden = b.Op(ir.Or, forbidden, b.All(violates, b.OpConst(ir.Eq, object, uint64(i))))
			}
		}
		v.Args[0] = b.All(v.Args[0], forbidden)
		return v
	})
}

// emitViolation emits the test of whether a buffer's flags or mappings forbid an access.
func emitViolation(b *ir.Builder, view *memory.View, extent ir.Extent, offset *ir.Value) *ir.Value {
	reads, writes := extent.Mode&ir.Reads != 0, extent.Mode&ir.Writes != 0
	start := b.OpConst(ir.Add, offset, view.Offset)
	violates := b.Func.Bool(view.ReadOnly && writes || view.WriteOnly && reads)
	for _, m := range view.Mappings {
		if m.Writable || writes {
			endsAfterStart := b.Op(ir.ULt, b.Const(ir.I64, m.Start), b.OpConst(ir.Add, start, extent.Size))
			violates = b.Op(ir.Or, violates, b.All(endsAfterStart, b.OpConst(ir.ULt, start, m.End)))
		}
	}
	return violates
}
