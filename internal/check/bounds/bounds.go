// Package bounds finds accesses that lie outside their object, a member array or a row, that come after the end
// of a variable, that are misaligned, or that a buffer's flags or mappings forbid.
//
// The compiler has already given each access a condition that keeps it inside its object, and an ir.Touch
// that describes it. The pass adds its tests at each Touch.
package bounds

import (
	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Check is the main part of the check that --checks calls bounds.
var Check = &check.Check{
	Name:    "bounds",
	Phase:   check.TestValues,
	Enabled: check.WhenChosen(options.Bounds),
	Insert:  insert,
	Rules: []check.Rule{
		{Topic: outsideTopic.Topic, Classify: classifyOutside, Explain: explainOutside, UsesOffset: true},
		{Topic: memberTopic.Topic, Classify: check.AboutObject(finding.OutOfBounds), Explain: explainMember},
		{Topic: alignmentTopic.Topic, Classify: check.AboutObject(finding.Misaligned), Explain: explainMisaligned},
		{Topic: permissionTopic.Topic, Classify: classifyPermission, Explain: explainPermission, UsesOffset: true},
	},
}

// Each notice has the Extent of its access.
var (
	outsideTopic    = ir.NewTopic[check.MemoryArgs]("bounds")
	memberTopic     = ir.NewTopic[memberArgs]("member")
	alignmentTopic  = ir.NewTopic[check.MemoryArgs]("alignment")
	permissionTopic = ir.NewTopic[check.MemoryArgs]("permission")
)

type memberArgs struct {
	check.MemoryArgs
	ArrayStart, ArraySize uint64 // of the member array that the access has left, in bytes
}

// insert reports an access outside its object for that alone, so the other tests apply only inside.
func insert(f *ir.Function, _ *check.Inserted) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.Touch {
			return v
		}
		extent := v.Aux.(ir.Extent)
		object, offset, inside := v.Args[0], v.Args[1], v.Args[2]
		outsideTopic.WithExtent(extent).Emit(b, b.Not(inside), object, offset)

		if len(v.Args) > 3 {
			start, size := v.Args[3], v.Args[4]
			fits := b.Fits(b.Op(ir.Sub, offset, start), extent.Size, size)
			allowed := b.Op(ir.Or, fits, b.OpConst(ir.Eq, size, ir.WholeObject))
			memberTopic.WithExtent(extent).Emit(b, b.All(inside, b.Not(allowed)), object, offset, start, size)
		}

		position := b.Op(ir.Add, offset, b.Info(object, ir.FieldMisalignment))
		misaligned := b.NonZero(b.OpConst(ir.And, position, extent.Align-1))
		alignmentTopic.WithExtent(extent).Emit(b, b.All(inside, misaligned), object, offset)

		mode := uint64(extent.Mode & (ir.Reads | ir.Writes))
		denied := b.NonZero(b.OpConst(ir.And, b.Info(object, ir.FieldDenied), mode))
		permissionTopic.WithExtent(extent).Emit(b, b.All(inside, denied), object, offset)
		return v
	})
}

// OutsideModes returns what the accesses of a tally did outside their object. It is 0 for a tally of any other bug.
func OutsideModes(t *check.Tally) ir.Mode {
	if t.First.Topic != outsideTopic.Topic {
		return 0
	}
	return ir.Mode(t.Flags)
}

// StraysWithinObject reports whether the accesses of a tally left a row or a member, and reached its neighbours.
func StraysWithinObject(t *check.Tally) bool { return t.First.Topic == memberTopic.Topic }
