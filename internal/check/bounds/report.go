package bounds

import (
	"fmt"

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
		f.Detail = describeOverrun(t.First.Offset(), extent.Size, subject.Size, subject.ElementSize())
		f.Reach = describeFarthest(t, subject.Size, subject.ElementSize())
		f.Hint = sizeHint(t, subject)
	}
}

// describeOverrun says where an access of some bytes lies with respect to something of the given size.
// The size of an element is 0 if the user does not count in elements.
func describeOverrun(offset int64, bytes, size, element uint64) string {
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
	return fmt.Sprintf("element %d of %d: %s", check.ElementAt(offset, element), size/element, where)
}

// describeFarthest says how far outside the object the events of a tally went, if that is farther than the first.
func describeFarthest(t *check.Tally, size, element uint64) string {
	farthest := t.Highest
	if -t.Lowest > t.Highest-int64(size) {
		farthest = t.Lowest
	}
	switch first := t.First.Offset(); {
	case first <= farthest && farthest < first+int64(t.First.Extent.Size):
		return ""
	case element == 0:
		return fmt.Sprintf("reaching byte %d", farthest)
	}
	return fmt.Sprintf("reaching element %d", check.ElementAt(farthest, element))
}

// sizeHint suggests a size for an argument, unless the index is so far out that it is more likely wrong itself.
func sizeHint(t *check.Tally, subject check.Subject) string {
	const plausibleFactor = 64
	if subject.Param == nil || t.Lowest < 0 || t.Needed <= 0 || uint64(t.Needed)/plausibleFactor > subject.Size {
		return ""
	}
	hint := fmt.Sprintf("this launch needs %d bytes", t.Needed)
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
	var element uint64
	if member := findArray(subject.Type, args.ArrayStart, args.ArraySize); member != nil {
		name = fmt.Sprintf("member '%s'", member.Name)
		element = check.Innermost(member.Type).Size
	} else if row := findRow(subject.Type, args.ArrayStart, args.ArraySize); row != nil {
		element = check.Innermost(row).Size
	}
	f.Message = "out-of-bounds " + check.AccessTo(t.First.Extent, name+" of "+subject.String())
	f.Detail = describeOverrun(args.Offset-int64(args.ArrayStart), t.First.Extent.Size, args.ArraySize, element)
	f.Detail += ", in another part of the same object"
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
