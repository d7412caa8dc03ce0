package bounds

import (
	"fmt"
	"strings"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// nullPage is how far from address 0 an access still counts as one through a null pointer.
const nullPage = 1 << 24

var (
	nearNull    = engine.Span{First: 1 - nullPage, Last: nullPage - 1}
	farFromNull = engine.Span{First: nullPage, Last: -nullPage}
)

// classifyOutside keeps the mode of the access as the tally's flags.
func classifyOutside(info *check.LaunchInfo, t *check.Tally) {
	t.Object = t.First.Object()
	t.Flags = uint8(t.First.Extent.Mode)
	isNull := t.Object == 0 && nearNull.Has(t.First.Offset()) // without an object, the offset is an address
	switch {
	case isNull:
		t.Alike = nearNull
	case t.Object == 0:
		t.Alike = farFromNull
	}

	subject := info.Subject(t.Object)
	switch {
	case t.Object != 0 && subject.Space == ir.Private:
		classifyOutsideVariable(t, subject.Size)
	case isNull, subject.IsBuffer() && subject.View == nil:
		t.Kind = finding.NullPointer
	case subject.View != nil && subject.View.Allocation == nil:
		t.Kind = finding.UseAfterFree
	default:
		t.Kind = finding.OutOfBounds
	}
}

// classifyOutsideVariable tells an overrun from an access that fits, and so has come after the variable's end.
func classifyOutsideVariable(t *check.Tally, size uint64) {
	t.Kind = finding.OutOfBounds
	fitting := engine.Span{First: 0, Last: int64(size) - int64(t.First.Extent.Size)}
	switch {
	case fitting.Last < 0:
	case fitting.Has(t.First.Offset()):
		t.Kind = finding.UseAfterFree
		t.Alike = fitting
	default:
		t.Alike = engine.Span{First: fitting.Last + 1, Last: -1} // it wraps around, to hold all other offsets
	}
}

func explainOutside(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	subject := info.Subject(t.Object)
	extent := t.First.Extent
	if t.Object != 0 {
		subject.Describe(f)
	}
	switch {
	case t.Kind == finding.NullPointer && t.Object == 0:
		f.Message = check.AccessTo(extent, "a null pointer")
	case t.Kind == finding.NullPointer:
		f.Message = check.AccessTo(extent, subject) + ", which is a null pointer"
	case t.Kind == finding.UseAfterFree && subject.View == nil:
		f.Message = check.AccessTo(extent, subject) + " after the end of its scope"
		f.Hint = "a pointer does not keep a variable alive; declare it in the caller or in an outer block"
	case t.Kind == finding.UseAfterFree:
		f.Message = check.AccessTo(extent, subject) + " after its release"
		check.RelateCall(f, "released", "it was released", subject.View.Released)
		f.Hint = "a kernel argument does not keep its buffer alive; release it after the launch is enqueued"
		if subject.View.HostFreed {
			f.Hint = "CL_MEM_USE_HOST_PTR makes no copy: keep the memory for as long as the buffer, " +
				"or use CL_MEM_COPY_HOST_PTR"
		}
		if subject.View.Shared {
			f.Hint = "clSVMFree does not wait for commands; wait for the launch first, or use clEnqueueSVMFree"
		}
	case t.Object == 0:
		f.Message = "out-of-bounds " + check.AccessTo(extent, "an address that is in no object")
		f.Detail = "the pointer was read from memory or made from an integer"
	default:
		f.Message = "out-of-bounds " + check.AccessTo(extent, subject)
		f.Detail = describeOverrun(t.First.Offset(), extent.Size, subject.Size, subject.Indexing())
		f.Detail += info.RowAndColumn(subject, t.First.Offset(), t.First.Item)
		f.Reach = describeFarthest(t, subject.Size, subject.Indexing())
		f.Hint = sizeHint(t, subject)
	}
}

// describeOverrun says where an access of some bytes lies with respect to something of the given size.
func describeOverrun(offset int64, bytes, size uint64, x check.Indexing) string {
	// An index of 32 bits that is at most this far below 2³² has most likely wrapped around.
	const wrapped = 1 << 16
	where := x.Name(offset) + " is past the end"
	switch index := check.ElementAt(offset, max(x.Element, 1)); {
	case offset < 0:
		where = x.Name(offset) + " is before the start"
	case uint64(offset) < size:
		excess := finding.Plural(uint64(offset)+bytes-size, "byte")
		where = fmt.Sprintf("the access starts at %s and goes %s past the end", x.Name(offset), excess)
	case len(x.Inner) == 0 && 1<<32-wrapped <= index && index < 1<<32:
		where = fmt.Sprintf("%s, which is %d as an int, is past the end", x.Name(offset), int32(index))
	}
	return where + ": " + describeValid(size, x)
}

// describeValid gives the range of the indices of something of the given size.
func describeValid(size uint64, x check.Indexing) string {
	unit := max(x.Element, 1)
	bytes := finding.Plural(size, "byte")
	switch count := size / unit; {
	case count == 0:
		return fmt.Sprintf("no %s fits in %s", x.Unit(), bytes)
	case count == 1:
		return fmt.Sprintf("only %s is valid (%s)", x.Name(0), bytes)
	case x.Element == 0:
		return fmt.Sprintf("the valid bytes are 0 to %d", size-1)
	default:
		return fmt.Sprintf("the valid elements are %s to %s (%s)", x.Index(0), x.Index(int64((count-1)*unit)), bytes)
	}
}

// describeFarthest says how far outside the object the events of a tally went, if that is farther than the first.
func describeFarthest(t *check.Tally, size uint64, x check.Indexing) string {
	farthest := t.Highest
	if -t.Lowest > t.Highest-int64(size) {
		farthest = t.Lowest
	}
	if first := t.First.Offset(); first <= farthest && farthest < first+int64(t.First.Extent.Size) {
		return ""
	}
	return "reaching " + x.Name(farthest)
}

// sizeHint suggests a size for an argument, unless the index is so far out that it is more likely wrong itself.
func sizeHint(t *check.Tally, subject check.Subject) string {
	const plausibleFactor = 64
	if subject.Param == nil || t.Lowest < 0 || t.Needed <= 0 || uint64(t.Needed)/plausibleFactor > subject.Size {
		return ""
	}
	hint := fmt.Sprintf("this launch needs %d bytes", t.Needed)
	if element := subject.ElementSize(); element > 1 {
		hint += ", for " + finding.Plural((uint64(t.Needed)+element-1)/element, "element")
	}
	if subject.View != nil && subject.View.SubBuffer {
		return fmt.Sprintf("'%s' is a sub-buffer, which ends before its parent does; %s", subject.Name, hint)
	}
	return hint
}

func explainMember(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	args := memberTopic.Args(t.First.Args)
	subject := info.Subject(t.Object)
	subject.Describe(f)
	name := "a row"
	var x check.Indexing
	row := ""
	if member := findArray(subject.Type, args.ArrayStart, args.ArraySize); member != nil {
		name = fmt.Sprintf("member '%s'", member.Name)
		x = check.IndexingOf(member.Type.Element)
	} else if array := findRow(subject.Type, args.ArrayStart, args.ArraySize); array != nil {
		x = check.IndexingOf(array.Element)
		row = nameRow(subject, args.ArrayStart, x)
	}
	f.Message = "out-of-bounds " + check.AccessTo(t.First.Extent, name+" of "+subject.String())
	f.Detail = row + describeOverrun(args.Offset-int64(args.ArrayStart), t.First.Extent.Size, args.ArraySize, x)
	f.Detail += "; the access lands in another part of the same object"
}

// nameRow returns "in row [2], " for the row that starts at an offset, or nothing for a row of an array in a struct.
func nameRow(subject check.Subject, start uint64, row check.Indexing) string {
	whole := subject.Indexing()
	outer := len(whole.Inner) - len(row.Inner) // how many indices select the row
	if whole.Element != row.Element || outer <= 0 {
		return ""
	}
	indices := strings.SplitAfter(whole.Index(int64(start)), "]")
	return "in row " + strings.Join(indices[:outer], "") + ", "
}

// findArray returns the innermost member of a type that is an array and has exactly the given bytes, or nil.
func findArray(t *ir.DataType, start, size uint64) (array *ir.Member) {
	for outer, offset := range t.Enclosing(start) {
		member := outer.MemberAt(offset)
		if member != nil && member.Offset == offset && member.Type.Size == size && member.Type.Kind == ir.ArrayData {
			array = member
		}
	}
	return array
}

// findRow returns the part of a type that is an array and has exactly the given bytes, or nil.
func findRow(t *ir.DataType, start, size uint64) *ir.DataType {
	for part, offset := range t.Enclosing(start) {
		if offset == 0 && part.Size == size && part.Kind == ir.ArrayData {
			return part
		}
	}
	return nil
}

func explainMisaligned(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	subject := info.Subject(t.Object)
	subject.Describe(f)
	extent := t.First.Extent
	f.Message = "misaligned " + check.AccessTo(extent, subject)
	f.Detail = fmt.Sprintf("byte %d is not a multiple of %d", t.First.Offset(), extent.Align)
	if subject.View != nil && subject.View.Shared {
		f.Detail = "the address of " + f.Detail
	}
	if element := subject.ElementSize(); element != 0 && element < extent.Size && extent.Mode&ir.Atomically == 0 {
		f.Hint = "vloadN and vstoreN need only the alignment of one element"
	}
}
