package check

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// The topics of the bounds check. Each notice has the object and the offset.
var (
	boundsTopic     = ir.NewVariadicTopic[struct{}]("bounds").Topic
	memberTopic     = ir.NewVariadicTopic[struct{}]("member").Topic // and then the array's offset and size
	alignmentTopic  = ir.NewVariadicTopic[struct{}]("alignment").Topic
	permissionTopic = ir.NewVariadicTopic[struct{}]("permission").Topic
)

// insertBounds reports what the conditions of the accesses already prevent, and what they let through
// although it is wrong. An access outside its object is reported for that alone.
func insertBounds(f *ir.Function, _ *Inserted) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.Touch {
			return v
		}
		extent, object, offset, inside := v.Aux.(ir.Extent), v.Args[0], v.Args[1], v.Args[2]
		report := func(topic *ir.Topic, wrong *ir.Value, more ...*ir.Value) {
			notify(b, wrong, ir.Notice{Topic: topic, Extent: extent}, append([]*ir.Value{object, offset}, more...)...)
		}
		hasBits := func(x *ir.Value, bits uint64) *ir.Value {
			return b.Op(ir.And, inside, b.OpConst(ir.Ne, b.OpConst(ir.And, x, bits), 0))
		}
		report(boundsTopic, b.Not(inside))
		if len(v.Args) > 3 {
			start, size := v.Args[3], v.Args[4]
			within := b.Op(ir.Or, b.Fits(b.Op(ir.Sub, offset, start), extent.Size, size), b.OpConst(ir.Eq, size, ir.WholeObject))
			report(memberTopic, b.Op(ir.And, inside, b.Not(within)), start, size)
		}
		report(alignmentTopic, hasBits(b.Op(ir.Add, offset, b.Info(object, ir.FieldSkew)), extent.Align-1))
		report(permissionTopic, hasBits(b.Info(object, ir.FieldDenied), uint64(extent.Mode&(ir.Reads|ir.Writes))))
		return v
	})
}

// nullPage is how far from address 0 an access still counts as one through a null pointer.
const nullPage = 1 << 24

// The marks of accesses outside their object.
const (
	outsideRead  = uint8(ir.Reads)
	outsideWrite = uint8(ir.Writes)
)

func classifyOutside(s *LaunchInfo, t *tally) {
	t.object, t.marks, t.particular = t.first.object(), uint8(t.first.Extent.Mode), t.first.object() == 0
	switch subject, offset := s.Subject(t.object), t.first.offset(); {
	case t.object == 0 && max(offset, -offset) < nullPage, subject.IsBuffer() && subject.View == nil:
		t.kind = finding.NullPointer
	case subject.View != nil && subject.View.Allocation == nil:
		t.kind = finding.UseAfterFree
	default:
		t.kind = finding.OutOfBounds
	}
}

func explainOutside(s *LaunchInfo, t *tally, f *finding.Finding) {
	subject, extent := s.Subject(t.object), t.first.Extent
	if t.object != 0 {
		subject.describe(f)
	}
	switch {
	case t.kind == finding.NullPointer && t.object == 0:
		f.Message = accessTo(extent, "a null pointer")
	case t.kind == finding.NullPointer:
		f.Message = accessTo(extent, subject) + ", which is a null pointer"
	case t.kind == finding.UseAfterFree:
		f.Message = accessTo(extent, subject) + " after its release"
		relateCall(f, "released", "it was released", subject.View.Released)
		f.Hint = "a kernel argument does not keep its buffer alive; release it after the launch is enqueued"
		if subject.View.Shared {
			f.Hint = "clSVMFree does not wait for commands; wait for the launch first, or use clEnqueueSVMFree"
		}
	case t.object == 0:
		f.Message = "out-of-bounds " + accessTo(extent, "an address that is in no object")
		f.Detail = "the pointer was read from memory or made from an integer"
	default:
		f.Message = "out-of-bounds " + accessTo(extent, subject)
		f.Detail = overrun(t.first.offset(), extent.Size, subject.Size, subject.elementSize())
		f.Reach = reach(t, subject.Size, subject.elementSize())
		f.Hint = sizeHint(t, subject)
	}
}

// overrun says where an access lies with respect to something of the given size.
func overrun(offset int64, bytes, size, element uint64) string {
	var where string
	switch {
	case offset < 0:
		where = fmt.Sprintf("%s before the start of %d", finding.Plural(uint64(-offset), "byte"), size)
	case uint64(offset) < size:
		where = fmt.Sprintf("it ends %s past the end of %d", finding.Plural(uint64(offset)+bytes-size, "byte"), size)
	default:
		where = fmt.Sprintf("%s past the end of %d", finding.Plural(uint64(offset)-size, "byte"), size)
	}
	if element == 0 {
		return where
	}
	return fmt.Sprintf("element %d of %d: %s", elementAt(offset, element), size/element, where)
}

func elementAt(offset int64, size uint64) int64 {
	if offset < 0 {
		return (offset+1)/int64(size) - 1
	}
	return offset / int64(size)
}

// reach says how far the events of a site strayed, if further than the first.
func reach(t *tally, size, element uint64) string {
	farthest := t.highest
	if -t.lowest > t.highest-int64(size) {
		farthest = t.lowest
	}
	switch first := t.first.offset(); {
	case first <= farthest && farthest < first+int64(t.first.Extent.Size):
		return ""
	case element == 0:
		return fmt.Sprintf("reaching byte %d", farthest)
	}
	return fmt.Sprintf("reaching element %d", elementAt(farthest, element))
}

// sizeHint suggests a size, unless the index looks wild.
func sizeHint(t *tally, subject Subject) string {
	const plausible = 64
	switch {
	case subject.Param == nil || t.lowest < 0 || t.needed <= 0 || uint64(t.needed)/plausible > subject.Size:
		return ""
	case subject.View != nil && subject.View.SubBuffer:
		return fmt.Sprintf("'%s' is a sub-buffer, which ends before its parent does; this launch needs %d bytes", subject.Name, t.needed)
	}
	return fmt.Sprintf("this launch needs %d bytes", t.needed)
}

func explainMember(s *LaunchInfo, t *tally, f *finding.Finding) {
	subject, start, size := s.Subject(t.object), t.first.args[2], t.first.args[3]
	subject.describe(f)
	name, element := "an array member", uint64(0)
	for outer, offset := range subject.Type.Enclosing(start) {
		if member := outer.MemberAt(offset); member != nil && member.Offset == offset && member.Type.Size == size && member.Type.Kind == ir.ArrayData {
			name, element = fmt.Sprintf("member '%s'", member.Name), innermost(member.Type).Size
		}
	}
	f.Message = "out-of-bounds " + accessTo(t.first.Extent, name+" of "+subject.String())
	f.Detail = overrun(t.first.offset()-int64(start), t.first.Extent.Size, size, element) + ", in another part of the same object"
}

func explainMisaligned(s *LaunchInfo, t *tally, f *finding.Finding) {
	subject, extent := s.Subject(t.object), t.first.Extent
	subject.describe(f)
	f.Message = "misaligned " + accessTo(extent, subject)
	f.Detail = fmt.Sprintf("byte %d is not a multiple of %d", t.first.offset(), extent.Align)
	if subject.View != nil && subject.View.Shared {
		f.Detail = fmt.Sprintf("the address of byte %d is not a multiple of %d", t.first.offset(), extent.Align)
	}
	if element := subject.elementSize(); element != 0 && element < extent.Size && extent.Mode&ir.Atomically == 0 {
		f.Hint = "vloadN and vstoreN need only the alignment of one element"
	}
}

// Denied returns the ir.FieldDenied of a buffer: the accesses that need a closer look.
func Denied(view *memory.View) (modes ir.Mode) {
	if view.ReadOnly || view.Protected || len(view.Mappings) > 0 {
		modes |= ir.Writes
	}
	if view.WriteOnly || slices.ContainsFunc(view.Mappings, func(m memory.Mapping) bool { return m.Writable }) {
		modes |= ir.Reads
	}
	return modes
}

const protected = "in memory that the host cannot write either"

// violation returns the flag or else the mapping that forbids an access, if there is one.
func violation(view *memory.View, e *event) (flag string, mapping *memory.Mapping) {
	writes := e.Extent.Mode&ir.Writes != 0
	switch {
	case writes && view.Protected:
		return protected, nil
	case writes && view.ReadOnly:
		return "CL_MEM_READ_ONLY", nil
	case e.Extent.Mode&ir.Reads != 0 && view.WriteOnly:
		return "CL_MEM_WRITE_ONLY", nil
	}
	start := view.Offset + uint64(e.offset())
	for i, m := range view.Mappings {
		if (writes || m.Writable) && m.Overlaps(memory.Range{Start: start, End: start + e.Extent.Size}) {
			return "", &view.Mappings[i]
		}
	}
	return "", nil
}

func classifyPermission(s *LaunchInfo, t *tally) {
	if flag, mapping := violation(s.Subject(t.first.object()).View, &t.first); flag != "" || mapping != nil {
		t.kind, t.object, t.particular = finding.AccessViolation, t.first.object(), mapping != nil
	}
}

func explainPermission(s *LaunchInfo, t *tally, f *finding.Finding) {
	subject := s.Subject(t.object)
	subject.describe(f)
	f.Message = accessTo(t.first.Extent, subject)
	flag, mapping := violation(subject.View, &t.first)
	if mapping == nil {
		f.Message += ", whose buffer is " + flag
		if f.Hint = "create the buffer with CL_MEM_READ_WRITE; the flags say what kernels may do"; flag == protected {
			f.Hint = "const data, a string literal and a mapping without PROT_WRITE are read-only; the write is lost when the launch ends"
		}
		return
	}
	f.Message += " while the host has it mapped"
	relateCall(f, "mapped", "it was mapped", mapping.Call)
	f.Hint = "enqueue clEnqueueUnmapMemObject before the launch"
}
