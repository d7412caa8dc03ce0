package icd

// #include "icd.h"
import "C"

import (
	"clinic/internal/core/device"
	"clinic/internal/opencl/cl"
)

// This file has the functions of Intel's extensions that SYCL needs: cl_intel_unified_shared_memory, and
// cl_intel_global_variable_access.

var indirectAccesses = map[uint64]cl.UnifiedType{
	C.CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:   cl.HostMemory,
	C.CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL: cl.DeviceMemory,
	C.CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL: cl.SharedMemory,
}

// unifiedMemory answers the device's queries about unified shared memory.
func unifiedMemory(d *device.Device) map[uint64]any {
	const all = uint64(C.CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | C.CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
		C.CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | C.CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL)
	info := map[uint64]any{}
	if d.Has(device.UnifiedMemory) {
		setAll(info, all, C.CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, C.CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
			C.CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, C.CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL)
		info[C.CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL] = when(d.Has(device.SystemSVM), all)
	}
	return info
}

// An allocation is the arguments with which each function for a new USM block ends.
type allocation struct {
	properties      cl.Address
	size, alignment uint64
}

func (c *call) allocateUnified(contextHandle handle, u cl.Unified, a allocation) error {
	context, err := resolve[*cl.Context](c, contextHandle)
	if err != nil {
		return err
	}
	_, err = properties(a.properties, cl.InvalidProperty, func(key, value uint64) error {
		if key != C.CL_MEM_ALLOC_FLAGS_INTEL {
			return unknownProperty(cl.InvalidProperty, key)
		}
		u.Flags = value
		return checkAllocationFlags(u)
	})
	if err != nil {
		return err
	}
	pointer, err := context.AllocateUnified(c.at, u, a.size, uint32(a.alignment))
	c.raw.result = C.uintptr_t(pointer)
	return err
}

func checkAllocationFlags(u cl.Unified) error {
	const placements = C.CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | C.CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL
	switch placement := u.Flags & placements; {
	case u.Flags&^(placements|C.CL_MEM_ALLOC_WRITE_COMBINED_INTEL) != 0:
		return cl.InvalidProperty.Because("CL_MEM_ALLOC_FLAGS_INTEL is %#x, which has unknown bits", u.Flags)
	case placement == placements || placement != 0 && u.Type != cl.SharedMemory:
		return cl.InvalidProperty.Because("only a shared block can have an initial placement, and only one")
	}
	return nil
}

func hostMemAlloc(c *call, a *struct {
	context handle
	allocation
}) error {
	return c.allocateUnified(a.context, cl.Unified{Type: cl.HostMemory}, a.allocation)
}

// allocatesOnDevice makes the entry of a function that allocates for a device. A shared block needs none.
func allocatesOnDevice(t cl.UnifiedType) entry {
	return takes(func(c *call, a *struct {
		context, device handle
		allocation
	}) error {
		hasDevice := a.device != 0 || t == cl.DeviceMemory
		if err := checkDevice(c, &a.device); err != nil && hasDevice {
			return err
		}
		return c.allocateUnified(a.context, cl.Unified{Type: t, HasDevice: hasDevice}, a.allocation)
	})
}

func memBlockingFree(c *call, a *struct {
	context handle
	pointer cl.Address
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	return context.FreeWhenUnused(c.at, a.pointer)
}

func getMemAllocInfo(c *call, a *struct {
	context handle
	pointer cl.Address
	query
}) error {
	context, err := resolve[*cl.Context](c, a.context)
	if err != nil {
		return err
	}
	u, start, size := context.FindUnified(a.pointer)
	return a.answer(c, map[uint64]any{
		C.CL_MEM_ALLOC_TYPE_INTEL:     C.CL_MEM_TYPE_UNKNOWN_INTEL + uint32(u.Type),
		C.CL_MEM_ALLOC_BASE_PTR_INTEL: uint64(start),
		C.CL_MEM_ALLOC_SIZE_INTEL:     size,
		C.CL_MEM_ALLOC_DEVICE_INTEL:   when(u.HasDevice, c.handles.device()),
		C.CL_MEM_ALLOC_FLAGS_INTEL:    u.Flags,
	}[a.name])
}

// A hint is the arguments of a command that says how some memory will be used.
type hint struct {
	queue     handle
	pointer   cl.Address
	size, how uint64
	waitList
}

func enqueueMigrateMem(c *call, a *hint) error {
	return c.enqueue(a.queue, 0, a.waitList, func(r *cl.Request) (*cl.Event, error) {
		return r.MigrateUnified(a.pointer, a.size, a.how)
	})
}

func enqueueMemAdvise(c *call, a *hint) error {
	return c.enqueue(a.queue, 0, a.waitList, func(r *cl.Request) (*cl.Event, error) {
		return r.AdviseUnified(a.pointer, a.size)
	})
}

// transfersVariable makes the entry of a function that reads or writes a variable at program scope.
func transfersVariable(direction cl.Direction) entry {
	return takes(func(c *call, a *struct {
		queue, program         handle
		name                   cl.Address
		blocking, size, offset uint64
		host                   cl.Address
		waitList
	}) error {
		r, program, err := requestOn[*cl.Program](c, a.queue, a.program, a.blocking, a.waitList)
		if err != nil {
			return err
		}
		return c.enqueued(r.TransferVariable(direction, program, c.text("name", a.name), a.offset, a.size, a.host))
	})
}
