// Package opencl runs a workload's launch through the ICD loader, as any host program would.
package opencl

/*
#cgo CFLAGS: -DCL_TARGET_OPENCL_VERSION=120
#cgo LDFLAGS: -lOpenCL
#include <stdlib.h>
#include <CL/cl.h>
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"clinic/internal/bench/workload"
)

// A Host has a context and an in-order queue on the first device of the first platform.
type Host struct {
	Device string // its name

	device   C.cl_device_id
	context  C.cl_context
	queue    C.cl_command_queue
	kernel   C.cl_kernel
	buffers  []C.cl_mem
	launch   workload.Launch
	releases []func() C.cl_int // one for each object, in order of creation
}

func check(function string, status C.cl_int) error {
	if status != C.CL_SUCCESS {
		return fmt.Errorf("%s returned %d", function, status)
	}
	return nil
}

// created checks the status of a call that creates an object, which Close will release.
func (h *Host) created(function string, status C.cl_int, release func() C.cl_int) error {
	if status == C.CL_SUCCESS {
		h.releases = append(h.releases, release)
	}
	return check(function, status)
}

// Open finds the device. The caller must call Close, even after an error.
func (h *Host) Open() error {
	var (
		platform C.cl_platform_id
		device   C.cl_device_id
		name     [1024]C.char
		status   C.cl_int
	)
	if err := check("clGetPlatformIDs", C.clGetPlatformIDs(1, &platform, nil)); err != nil {
		return fmt.Errorf("no OpenCL platform: %w", err)
	}
	if err := check("clGetDeviceIDs", C.clGetDeviceIDs(platform, C.CL_DEVICE_TYPE_ALL, 1, &device, nil)); err != nil {
		return err
	}
	if err := check("clGetDeviceInfo", C.clGetDeviceInfo(device, C.CL_DEVICE_NAME, C.size_t(len(name)), unsafe.Pointer(&name), nil)); err != nil {
		return err
	}
	h.device, h.Device = device, C.GoString(&name[0])
	h.context = C.clCreateContext(nil, 1, &device, nil, nil, &status)
	if err := h.created("clCreateContext", status, func() C.cl_int { return C.clReleaseContext(h.context) }); err != nil {
		return err
	}
	h.queue = C.clCreateCommandQueue(h.context, device, 0, &status)
	return h.created("clCreateCommandQueue", status, func() C.cl_int { return C.clReleaseCommandQueue(h.queue) })
}

// Close releases all that the host has created.
func (h *Host) Close() (err error) {
	for _, release := range slices.Backward(h.releases) {
		err = errors.Join(err, check("a release", release()))
	}
	return err
}

// Prepare builds a kernel and gives it its arguments. It may be called once.
func (h *Host) Prepare(source, kernel string, launch workload.Launch) error {
	h.launch = launch
	if err := h.build(source, kernel); err != nil {
		return err
	}
	for i, arg := range launch.Args {
		if err := h.setArg(C.cl_uint(i), arg); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
}

func (h *Host) build(source, kernel string) error {
	text, name := C.CString(source), C.CString(kernel)
	defer C.free(unsafe.Pointer(text))
	defer C.free(unsafe.Pointer(name))
	var status C.cl_int
	program := C.clCreateProgramWithSource(h.context, 1, &text, nil, &status)
	if err := h.created("clCreateProgramWithSource", status, func() C.cl_int { return C.clReleaseProgram(program) }); err != nil {
		return err
	}
	if err := check("clBuildProgram", C.clBuildProgram(program, 0, nil, nil, nil, nil)); err != nil {
		log := make([]C.char, 1<<20)
		C.clGetProgramBuildInfo(program, h.device, C.CL_PROGRAM_BUILD_LOG, C.size_t(len(log)), unsafe.Pointer(&log[0]), nil)
		return fmt.Errorf("%w\n%s", err, C.GoString(&log[0]))
	}
	h.kernel = C.clCreateKernel(program, name, &status)
	return h.created("clCreateKernel", status, func() C.cl_int { return C.clReleaseKernel(h.kernel) })
}

func (h *Host) setArg(index C.cl_uint, arg workload.Arg) error {
	size, data := C.size_t(arg.Size), unsafe.Pointer(unsafe.SliceData(arg.Data))
	if arg.Kind == workload.Buffer {
		flags := C.cl_mem_flags(C.CL_MEM_READ_WRITE)
		if data != nil {
			flags |= C.CL_MEM_COPY_HOST_PTR
		}
		var status C.cl_int
		buffer := C.clCreateBuffer(h.context, flags, size, data, &status)
		if err := h.created("clCreateBuffer", status, func() C.cl_int { return C.clReleaseMemObject(buffer) }); err != nil {
			return err
		}
		h.buffers = append(h.buffers, buffer)
		size, data = C.sizeof_cl_mem, unsafe.Pointer(&buffer)
	}
	return check("clSetKernelArg", C.clSetKernelArg(h.kernel, index, size, data))
}

// Run enqueues the launch as often as it says, and waits for the end.
func (h *Host) Run() error {
	var global, local [3]C.size_t
	for d := range h.launch.Global {
		global[d], local[d] = C.size_t(h.launch.Global[d]), C.size_t(h.launch.Local[d])
	}
	var status C.cl_int
	for i := 0; i < h.launch.Times && status == C.CL_SUCCESS; i++ {
		status = C.clEnqueueNDRangeKernel(h.queue, h.kernel, C.cl_uint(len(h.launch.Global)), nil, &global[0], &local[0], 0, nil, nil)
	}
	return cmp.Or(check("clEnqueueNDRangeKernel", status), check("clFinish", C.clFinish(h.queue)))
}

// Output reads the buffer that holds the result.
func (h *Host) Output() ([]byte, error) {
	data := make([]byte, h.launch.Args[0].Size)
	status := C.clEnqueueReadBuffer(h.queue, h.buffers[0], C.CL_TRUE, 0, C.size_t(len(data)), unsafe.Pointer(&data[0]), 0, nil, nil)
	return data, check("clEnqueueReadBuffer", status)
}
