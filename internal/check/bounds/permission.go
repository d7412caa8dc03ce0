package bounds

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// A buffer's flags may forbid reads or writes, and so may a mapping of some of its bytes. The kernel tests only
// whether accesses of that mode are forbidden anywhere in the buffer. The host then looks at the bytes.

// Denied returns the ir.FieldDenied of a buffer: the modes of access that are forbidden in some part of it.
func Denied(view *memory.View) (modes ir.Mode) {
	if view.ReadOnly || view.Protected || len(view.Mappings) > 0 {
		modes |= ir.Writes
	}
	if view.WriteOnly || slices.ContainsFunc(view.Mappings, func(m memory.Mapping) bool { return m.Writable }) {
		modes |= ir.Reads
	}
	return modes
}

// protected takes the place of a flag's name for a buffer in read-only host memory.
const protected = "in memory that the host cannot write either"

// violation returns the flag or else the mapping that forbids an access, if there is one.
func violation(view *memory.View, e *check.Event) (flag string, mapping *memory.Mapping) {
	writes := e.Extent.Mode&ir.Writes != 0
	switch {
	case writes && view.Protected:
		return protected, nil
	case writes && view.ReadOnly:
		return "CL_MEM_READ_ONLY", nil
	case e.Extent.Mode&ir.Reads != 0 && view.WriteOnly:
		return "CL_MEM_WRITE_ONLY", nil
	}
	start := view.Offset + uint64(e.Offset())
	for i, m := range view.Mappings {
		if (writes || m.Writable) && m.Overlaps(memory.Range{Start: start, End: start + e.Extent.Size}) {
			return "", &view.Mappings[i]
		}
	}
	return "", nil
}

func classifyPermission(info *check.LaunchInfo, t *check.Tally) {
	view := info.Subject(t.First.Object()).View
	flag, mapping := violation(view, &t.First)
	if flag == "" {
		narrowToMappings(&t.Alike, view, &t.First)
	}
	if flag == "" && mapping == nil {
		return
	}
	t.Kind = finding.AccessViolation
	t.Object = t.First.Object()
}

// narrowToMappings leaves in a span the offsets at which an access overlaps the same mappings as that of an event.
func narrowToMappings(span *engine.Span, view *memory.View, e *check.Event) {
	for _, m := range view.Mappings {
		firstInside := int64(m.Start-view.Offset) - int64(e.Extent.Size) + 1
		firstBeyond := int64(m.End - view.Offset)
		for _, edge := range [...]int64{firstInside, firstBeyond} {
			if edge <= e.Offset() {
				span.First = max(span.First, edge)
			} else {
				span.Last = min(span.Last, edge-1)
			}
		}
	}
}

func explainPermission(info *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	subject := info.Subject(t.Object)
	subject.Describe(f)
	f.Message = check.AccessTo(t.First.Extent, subject)
	flag, mapping := violation(subject.View, &t.First)
	if mapping != nil {
		f.Message += " while the host has it mapped"
		check.RelateCall(f, "mapped", "it was mapped", mapping.Call)
		f.Hint = "enqueue clEnqueueUnmapMemObject before the launch"
		return
	}
	f.Message += ", whose buffer is " + flag
	f.Hint = "create the buffer with CL_MEM_READ_WRITE; the flags say what kernels may do"
	if flag == protected {
		f.Hint = "const data, a string literal and a mapping without PROT_WRITE are read-only; " +
			"the write is lost when the launch ends"
	}
}
