package cl

import (
	"clinic/internal/core/memory"
	"clinic/internal/opencl/hostmemory"
)

// shield gives a kernel that may write a view a copy of it, if the memory is read-only, as a fault in machine code would end the process.
func (s *launchState) shield(view *memory.View) {
	original := view.Allocation
	if original == nil || view.Size == 0 {
		return
	}
	if start := original.Address() + view.Offset; !view.Shared { // of shared memory it is known
		view.Protected = !hostmemory.Writable(start) || !hostmemory.Writable(start+view.Size-1)
	}
	if !view.Protected {
		return
	}
	if s.copies[original] == nil {
		if s.copies == nil {
			s.copies = map[*memory.Allocation]*memory.Allocation{}
		}
		contents := original.Part(memory.Range{End: original.Size()}, memory.Reading)
		spare := memory.Reserve(original.Size(), true)
		s.copies[original] = spare
		copy(spare.Bytes(), contents)
		spare.MarkWritten(memory.Range{End: original.Size()})
		spare.PoseAt(original.Address())
	}
	view.Allocation, view.ReadOnly = s.copies[original], true
}

// shieldFound is shield for a view that the running kernel has reached by address alone.
func (s *launchState) shieldFound(view memory.View) *memory.View {
	if s.current.kernel.Code.WritesFound() {
		s.shield(&view)
	}
	return &view
}

func (s *launchState) dropCopies() {
	for _, spare := range s.copies {
		spare.Free()
	}
	s.copies = nil
}
