// Package limit holds launches, memory and programs to what a device can do, whether they come from a host or from a file.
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
	return &Breach{kind, finding.Finding{Kind: FindingKind(d), Severity: finding.Error, Message: fmt.Sprintf(format, args...)}}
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

// FindingKind returns the kind of finding for a broken limit: without a choice of device, the limits are the API's.
func FindingKind(d *device.Device) finding.Kind {
	if d.Chosen == "" {
		return finding.APIMisuse
	}
	return finding.DeviceLimit
}

// Of spells the value of a limit, with the device if the user chose it: "256 on the AMD Radeon HD 7770".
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
	return breach(d, Allocation, "the size is %d bytes, but CL_DEVICE_MAX_MEM_ALLOC_SIZE is %s", size, Of(d, d.MaxAllocation))
}
