// Package limit checks launches, buffers and programs against the limits of a device, such as its local memory or its
// largest work-group. Both a host's calls and launch files use it, so they get the same findings.
package limit

import (
	"fmt"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
)

// A Kind is a class of limits that share an error code.
type Kind uint8

// The kinds of limit.
const (
	Resources Kind = iota // of a kernel
	LocalMemory
	GlobalMemory
	GroupSize
	GroupShape
	GlobalOffset
	Allocation
	Language // what the compiler accepts
)

// A Breach is a limit that has been broken.
type Breach struct {
	Kind Kind
	// Finding has the message, the hint and perhaps a place in the kernel. Work goes on after a warning.
	finding.Finding
}

// Refuses reports whether the device would refuse the work. The breach may be nil.
func (b *Breach) Refuses() bool { return b != nil && b.Severity == finding.Error }

func breach(d *device.Device, kind Kind, format string, args ...any) *Breach {
	return &Breach{kind, finding.Finding{
		Kind: FindingKind(d), Severity: finding.Error, Message: fmt.Sprintf(format, args...),
	}}
}

func (b *Breach) hinting(format string, args ...any) *Breach {
	b.Hint = fmt.Sprintf(format, args...)
	return b
}

func (b *Breach) at(pos *ir.Pos) *Breach {
	if pos != nil {
		b.Stack = finding.Stack{{Function: pos.Function, File: pos.File, Line: pos.Line, Column: pos.Column}}
	}
	return b
}

// FindingKind returns the kind of finding for a broken limit. If the user has not chosen a device, to exceed a limit
// is simply a misuse of the API.
func FindingKind(d *device.Device) finding.Kind {
	if d.Chosen == "" {
		return finding.APIMisuse
	}
	return finding.DeviceLimit
}

// Of formats a limit's value, with the device if the user chose it: "256 on the AMD Radeon HD 7770".
func Of(d *device.Device, value any) string {
	if d.Chosen == "" {
		return fmt.Sprint(value)
	}
	return fmt.Sprintf("%v on the %s", value, d.Name)
}

// Buffer checks the size of a buffer, or of a block of shared virtual memory.
func Buffer(d *device.Device, size uint64) *Breach {
	if size <= d.MaxAllocation {
		return nil
	}
	return breach(d, Allocation, "the size is %d bytes, but CL_DEVICE_MAX_MEM_ALLOC_SIZE is %s",
		size, Of(d, d.MaxAllocation))
}
