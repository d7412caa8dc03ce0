// Package aliasing finds memory that is written through one type and read through another. C lets a compiler assume
// that such accesses do not meet, and so it may move the read before the write.
//
// The front end gives each access its type. Characters, vectors and copies of whole structs have none, as they may reach
// anything. A shadow has, for each byte, the type of the launch's last write. An object with a union in it has no such
// shadow, since OpenCL allows reading any member of a union.
package aliasing

import (
	"fmt"
	"math/bits"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
)

// Check is the check that --checks calls aliasing.
var Check = &check.Check{
	Name:    "aliasing",
	Phase:   check.KeepRecords,
	Enabled: check.WhenChosen(options.Aliasing),
	Insert:  insert,
	Rules:   []check.Rule{{Topic: topic.Topic, Classify: check.AboutObject(finding.Aliasing), Explain: explain}},
}

var (
	// topic has the Extent of the read.
	topic = ir.NewTopic[struct {
		check.MemoryArgs
		Others uint64 // the bytes of the shadow, without the read's own type
	}]("aliasing")
	types = ir.NewShadowField(ir.ShadowKind{Name: "types", Storage: ir.FreshForAliases})
)

func insert(f *ir.Function, inserted *check.Inserted) {
	list, accesses := check.FindAccesses(f)
	addShadows(f, list, inserted.Aliased)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if a := accesses[v]; a != nil {
			checkAccess(b, a)
		}
		if v.Op == ir.Clear {
			if shadow := f.ShadowOf(f.StaticObject(v.Args[0]), types); shadow != nil {
				b.Emit(ir.Clear, ir.Void, f.Object(shadow))
			}
		}
		return v
	})
}

// addShadows gives a shadow to each object that is accessed through several types.
func addShadows(f *ir.Function, accesses []*check.Access, aliased bool) {
	used := map[*ir.Object]ir.AliasType{}
	var inBuffers ir.AliasType
	for _, a := range accesses {
		for _, o := range a.Targets {
			used[o] |= a.Extent.Type
			if aliased && check.IsBuffer(f, o) {
				inBuffers |= a.Extent.Type
			}
		}
	}
	for _, o := range f.Objects {
		all := used[o]
		if check.IsBuffer(f, o) {
			all |= inBuffers
		}
		if all.IsMixed() && !o.Immutable() && !o.Type.HasUnion() {
			f.AddShadow(ir.Shadow{Of: o, Field: types, Granule: 1, Width: 1})
		}
	}
}

func checkAccess(b *ir.Builder, a *check.Access) {
	const everyByte = 0x0101010101010101
	word := ir.IntType(uint(8 * a.Size()))
	own := b.Const(word, uint64(a.Extent.Type)*everyByte)
	shadow, usable := check.ShadowOf(b, a.Object(), types, a.Inside())
	switch {
	case a.Op != ir.Read:
		b.Emit(ir.Write, ir.Void, shadow, a.Offset(), usable, own)
	case a.Extent.Type != 0:
		others := b.Op(ir.And, b.Emit(ir.Read, word, shadow, a.Offset(), usable), b.Not(own))
		topic.WithExtent(a.Extent).Emit(b, b.NonZero(others), a.Object(), a.Offset(), others)
	}
}

func explain(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	subject := info.Subject(t.Object)
	subject.Describe(f)
	written := ir.AliasType(1) << (bits.TrailingZeros64(topic.Args(t.First.Args).Others) % 8)
	f.Message = fmt.Sprintf("%v is read as %v where it was written as %v", subject, t.First.Extent.Type, written)
	f.Detail = fmt.Sprintf("at byte %d; a compiler may assume that the two accesses do not meet", t.First.Offset())
	f.Hint = "read it with the type that wrote it, and use as_type or a union to get at its bits"
}
