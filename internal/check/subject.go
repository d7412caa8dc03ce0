package check

import (
	"fmt"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// A Subject is an object in one launch, as a finding speaks of it.
type Subject struct {
	*ir.Object
	Address, Size uint64
	Family        uint64 // see ir.FieldFamily
	// View is the memory of a buffer, and nil if the host passed a null pointer.
	View *memory.View
	// Set is the call that gave a parameter its value. It may be nil.
	Set finding.HostCall
}

// String names the object: "__local argument 'sums'".
func (s Subject) String() string {
	space := "__" + s.Space.String()
	noun := "variable"
	switch {
	case s.Title != "":
		return s.Title
	case s.Param == nil && s.View != nil && s.View.Shared:
		return "a block of shared virtual memory"
	case s.Param == nil && s.View != nil:
		return "a buffer that is no argument of the kernel"
	case s.Name == "":
		return "a " + s.Space.String() + " temporary"
	case s.Param != nil && s.Param.Kind == ir.ImageParam:
		return fmt.Sprintf("image '%s'", s.Name)
	case s.Param != nil:
		noun = "argument"
	case s.Type != nil && s.Type.Kind == ir.ArrayData:
		noun = "array"
	}
	if s.Space == ir.Private {
		space = "private"
	}
	return fmt.Sprintf("%s %s '%s'", space, noun, s.Name)
}

// ElementSize returns the size of what the user indexes the object by, or 0 if the user counts its bytes.
// Assembly does that for local and per-launch memory, which have titles.
func (s Subject) ElementSize() uint64 {
	countsBytes := s.Title != "" && (s.Space == ir.Local || s.PerLaunch)
	if s.Type == nil || countsBytes || s.Param == nil && s.Type.Kind != ir.ArrayData {
		return 0
	}
	return Innermost(s.Type).Size
}

// Innermost returns the type of the elements of an array of any number of dimensions. Any other type stays as it is.
func Innermost(t *ir.DataType) *ir.DataType {
	for t.Kind == ir.ArrayData && t.Element != nil {
		t = t.Element
	}
	return t
}

// ElementAt returns the index of the element that holds a byte. Both are negative before the start of the object.
func ElementAt(offset int64, elementSize uint64) int64 {
	if offset < 0 {
		return (offset+1)/int64(elementSize) - 1
	}
	return offset / int64(elementSize)
}

// Describe adds the object, and where it came from, to a finding.
func (s Subject) Describe(f *finding.Finding) {
	f.Object = &finding.Object{Name: s.Name, Space: s.SpaceName(), Size: s.Size}
	switch {
	case s.View != nil:
		text := "the buffer was created"
		if s.Name != "" {
			text = fmt.Sprintf("'%s' was created", s.Name)
		}
		RelateCall(f, "created", text, s.View.Created)
	case s.Param != nil && s.Param.Kind == ir.LocalParam:
		RelateCall(f, "sized", fmt.Sprintf("'%s' was sized", s.Name), s.Set)
	case s.Param != nil:
		RelateCall(f, "set", fmt.Sprintf("'%s' was set", s.Name), s.Set)
	case s.Pos != nil && s.Name != "":
		text := fmt.Sprintf("'%s' is declared", s.Name)
		f.Related = append(f.Related, finding.Related{Role: "declared", Text: text, Stack: Stack(s.Pos)})
	}
}

// RelateCall adds a call of the host's to a finding, unless the call is nil.
func RelateCall(f *finding.Finding, role, text string, call finding.HostCall) {
	if call != nil {
		text += " by " + call.Function()
		f.Related = append(f.Related, finding.Related{Role: role, Text: text, Stack: call.Stack(), Host: true})
	}
}

// AccessName returns what messages call an access, such as "atomic read".
func AccessName(mode ir.Mode) string {
	switch {
	case mode&ir.Atomically != 0 && mode&ir.Writes != 0:
		return "atomic update"
	case mode&ir.Atomically != 0:
		return "atomic read"
	case mode&ir.Writes != 0:
		return "write"
	}
	return "read"
}

// AccessTo describes an access and its target: "write of 4 bytes to __global argument 'out'".
func AccessTo(extent ir.Extent, target any) string {
	preposition := "from"
	if extent.Mode&ir.Writes != 0 {
		preposition = "to"
	}
	size := finding.Plural(extent.Size, "byte")
	return fmt.Sprintf("%s of %s %s %v", AccessName(extent.Mode), size, preposition, target)
}
