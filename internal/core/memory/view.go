package memory

import (
	"slices"

	"clinic/internal/core/finding"
)

// A Range is the bytes from Start up to End.
type Range struct{ Start, End uint64 }

// Overlaps reports whether the ranges share a byte.
func (r Range) Overlaps(other Range) bool { return r.Start < other.End && other.Start < r.End }

// Contains reports whether all of another range lies in this one.
func (r Range) Contains(other Range) bool { return r.Start <= other.Start && other.End <= r.End }

// Size returns the number of bytes.
func (r Range) Size() uint64 { return r.End - r.Start }

// Within returns the bytes that the ranges share, which may be none.
func (r Range) Within(other Range) Range {
	start := max(r.Start, other.Start)
	return Range{start, max(start, min(r.End, other.End))}
}

// Inner returns the aligned units of a size that lie wholly in the range, which may be none.
func (r Range) Inner(unit uint64) Range {
	start := (r.Start + unit - 1) / unit * unit
	return Range{start, max(start, r.End/unit*unit)}
}

// Moved returns the range as it lies after an origin has moved from one place to another.
func (r Range) Moved(from, to uint64) Range { return Range{r.Start - from + to, r.End - from + to} }

// A View is a buffer or a sub-buffer as a kernel finds it when a launch starts.
type View struct {
	Allocation   *Allocation // nil once released
	Offset, Size uint64      // within the allocation
	SubBuffer    bool
	Shared       bool // it is shared virtual memory, whose addresses the host knows
	InHostMemory bool // CL_MEM_USE_HOST_PTR

	ReadOnly, WriteOnly bool // CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY
	// Protected says that the host's memory is read-only.
	// If the kernel may write, the allocation is a copy of that memory, and ReadOnly is set.
	Protected bool
	Mappings  []Mapping

	Created  finding.HostCall // nil if unknown
	Released finding.HostCall
	// HostFreed says that the buffer is alive, and that Released is where the host freed its memory.
	HostFreed bool
}

// Range returns the view's bytes within its allocation.
func (v *View) Range() Range { return Range{v.Offset, v.Offset + v.Size} }

// HostMayWrite reports whether the host program can change the bytes without a command.
func (v *View) HostMayWrite() bool {
	return v.Shared || v.InHostMemory || slices.ContainsFunc(v.Mappings, func(m Mapping) bool { return m.Writable })
}

// A Mapping is a part of an allocation that the host has mapped.
type Mapping struct {
	Range    // within the allocation
	Writable bool
	Call     finding.HostCall
}

// MayBeUnwritten reports whether the view, which may be nil, may have bytes that nobody has written.
func (v *View) MayBeUnwritten() bool {
	return v != nil && v.Allocation != nil && !v.Allocation.IsWritten(v.Range())
}
