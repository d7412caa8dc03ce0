package cl

import (
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
)

// Unified shared memory (USM) is Intel's form of shared virtual memory, on which SYCL builds. Its blocks are SVM blocks
// here. One of the device's is coarse-grained, so that its unwritten bytes are known and the host must keep out of it.
// The others are fine-grained.
var unifiedKind = &Kind{Noun: "USM block", Release: "clMemFreeINTEL"}

// A UnifiedType says who owns a USM block. The values are in the order of cl_unified_shared_memory_type_intel.
type UnifiedType uint8

// The types.
const (
	NotUnified UnifiedType = iota
	HostMemory
	DeviceMemory
	SharedMemory
	unifiedTypes
)

// Unified is what the host has said of a USM block when it allocated that.
type Unified struct {
	Type      UnifiedType
	HasDevice bool
	Flags     uint64 // of CL_MEM_ALLOC_FLAGS_INTEL, which are only hints
}

func (b *Buffer) isUnified() bool { return b.unified.Type != NotUnified }

// AllocateUnified creates a USM block. An alignment of 0 suits every type.
func (c *Context) AllocateUnified(at finding.HostCall, u Unified, size uint64, alignment uint32) (Address, error) {
	if err := c.platform.require(device.UnifiedMemory, InvalidOperation, device.UnifiedMemory); err != nil {
		return 0, err
	}
	flags := FineGrained
	if u.Type == DeviceMemory {
		flags = 0
	}
	return c.allocateBlock(at, flags, size, alignment, u)
}

// FindUnified describes the USM block that holds an address. For any other address, all results are zero.
func (c *Context) FindUnified(address Address) (u Unified, start Address, size uint64) {
	b := c.platform.shared.blockHolding(address)
	if b == nil || b.retired() || b.Context != c || !b.isUnified() {
		return Unified{}, 0, 0
	}
	return b.unified, Address(b.addresses().Start), b.Size
}

// FreeWhenUnused waits for the commands that use a block, and then frees it. Any kernel may reach the block through a
// stored pointer, so it waits for all that can run.
func (c *Context) FreeWhenUnused(at finding.HostCall, address Address) error {
	if address == 0 {
		return nil
	}
	b, err := c.blockToFree(address)
	if err != nil {
		return err
	}
	p := c.platform
	for s := &p.scheduler; s.canRun() || s.running != nil || b.hasPendingCommand(); {
		if s.running != nil {
			s.running.awaited = true
		}
		p.runNextOrWait()
	}
	if b.lastUse != nil {
		p.await(b.lastUse)
	}
	return c.FreeSVM(at, address)
}

// hasPendingCommand reports whether a command that has not ended was given a block, as an operand or in a list.
func (b *Buffer) hasPendingCommand() bool {
	for l := range b.platform.shared.listing {
		if l.kernel.Program.Context == b.Context && l.listed.has(b) {
			return true
		}
	}
	return b.platform.scheduler.pending > 0 && b.uses > b.buffers
}

// CopyUnified enqueues a copy between two pointers.
func (r *Request) CopyUnified(target, source Address, size uint64) (*Event, error) {
	return r.copyShared(commandUSMCopy, target, source, size)
}

// FillUnified enqueues the repetition of a pattern at a pointer.
func (r *Request) FillUnified(pointer, pattern Address, patternSize, size uint64) (*Event, error) {
	return r.fillShared(commandUSMFill, "dst_ptr", pointer, pattern, patternSize, size)
}

// MigrateUnified enqueues the move of shared memory, which here stays where it is.
func (r *Request) MigrateUnified(pointer Address, size, flags uint64) (*Event, error) {
	part, err := r.sharedOperand("ptr", pointer, size, true)
	if err != nil {
		return nil, err
	}
	if err := checkMigration(1, flags); err != nil {
		return nil, err
	}
	return r.migrate(commandUSMMigrate, []operand{part}, flags)
}

// AdviseUnified enqueues advice on the use of shared memory, which has no effect here.
func (r *Request) AdviseUnified(pointer Address, size uint64) (*Event, error) {
	if _, err := r.sharedOperand("ptr", pointer, size, false); err != nil {
		return nil, err
	}
	return r.enqueue(&Event{Type: commandUSMAdvise}, nil)
}
