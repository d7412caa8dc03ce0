package binding

// #include <stdlib.h>
// #include <CL/cl.h>
import "C"

import (
	"cmp"
	"time"
	"unsafe"

	"clinic/internal/compiler/engine"
)

// A Kernel is an entry point of a program, with its arguments.
type Kernel struct{ id C.cl_kernel }

// Release releases the kernel.
func (k Kernel) Release() error { return check("clReleaseKernel", C.clReleaseKernel(k.id)) }

// Kernel returns the kernel of a name.
func (p Program) Kernel(name string) (Kernel, error) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	var status C.cl_int
	id := C.clCreateKernel(p.id, text, &status)
	return Kernel{id}, check("clCreateKernel", status)
}

// MaxGroupSize returns how many work-items a group of the kernel may have.
func (d *Device) MaxGroupSize(k Kernel) uint64 {
	return getter(func(size C.size_t, value unsafe.Pointer, needed *C.size_t) C.cl_int {
		return C.clGetKernelWorkGroupInfo(k.id, d.id, C.CL_KERNEL_WORK_GROUP_SIZE, size, value, needed)
	}).number()
}

func (k Kernel) set(index int, size uint64, value unsafe.Pointer) error {
	return check("clSetKernelArg", C.clSetKernelArg(k.id, C.cl_uint(index), C.size_t(size), value))
}

// SetValue passes bytes.
func (k Kernel) SetValue(index int, value []byte) error {
	return k.set(index, uint64(len(value)), start(value))
}

// SetLocal passes local memory.
func (k Kernel) SetLocal(index int, size uint64) error { return k.set(index, size, nil) }

// SetMemory passes a buffer or an image.
func (k Kernel) SetMemory(index int, m Memory) error {
	return k.set(index, C.sizeof_cl_mem, unsafe.Pointer(&m.id))
}

// SetSampler passes a sampler.
func (k Kernel) SetSampler(index int, s Sampler) error {
	return k.set(index, C.sizeof_cl_sampler, unsafe.Pointer(&s.id))
}

// Enqueue starts a launch. A local size of zero leaves the choice to the platform.
func (d *Device) Enqueue(k Kernel, grid *engine.Grid) error { return d.enqueue(k, grid, nil) }

func (d *Device) enqueue(k Kernel, grid *engine.Grid, event *C.cl_event) error {
	boxes := [3][3]C.size_t{sizes(grid.Offset), sizes(grid.Global), sizes(grid.Local)}
	offset := &boxes[0][0]
	global := &boxes[1][0]
	local := &boxes[2][0]
	if grid.Offset == [3]uint64{} {
		offset = nil
	}
	if grid.Local[0] == 0 {
		local = nil
	}
	status := C.clEnqueueNDRangeKernel(d.queue, k.id, C.cl_uint(grid.Dimensions), offset, global, local, 0, nil, event)
	return check("clEnqueueNDRangeKernel", status)
}

// Run runs a launch to its end. It returns the kernel's time by the device's clock, or zero if the queue is not timed.
func (d *Device) Run(k Kernel, grid *engine.Grid) (time.Duration, error) {
	var event C.cl_event
	if err := d.enqueue(k, grid, &event); err != nil {
		return 0, err
	}
	defer C.clReleaseEvent(event)
	if err := cmp.Or(d.Finish(), check("clWaitForEvents", C.clWaitForEvents(1, &event))); err != nil {
		return 0, err
	}
	at := func(moment C.cl_profiling_info) uint64 {
		return getter(func(size C.size_t, value unsafe.Pointer, needed *C.size_t) C.cl_int {
			return C.clGetEventProfilingInfo(event, moment, size, value, needed)
		}).number()
	}
	return time.Duration(at(C.CL_PROFILING_COMMAND_END) - at(C.CL_PROFILING_COMMAND_START)), nil
}
