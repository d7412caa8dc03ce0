package cl

import (
	"cmp"
	"math/bits"

	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
)

// A block of shared virtual memory (SVM) is a Buffer that the host knows by its address, and not by a handle. Unlike
// the release of a buffer, clSVMFree takes effect at once, even if a pending command uses the block.
var blockKind = &Kind{Noun: "SVM block", Release: "clSVMFree"}

// sharedMemory holds the platform's SVM blocks. A freed block stays in quarantine for a while. It keeps its addresses
// there, so that the use of a stale pointer can be reported with the places where the block was allocated and freed.
type sharedMemory struct {
	blocks     addressIndex // freed ones included
	freed      []*Buffer    // the quarantine, oldest first
	freedBytes uint64
	// listing holds the pending launches that may reach blocks apart from their arguments.
	listing map[*launch]bool

	toldOfCoarseBounds bool // see warnOfUnknownBounds
}

const (
	maxFreedBlocks = 1024
	maxFreedBytes  = 64 << 20
)

// blockAt returns the block that an address points into or just past, or nil. It may have been freed.
func (s *sharedMemory) blockAt(address Address) *Buffer { return s.blocks.at(address) }

// blockHolding returns the block that holds the byte at an address, or nil. It may have been freed.
func (s *sharedMemory) blockHolding(address Address) *Buffer { return s.blocks.holding(address) }

func (s *sharedMemory) quarantine(b *Buffer) {
	use(b)
	s.freed = append(s.freed, b)
	s.freedBytes += b.Size
	for len(s.freed) > maxFreedBlocks || s.freedBytes > maxFreedBytes {
		oldest := s.freed[0]
		s.freed = s.freed[1:]
		s.freedBytes -= oldest.Size
		endUse(oldest)
	}
}

// AllocateSVM creates a block of shared virtual memory. An alignment of 0 suits every type.
func (c *Context) AllocateSVM(at finding.HostCall, flags MemFlags, size uint64, alignment uint32) (Address, error) {
	if unknown := flags &^ (kernelAccess | FineGrained | SVMAtomics); unknown != 0 {
		return 0, InvalidValue.Because("the flags have the bits %#x, which mean nothing for shared virtual memory",
			unknown)
	}
	if flags&(FineGrained|SVMAtomics) == SVMAtomics {
		return 0, InvalidValue.Because("CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER")
	}
	if err := cmp.Or((flags & kernelAccess).Validate(), c.platform.checkLevel(flags)); err != nil {
		return 0, err
	}
	return c.allocateBlock(at, flags, size, alignment, Unified{})
}

// allocateBlock creates a block with valid flags.
func (c *Context) allocateBlock(
	at finding.HostCall, flags MemFlags, size uint64, alignment uint32, unified Unified,
) (Address, error) {
	if bits.OnesCount32(alignment) > 1 {
		return 0, InvalidValue.Because("the alignment is %d, but must be 0 or a power of two", alignment)
	}
	if err := c.checkSize(size); err != nil {
		return 0, err
	}
	boundary := max(uint64(alignment), memory.Alignment)
	allocation, err := newStorage(size + boundary - memory.Alignment)
	if err != nil {
		return 0, err
	}
	padding := -allocation.Address() % boundary // the distance to the next aligned address
	b := &Buffer{Context: c, Flags: flags, Size: size, offset: padding, storage: allocation, isBlock: true, unified: unified}
	allocation.MarkWritten(memory.Range{End: b.offset})
	if flags&FineGrained != 0 {
		allocation.MarkWritten(memory.Range{End: b.offset + size}) // the host writes it without telling OpenCL
	}
	c.platform.shared.blocks.add(b)
	hold(c)
	c.platform.publish(b, at)
	if flags&FineGrained == 0 {
		allocation.owner = b
		c.platform.beginWatch(allocation)
	}
	return Address(b.addresses().Start), nil
}

// requireSVM refuses a call on a device without shared virtual memory.
func (p *Platform) requireSVM() error {
	return p.require(device.CoarseGrainSVM, InvalidOperation, anySVM)
}

// checkLevel refuses a block of a kind that the device lacks.
func (p *Platform) checkLevel(flags MemFlags) error {
	err := p.requireSVM()
	if err == nil && flags&FineGrained != 0 {
		err = p.require(device.FineGrainSVM, InvalidValue, "CL_DEVICE_SVM_FINE_GRAIN_BUFFER")
	}
	if err == nil && flags&SVMAtomics != 0 {
		err = p.require(device.SVMAtomics, InvalidValue, "CL_DEVICE_SVM_ATOMICS")
	}
	return err
}

// blockToFree returns the live block that starts at an address.
func (c *Context) blockToFree(address Address) (*Buffer, error) {
	switch b := c.platform.shared.blockAt(address); {
	case b == nil:
		return nil, InvalidValue.Because("the pointer is not one that clSVMAlloc returned, nor one of unified shared memory")
	case b.retired():
		return nil, usedAfterFree("the pointer", b)
	case b.offsetOf(address) != 0:
		return nil, InvalidValue.Because("the pointer is %s past the start of its block",
			finding.Plural(b.offsetOf(address), "byte")).
			withRelated(creation(b))
	default:
		return b, c.owns(b, b.Context)
	}
}

func usedAfterFree(what string, b *Buffer) *Error {
	return InvalidValue.Because("%s leads to %s that has been freed", what, b.Kind().withArticle()).
		withKind(finding.UseAfterFree).
		withRelated(related("released", "the block was freed", b.released), creation(b))
}

// FreeSVM frees a block at once, without waiting for commands.
func (c *Context) FreeSVM(at finding.HostCall, address Address) error {
	if address == 0 {
		return nil
	}
	b, err := c.blockToFree(address)
	if err != nil {
		return err
	}
	// A command that has not started yet will find the block freed, and is reported then. One that has started was
	// merely lucky, unless the host has waited for it, or may have learnt of its end through SVM atomics.
	if e := b.lastUse; e != nil && b.Flags&SVMAtomics == 0 && !c.platform.races.host.Covers(e.stamp) {
		free, waiting := b.Kind().Release, "clEnqueueSVMFree"
		if b.isUnified() {
			waiting = "clMemBlockingFreeINTEL"
		}
		c.platform.report(finding.Finding{
			Kind: finding.UseAfterFree, Severity: finding.Error,
			Message: free + " frees a block before the host has waited for a command that uses it",
			Related: []finding.Related{related("other-access", "the command was enqueued", e.created), creation(b)},
			Hint:    free + " does not wait: call clFinish first, or use " + waiting,
		}, at)
	}
	return Release(at, b)
}

// markWritten notes that a command writes some addresses of the host's. That matters only if they lie in a block.
func (s *sharedMemory) markWritten(addresses stridedRange) {
	if b := s.blockHolding(Address(addresses.start)); b != nil && addresses.extent().End <= b.addresses().End {
		for _, row := range addresses.eachRow() {
			b.storage.MarkWritten(memory.Range{
				Start: row.Start - b.storage.Address(), End: row.End - b.storage.Address(),
			})
		}
	}
}
