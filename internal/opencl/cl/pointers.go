package cl

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/opencl/hostmemory"
)

// reach says which of the host's own memory a kernel may access through pointers. It may always access buffers and
// SVM blocks.
type reach uint8

const (
	// reachHeap is the blocks from malloc. A host that shows no sign of using SVM gets no
	// more, so that a wild pointer is reported even if there happens to be memory behind it.
	reachHeap reach = iota
	// reachAll is any memory of the process.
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
		case !k.platform.Device.Has(device.CoarseGrainSVM) && k.platform.shared.blockAt(pointer) == nil:
			return arg, k.platform.Lacks(InvalidOperation, anySVM)
		case param.Kind != ir.BufferParam:
			return arg, InvalidArgValue.Because("%s is not a pointer to __global or __constant memory",
				describe(param)).
				Hinting("use clSetKernelArg")
		case handles.Lookup(uintptr(pointer)) != nil:
			return arg, InvalidArgValue.Because("%s is given an OpenCL object, not a pointer to data", describe(param)).
				Hinting("pass a cl_mem with clSetKernelArg")
		case pointer == 0:
			return arg, nil
		}
		k.sharePointers()
		// A freed block is accepted, as only an access is an error.
		if b := k.platform.shared.blockAt(pointer); b != nil {
			if !k.Program.Context.mayReach(b) {
				k.reportForeignBlock(b, "the SVM block for "+describe(param), at)
			}
			return argument{buffer: b, offset: b.offsetOf(pointer)}, nil
		}
		if !k.platform.Device.Has(device.SystemSVM) {
			return arg, k.platform.Lacks(InvalidArgValue, systemSVM).
				Hinting("%s must point into a block from clSVMAlloc", describe(param))
		}
		if _, found := new(hostmemory.Finder).Find(uint64(pointer)); !found {
			return arg, InvalidArgValue.Because("%s is given a pointer that leads to no memory", describe(param))
		}
		return argument{host: pointer}, nil
	})
}

// mayReach reports whether the context's kernels may use a block. To a device with system SVM, a fine-grained block of
// another context is like any memory of the host's. A block that has been freed gets another finding.
func (c *Context) mayReach(b *Buffer) bool {
	return b.Context == c || b.retired() || b.isFineGrained() && c.platform.Device.Has(device.SystemSVM)
}

// reportForeignBlock reports a block that the kernel may not use. The pointer is accepted all the same.
func (k *Kernel) reportForeignBlock(b *Buffer, name string, at finding.HostCall) {
	k.platform.report(finding.Finding{
		Kind: finding.APIMisuse, Severity: finding.Error, Kernel: k.Code.Name,
		Message: name + " belongs to another context than the kernel",
		Related: []finding.Related{creation(b)},
		Hint:    "allocate the block in the kernel's context",
	}, at)
}

// listedBlocks are those that the host lets a kernel reach apart from its arguments. The maps are replaced, and never
// changed, so that launches can share them.
type listedBlocks struct {
	svm, usm map[*Buffer]bool
	// types says that it may reach all USM blocks of a type.
	types [unifiedTypes]bool
}

func (l *listedBlocks) has(b *Buffer) bool { return l.svm[b] || l.usm[b] || l.types[b.unified.Type] }

func (l *listedBlocks) isEmpty() bool {
	return len(l.svm) == 0 && len(l.usm) == 0 && l.types == [unifiedTypes]bool{}
}

// ListPointers replaces the kernel's list of CL_KERNEL_EXEC_INFO_SVM_PTRS.
func (k *Kernel) ListPointers(pointers []Address) { k.listed.svm = k.blocksAt(pointers) }

// ListUnifiedPointers replaces the kernel's list of CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL.
func (k *Kernel) ListUnifiedPointers(pointers []Address) { k.listed.usm = k.blocksAt(pointers) }

// AllowIndirectAccess says whether the kernel may reach all USM blocks of a type.
func (k *Kernel) AllowIndirectAccess(t UnifiedType, allowed bool) { k.listed.types[t] = allowed }

func (k *Kernel) blocksAt(pointers []Address) map[*Buffer]bool {
	k.sharePointers()
	blocks := map[*Buffer]bool{}
	for _, pointer := range pointers {
		blocks[k.platform.shared.blockAt(pointer)] = true
	}
	return blocks
}

// checkListed warns, once in a launch, of a block that the kernel finds through a stored pointer, and that the host has
// not told the driver of.
func (x *execution) checkListed(b *Buffer) {
	l := x.launch
	if !b.isBlock || b.retired() || x.toldOfUnlisted || x.Unchecked || l.listed.has(b) {
		return
	}
	for arg := range l.buffers {
		if arg.storage == b.storage {
			return
		}
	}
	x.toldOfUnlisted = true
	f := warning("the kernel follows a stored pointer into an SVM block that is not in CL_KERNEL_EXEC_INFO_SVM_PTRS",
		"pass every such block in one call of clSetKernelExecInfo, as a driver need not make any other one accessible",
		creation(b))
	if b.isUnified() {
		f.Message = "the kernel follows a stored pointer into a USM block, and has not been given indirect access to it"
	}
	f.Kernel = l.code.Name
	l.event.platform.report(f, l.event.created)
}

// sharePointers notes that the kernel follows pointers which the host has made.
func (k *Kernel) sharePointers() {
	if k.reach == reachHeap {
		k.reach = reachAll
	}
}

// AllowSystemPointers says whether the kernel may reach the host's own memory.
func (k *Kernel) AllowSystemPointers(allowed bool) error {
	k.reach = reachNothing
	if !allowed {
		return nil
	}
	if err := k.platform.require(device.SystemSVM, InvalidOperation, systemSVM); err != nil {
		return err
	}
	k.reach = reachAll
	return nil
}
