package cl

import "clinic/internal/memory"

func (s *store) MarkWritten(memory.Range) {}

func (s *store) CopyFrom(at uint64, source *memory.Allocation, from memory.Range) {
	copy(s.Bytes()[at:], source.Bytes()[from.Start:from.End])
}
