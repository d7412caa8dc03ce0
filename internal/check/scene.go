package check

import (
	"fmt"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// A LaunchInfo is a launch as the user knows it, so that findings can speak in the user's names.
type LaunchInfo struct {
	Kernel    string
	Grid      *engine.Grid
	Wavefront uint64 // the size of one
	// Subject describes an object by its index. Any goroutine may call it.
	Subject func(object uint32) Subject
	// Aliases names the other arguments that share an object's memory, or is empty.
	Aliases func(object uint32) string
	// Found hears, on a thread of the launch, that its log has a finding at a new site, and whether that is the log's first.
	// It may be nil.
	Found func(log *Log, first bool)

	Inserted *Inserted
	ordering ordering
}

// Reset readies the scene for a launch of a kernel.
func (s *LaunchInfo) Reset(kernel string, inserted *Inserted, wavefront uint64) {
	s.Kernel, s.Inserted, s.Wavefront = kernel, inserted, wavefront
	s.ordering.reset()
}

// A Subject is an object in one launch.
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
	space, noun := "__"+s.Space.String(), "variable"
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

// elementSize returns the size of what the user indexes the object by, or 0. Addresses in LDS and GDS count bytes.
func (s Subject) elementSize() uint64 {
	t := s.Type
	if t == nil || s.PerLaunch || s.Title != "" && s.Space == ir.Local || s.Param == nil && t.Kind != ir.ArrayData {
		return 0
	}
	return innermost(t).Size
}

func innermost(t *ir.DataType) *ir.DataType {
	for t.Kind == ir.ArrayData && t.Element != nil {
		t = t.Element
	}
	return t
}

// describe adds the object, and where it came from, to a finding.
func (s Subject) describe(f *finding.Finding) {
	f.Object = &finding.Object{Name: s.Name, Space: s.Space.String(), Size: s.Size}
	if s.PerLaunch {
		f.Object.Space = "gds"
	}
	switch {
	case s.View != nil:
		text := "the buffer was created"
		if s.Name != "" {
			text = fmt.Sprintf("'%s' was created", s.Name)
		}
		relateCall(f, "created", text, s.View.Created)
	case s.Param != nil && s.Param.Kind == ir.LocalParam:
		relateCall(f, "sized", fmt.Sprintf("'%s' was sized", s.Name), s.Set)
	case s.Param != nil:
		relateCall(f, "set", fmt.Sprintf("'%s' was set", s.Name), s.Set)
	case s.Pos != nil && s.Name != "":
		f.Related = append(f.Related, finding.Related{Role: "declared", Text: fmt.Sprintf("'%s' is declared", s.Name), Stack: Stack(s.Pos)})
	}
}

func relateCall(f *finding.Finding, role, text string, call finding.HostCall) {
	if call != nil {
		f.Related = append(f.Related, finding.Related{Role: role, Text: text + " by " + call.Function(), Stack: call.Stack(), Host: true})
	}
}

// Stack returns the frames of a place.
func Stack(pos *ir.Pos) (frames finding.Stack) {
	for ; pos != nil; pos = pos.Caller {
		frames = append(frames, finding.Frame{Function: pos.Function, File: pos.File, Line: pos.Line, Column: pos.Column})
	}
	return frames
}

func (s *LaunchInfo) workItem(item engine.Item) *finding.WorkItem { return WorkItem(s.Grid, item) }

// WorkItem returns the ids of a work-item in a grid.
func WorkItem(grid *engine.Grid, item engine.Item) *finding.WorkItem {
	group, local := engine.Coordinates(item.Group, grid.Groups()), engine.Coordinates(item.Local, grid.Local)
	var global [3]uint64
	for d := range global {
		global[d] = grid.Offset[d] + group[d]*grid.Local[d] + local[d]
	}
	return &finding.WorkItem{Global: global[:grid.Dimensions], Local: local[:grid.Dimensions], Group: group[:grid.Dimensions]}
}

// exists reports whether a work-item is part of the launch. The last groups of a grid may stick out of it.
func (s *LaunchInfo) exists(item engine.Item) bool {
	grid := s.Grid
	group, local := engine.Coordinates(item.Group, grid.Groups()), engine.Coordinates(item.Local, grid.Local)
	for d, size := range grid.Global {
		if group[d]*grid.Local[d]+local[d] >= size {
			return false
		}
	}
	return true
}

// groupSize returns how many work-items of a group exist.
func (s *LaunchInfo) groupSize(number uint64) uint64 {
	size := uint64(1)
	for d, group := range engine.Coordinates(number, s.Grid.Groups()) {
		size *= min(s.Grid.Local[d], s.Grid.Global[d]-group*s.Grid.Local[d])
	}
	return size
}

// verb names an access.
func verb(mode ir.Mode) string {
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

// accessTo describes an access: "write of 4 bytes to" and its target.
func accessTo(extent ir.Extent, target any) string {
	preposition := "from"
	if extent.Mode&ir.Writes != 0 {
		preposition = "to"
	}
	return fmt.Sprintf("%s of %s %s %v", verb(extent.Mode), finding.Plural(extent.Size, "byte"), preposition, target)
}
