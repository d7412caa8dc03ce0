package cl

import (
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/opencl/hostmemory"
)

// reach says what a kernel may get at through pointers, besides buffers and blocks.
type reach uint8

const (
	// reachHeap is the blocks from malloc. A host that shows no sign of using SVM gets no
	// more, so that a wild pointer is reported even if there happens to be memory behind it.
	reachHeap reach = iota
	reachAll
	reachNothing // CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM is false, or the device has no system SVM
)

// What refusals call the features that a device may lack.
const (
	anySVM    = "shared virtual memory"
	systemSVM = "CL_DEVICE_SVM_FINE_GRAIN_SYSTEM"
)

// SetPointer sets an argument to point into a block or into any memory of the host's.
func (k *Kernel) SetPointer(at finding.HostCall, index uint32, pointer Address, handles Handles) error {
	return k.setArg(at, index, func(param *ir.Param) (arg argument, refusal *Error) {
		switch {
		case !k.platform.Device.Has(device.CoarseGrainSVM):
			return arg, k.platform.Lacks(InvalidOperation, anySVM)
		case param.Kind != ir.BufferParam:
			return arg, InvalidArgValue.Because("%s is not a pointer to __global or __constant memory", describe(param)).Hinting("use clSetKernelArg")
		case handles.Lookup(uintptr(pointer)) != nil:
			return arg, InvalidArgValue.Because("%s is given an OpenCL object, not a pointer to data", describe(param)).
				Hinting("pass a cl_mem with clSetKernelArg")
		case pointer == 0:
			return arg, nil
		}
		k.SharePointers()
		// A freed block is accepted, as only an access is an error.
		if b := k.platform.shared.blockAt(pointer); b != nil {
			return argument{buffer: b, offset: b.offsetOf(pointer)}, nil
		}
		if !k.platform.Device.Has(device.SystemSVM) {
			return arg, k.platform.Lacks(InvalidArgValue, systemSVM).Hinting("%s must point into a block from clSVMAlloc", describe(param))
		}
		if _, found := new(hostmemory.Finder).Find(uint64(pointer)); !found {
			return arg, InvalidArgValue.Because("%s is given a pointer that leads to no memory", describe(param))
		}
		return argument{host: pointer}, nil
	})
}

// SharePointers notes that the kernel follows pointers which the host has made.
func (k *Kernel) SharePointers() {
	if k.reach == reachHeap {
		k.reach = reachAll
	}
}

// AllowSystemPointers says whether the kernel may reach the host's own memory.
func (k *Kernel) AllowSystemPointers(allowed bool) error {
	if k.reach = reachNothing; !allowed {
		return nil
	}
	if err := k.platform.require(device.SystemSVM, InvalidOperation, systemSVM); err != nil {
		return err
	}
	k.reach = reachAll
	return nil
}

// hostView shows the running launch a region of the host's memory. Pointers into one region share its allocation.
func (p *Platform) hostView(region hostmemory.Region) memory.View {
	s := &p.launching
	size := region.End - region.Start
	i := slices.IndexFunc(s.adopted, func(a *memory.Allocation) bool { return a.Address() == region.Start && uint64(len(a.Bytes())) == size })
	if i < 0 {
		i, s.adopted = len(s.adopted), append(s.adopted, memory.Adopt(Address(region.Start).Bytes(max(size, 1))[:size]))
	}
	if !region.Exact && !p.shared.toldOfCoarseBounds && !s.Unchecked && p.Options.Checks.Has(options.Bounds) {
		p.shared.toldOfCoarseBounds = true
		p.report(finding.Finding{
			Kind: finding.APIMisuse, Severity: finding.Warning, Kernel: s.current.kernel.Code.Name,
			Message: "the kernel uses host memory whose bounds are unknown, so only an access beyond the pages around it is caught",
			Hint:    "bounds are exact for memory from clSVMAlloc, and under 'clinic run' for blocks from malloc",
		}, s.current.event.created)
	}
	return memory.View{Allocation: s.adopted[i], Size: size, Shared: true, Protected: region.ReadOnly}
}

// pointerView shows the running launch the host memory that an argument points into, and says how far.
func (p *Platform) pointerView(pointer Address) (view memory.View, offset uint64) {
	region, found := p.launching.hostMemory.Find(uint64(pointer))
	if !found || region.Freed {
		return memory.View{Shared: true}, 0
	}
	return p.hostView(region), uint64(pointer) - region.Start
}

// findMemory is kernel.Launch.Find. What it finds lives until the launch ends.
func (p *Platform) findMemory(address uint64) *memory.View {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := &p.launching
	if b := s.current.event.Context.bufferHolding(address); b != nil {
		if !slices.Contains(s.found, b) {
			use(b)
			s.found = append(s.found, b)
		}
		return s.shieldFound(b.viewFor(&s.current.event))
	}
	find := hostmemory.Block
	switch s.current.reach {
	case reachAll:
		find = s.hostMemory.Find
	case reachNothing:
		return nil
	}
	if region, found := find(address); found && !region.Freed && address < region.End {
		return s.shieldFound(p.hostView(region))
	}
	return nil
}

func (c *Context) bufferHolding(address uint64) *Buffer {
	if b := c.platform.shared.blockHolding(Address(address)); b != nil {
		return b
	}
	for b := range c.buffers {
		if b.addresses().Overlaps(memory.Range{Start: address, End: address + 1}) {
			return b
		}
	}
	return nil
}
