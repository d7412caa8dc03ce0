package hostmemory

// #include "guards.h"
import "C"

import (
	"sync/atomic"
	"unsafe"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/report/hoststack"
)

var attached bool

// Attach lets the package see the host's faults and its calls of free, if the preloaded library is there. It must be
// called once, while the handler for SIGSEGV is still that of this process's Go runtime.
func Attach() { attached = bool(C.clinic_start_guarding()) }

// A Guard protects pages, so that the host's accesses to them become incidents. An access by Go code opens the pages
// without an incident. A kernel's machine code must not touch them.
type Guard struct {
	Pages  memory.Range
	number C.int
}

// NewGuard protects whole pages that are readable and writable, and have no guard. It returns nil if it cannot.
func NewGuard(pages memory.Range, readable bool) *Guard {
	if !attached || pages.Start >= pages.End {
		return nil
	}
	number := C.clinic_guard(C.uintptr_t(pages.Start), C.uintptr_t(pages.End), C.bool(readable))
	if number < 0 {
		return nil
	}
	return &Guard{pages, number}
}

// HostBypassesLibc reports whether the host may pass its memory to the system in ways that fail on a guarded page, as
// MPI and io_uring do, and a program in Go. Such a host must get no guard on memory that it may rightly use.
func HostBypassesLibc() bool { return bool(C.clinic_host_bypasses_libc()) }

// Lift ends the protection.
func (g *Guard) Lift() { C.clinic_lift_guard(g.number) }

// WatchableBlock returns the live block from malloc that holds an address, if Watch can be used on it.
func WatchableBlock(address uint64) (memory.Range, bool) {
	if !attached {
		return memory.Range{}, false
	}
	block := trackedBlock(address)
	return block.Range, block.Start != 0 && address < block.End
}

// Watch turns the host's freeing of a block into an incident. The memory then stays valid until Unwatch.
func Watch(block memory.Range) { C.clinic_heap_watch(C.uintptr_t(block.Start)) }

// Unwatch ends Watch, and frees the block if the host has tried to.
func Unwatch(block memory.Range) { C.clinic_heap_unwatch(C.uintptr_t(block.Start)) }

// An Act is what the host has done in an incident.
type Act int

// The acts.
const (
	Read  Act = C.CLINIC_READ
	Write Act = C.CLINIC_WRITE
	Free  Act = C.CLINIC_FREE
)

// An Incident is an access of the host's to a guarded page, or its freeing of a watched block.
type Incident struct {
	Act Act
	// Bytes start at the block that is freed, or at the first byte that is known to be accessed.
	Bytes memory.Range
	At    finding.HostCall
}

// HasIncidents reports whether any are waiting. It costs one load.
func HasIncidents() bool {
	return atomic.LoadUint32((*uint32)(unsafe.Pointer(&C.clinic_incident_count))) > 0
}

// TakeIncidents returns those that are waiting, oldest first.
func TakeIncidents() (incidents []Incident) {
	raw := new(C.struct_clinic_incident)
	for C.clinic_take_incident(raw) {
		function := "the host"
		if Act(raw.act) == Free {
			function = "free"
		}
		origin := hoststack.Origin{
			PC: uintptr(raw.pc), StackPointer: uintptr(raw.stack_pointer), FramePointer: uintptr(raw.frame_pointer),
		}
		stack := C.GoBytes(unsafe.Pointer(&raw.stack), C.int(raw.stack_size))
		incidents = append(incidents, Incident{
			Act:   Act(raw.act),
			Bytes: memory.Range{Start: uint64(raw.address), End: uint64(raw.address + raw.size)},
			At:    hoststack.FromCopy(function, origin, stack),
		})
	}
	return incidents
}
