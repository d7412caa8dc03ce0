package cl

// This file finds the memory behind an address for a kernel that is running: a buffer, a block of shared virtual
// memory, or memory that the host has allocated by itself.

import (
	"slices"
	"strings"

	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/opencl/hostmemory"
)

// pointerView returns the host memory that a pointer argument leads into, and the pointer's offset in that memory.
func (x *execution) pointerView(pointer Address) (view memory.View, offset uint64) {
	region, found := x.launch.borrowedBlock(uint64(pointer))
	if !found {
		region, found = x.findHostMemory(uint64(pointer))
	}
	if !found || region.Freed {
		return memory.View{Shared: true}, 0
	}
	return x.hostView(region), uint64(pointer) - region.Start
}

// findHostMemory returns the region around an address. A guard would make it look like memory that cannot be accessed.
func (x *execution) findHostMemory(address uint64) (hostmemory.Region, bool) {
	x.launch.event.platform.takeAddresses(memory.Range{Start: address, End: address + 1}, true)
	return x.hostMemory.Find(address)
}

// findMemory is kernel.Launch.Find. The kernel's threads call it, without the lock, for a pointer that they have
// loaded from memory. What it finds stays alive until the launch ends.
func (x *execution) findMemory(address uint64) *memory.View {
	e := &x.launch.event
	e.platform.mu.Lock()
	defer e.platform.mu.Unlock()
	view, found := x.viewAt(address)
	if !found {
		return nil
	}
	if x.launch.kernel.Code.WritesFound() {
		x.copyIfReadOnly(&view)
	}
	return &view
}

// viewAt returns the memory that holds an address, if the kernel may reach it.
func (x *execution) viewAt(address uint64) (view memory.View, found bool) {
	e := &x.launch.event
	if b := e.Context.bufferHolding(address); b != nil {
		if b.foundBy != x.launch.number {
			b.foundBy = x.launch.number
			use(b)
			x.foundBuffers = append(x.foundBuffers, b)
			if !e.Context.mayReach(b) {
				x.launch.kernel.reportForeignBlock(b, "an SVM block that a stored pointer leads to", e.created)
			} else {
				x.checkListed(b)
			}
		}
		if x.launch.code.WritesFound() {
			b.storage.claimants.changed = x.launch.number
		}
		return b.viewFor(e), true
	}
	var region hostmemory.Region
	switch x.launch.reach {
	case reachHeap:
		region, found = hostmemory.Block(address)
	case reachAll:
		region, found = x.findHostMemory(address)
	}
	if !found || region.Freed || address >= region.End {
		return memory.View{}, false
	}
	if region.Exact && region.Size() >= leastBorrowedBlock {
		x.launch.borrowFor(address)
	}
	if x.launch.reach == reachHeap && len(x.hostRegions) == 0 {
		x.warnOfHostPointer()
	}
	return x.hostView(region), true
}

// leastBorrowedBlock is the size from which a block that a kernel finds is kept from being freed. A kernel may find a
// million smaller ones, whose pages seldom go back to the system.
const leastBorrowedBlock = 64 << 10

// warnOfHostPointer is called when a kernel follows a pointer into the host's heap, and the host has shown no sign of
// using SVM. A program in OpenCL C 2.0 or later, or in another language, may mean to use system SVM.
func (x *execution) warnOfHostPointer() {
	l := x.launch
	program := l.executable.from
	asksForSVM := func(option string) bool {
		return strings.HasPrefix(option, "-cl-std=") && !strings.HasPrefix(option, "-cl-std=CL1.")
	}
	if x.Unchecked || program.Source == "" || slices.ContainsFunc(program.Switches(), asksForSVM) {
		return
	}
	l.event.platform.report(finding.Finding{
		Kind: finding.AccessViolation, Severity: finding.Warning, Kernel: l.code.Name,
		Message: "the kernel follows a pointer into the host's memory, which it was given as data",
		Detail:  "that works only on a device with system SVM, and nothing in the program asks for SVM",
		Hint:    "put the data in a buffer and store offsets in place of pointers, or allocate it with clSVMAlloc",
	}, l.event.created)
}

// bufferHolding returns the SVM block, or the buffer of the context, that holds an address. It may return nil.
func (c *Context) bufferHolding(address uint64) *Buffer {
	if b := c.platform.shared.blockHolding(Address(address)); b != nil {
		return b
	}
	if b := c.buffers.holding(Address(address)); b != nil {
		return b
	}
	for _, b := range c.inHostMemory {
		if b.addresses().Overlaps(memory.Range{Start: address, End: address + 1}) {
			return b
		}
	}
	return nil
}

// hostView returns the kernel's view of a region of the host's memory. Pointers into one region share one allocation,
// so that the checks see accesses through any of them as accesses to the same bytes.
func (x *execution) hostView(region hostmemory.Region) memory.View {
	size := region.End - region.Start
	allocation := x.hostRegions[region.Range]
	if allocation == nil {
		x.launch.event.platform.takeAddresses(region.Range, true)
		if x.hostRegions == nil {
			x.hostRegions = map[memory.Range]*memory.Allocation{}
		}
		allocation = memory.Adopt(Address(region.Start).Bytes(max(size, 1))[:size]) // an empty one keeps its address
		x.hostRegions[region.Range] = allocation
	}
	if !region.Exact {
		x.warnOfUnknownBounds()
	}
	return memory.View{Allocation: allocation, Size: size, Shared: true, Protected: region.ReadOnly}
}

// warnOfUnknownBounds says, once in a process, that the bounds check is coarse for some of the host's memory.
func (x *execution) warnOfUnknownBounds() {
	l := x.launch
	p := l.event.platform
	if p.shared.toldOfCoarseBounds || x.Unchecked || !p.checksBounds() {
		return
	}
	p.shared.toldOfCoarseBounds = true
	p.report(finding.Finding{
		Kind: finding.APIMisuse, Severity: finding.Warning, Kernel: l.kernel.Code.Name,
		Message: "the kernel uses host memory whose bounds are unknown, " +
			"so only an access beyond the pages around it is caught",
		Hint: "bounds are exact for memory from clSVMAlloc, and under 'clinic run' for blocks from malloc",
	}, l.event.created)
}

// copyIfReadOnly is for a view that the kernel may write. If the host's pages there are read-only, a write from
// machine code would end the process. The view then gets a writable copy, and is marked so that a write is reported.
func (x *execution) copyIfReadOnly(view *memory.View) {
	original := view.Allocation
	if original == nil || view.Size == 0 {
		return
	}
	if !view.Shared { // hostView has set Protected for the others
		start := original.Address() + view.Offset
		view.Protected = !hostmemory.Writable(start) || !hostmemory.Writable(start+view.Size-1)
	}
	if !view.Protected {
		return
	}
	if x.copies[original] == nil {
		if x.copies == nil {
			x.copies = map[*memory.Allocation]*memory.Allocation{}
		}
		whole := memory.Range{End: original.Size()}
		contents := original.Part(whole, memory.Reading)
		copied := memory.Reserve(original.Size(), true)
		x.copies[original] = copied // before the copy, which may fault, so that it is freed in any case
		copy(copied.Bytes(), contents)
		copied.MarkWritten(whole)
		copied.PoseAt(original.Address())
	}
	view.Allocation = x.copies[original]
	view.ReadOnly = true
}
