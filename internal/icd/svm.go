package icd

// #include "icd.h"
import "C"

import (
	"cmp"
	"slices"
	"unsafe"

	"clinic/internal/opencl/cl"
)

func svmAlloc(c *call, a *struct {
	context         handle
	flags           cl.MemFlags
	size, alignment uint64
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	pointer, err := context.AllocateSVM(c.at, a.flags, a.size, uint32(a.alignment))
	c.raw.result = C.uintptr_t(pointer)
	return err
}

func svmFree(c *call, a *struct {
	context handle
	pointer cl.Address
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	return context.FreeSVM(c.at, a.pointer)
}

func enqueueSVMFree(c *call, a *struct {
	queue    handle
	count    uint64
	pointers cl.Address
	notification
	waitList
}) error {
	return c.enqueue(a.queue, 0, a.waitList, func(r *cl.Request) (*cl.Event, error) {
		pointers, err := list[cl.Address](c, cl.InvalidValue, "svm_pointers", a.count, a.pointers)
		if err != nil {
			return nil, err
		}
		if len(pointers) > maxHandles { // copying them could take all memory
			return nil, cl.InvalidValue.Because("num_svm_pointers is %d, and clinic takes at most %d",
				len(pointers), maxHandles)
		}
		if a.function == 0 {
			return r.FreeSVM(pointers, nil)
		}
		// The callback runs after this call has returned, so it needs copies of the arguments.
		queue, n := a.queue, a.notification
		pointers = slices.Clone(pointers)
		return r.FreeSVM(pointers, func() {
			C.clinic_notify_free(C.uintptr_t(n.function), C.uintptr_t(queue), C.cl_uint(len(pointers)),
				unsafe.Pointer(unsafe.SliceData(pointers)), C.uintptr_t(n.userData))
		})
	})
}

// copies makes the entry of a function that copies between two pointers.
func copies(enqueue func(r *cl.Request, target, source cl.Address, size uint64) (*cl.Event, error)) entry {
	return takes(func(c *call, a *struct {
		queue          handle
		blocking       uint64
		target, source cl.Address
		size           uint64
		waitList
	}) error {
		return c.enqueue(a.queue, a.blocking, a.waitList, func(r *cl.Request) (*cl.Event, error) {
			return enqueue(r, a.target, a.source, a.size)
		})
	})
}

// fills makes the entry of a function that repeats a pattern at a pointer.
func fills(enqueue func(r *cl.Request, pointer, pattern cl.Address, patternSize, size uint64) (*cl.Event, error)) entry {
	return takes(func(c *call, a *struct {
		queue             handle
		pointer, pattern  cl.Address
		patternSize, size uint64
		waitList
	}) error {
		return c.enqueue(a.queue, 0, a.waitList, func(r *cl.Request) (*cl.Event, error) {
			return enqueue(r, a.pointer, a.pattern, a.patternSize, a.size)
		})
	})
}

func enqueueSVMMap(c *call, a *struct {
	queue    handle
	blocking uint64
	flags    cl.MapFlags
	pointer  cl.Address
	size     uint64
	waitList
}) error {
	return c.enqueue(a.queue, a.blocking, a.waitList, func(r *cl.Request) (*cl.Event, error) {
		return r.MapSVM(a.flags, a.pointer, a.size)
	})
}

func enqueueSVMUnmap(c *call, a *struct {
	queue   handle
	pointer cl.Address
	waitList
}) error {
	return c.enqueue(a.queue, 0, a.waitList, func(r *cl.Request) (*cl.Event, error) { return r.UnmapSVM(a.pointer) })
}

func enqueueSVMMigrateMem(c *call, a *struct {
	queue           handle
	count           uint64
	pointers, sizes cl.Address
	flags           uint64
	waitList
}) error {
	return c.enqueue(a.queue, 0, a.waitList, func(r *cl.Request) (*cl.Event, error) {
		pointers, pointersErr := optional[cl.Address](c, "svm_pointers", a.pointers, a.count)
		sizes, sizesErr := optional[uint64](c, "sizes", a.sizes, a.count)
		if err := cmp.Or(pointersErr, sizesErr); err != nil {
			return nil, err
		}
		return r.MigrateSVM(pointers, sizes, a.flags)
	})
}

func setKernelArgSVMPointer(c *call, a *struct {
	kernel  handle
	index   uint64
	pointer cl.Address
}) error {
	k, err := resolve[*cl.Kernel](c, a.kernel)
	if err != nil {
		return err
	}
	return k.SetPointer(c.at, uint32(a.index), a.pointer, c.handles)
}

func setKernelExecInfo(c *call, a *struct {
	kernel     handle
	name, size uint64
	value      cl.Address
}) error {
	k, err := resolve[*cl.Kernel](c, a.kernel)
	isList := a.name == C.CL_KERNEL_EXEC_INFO_SVM_PTRS || a.name == C.CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL
	indirectType, isIndirect := indirectAccesses[a.name]
	isFlag := isIndirect || a.name == C.CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
	switch {
	case err != nil:
		return err
	case a.value == 0 && a.size != 0:
		return cl.InvalidValue.Because("param_value is NULL")
	case isList && a.size%uint64(wordSize) == 0:
		list := k.ListPointers
		if a.name == C.CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL {
			list = k.ListUnifiedPointers
		}
		pointers, err := optional[cl.Address](c, "param_value", a.value, a.size/uint64(wordSize))
		if err == nil {
			list(pointers)
		}
		return err
	case isFlag && a.size == C.sizeof_cl_bool:
		allowed := cl.Array[uint32](a.value, 1)[0] != 0
		if !isIndirect {
			return k.AllowSystemPointers(allowed)
		}
		k.AllowIndirectAccess(indirectType, allowed)
		return nil
	}
	return cl.InvalidValue.Because("param_name %#x is unknown, or does not take %d bytes", a.name, a.size)
}
