// Package binding calls an OpenCL platform through the ICD loader, as any host program would.
package binding

/*
#cgo CFLAGS: -DCL_TARGET_OPENCL_VERSION=210 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS
#cgo LDFLAGS: -lOpenCL
#include <CL/cl.h>
*/
import "C"

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"clinic/internal/core/device"
)

// An Error is a status other than CL_SUCCESS.
type Error struct {
	Function string
	Status   int32
}

func (e *Error) Error() string { return fmt.Sprintf("%s returned %d", e.Function, e.Status) }

func check(function string, status C.cl_int) error {
	if status != C.CL_SUCCESS {
		return &Error{function, int32(status)}
	}
	return nil
}

// An Object is anything that must be released.
type Object interface{ Release() error }

// A getter is a call of one of the clGet*Info functions, in which the object and the property are already chosen.
type getter func(size C.size_t, value unsafe.Pointer, needed *C.size_t) C.cl_int

// text and number give zero for a property that the platform does not know.
func (get getter) text() string {
	var size C.size_t
	get(0, nil, &size)
	text := make([]byte, size+1)
	get(size, start(text), nil)
	return C.GoString((*C.char)(start(text)))
}

func (get getter) number() (n uint64) {
	get(8, unsafe.Pointer(&n), nil) // a narrower answer fills the low bytes
	return n
}

func start(bytes []byte) unsafe.Pointer {
	if len(bytes) == 0 {
		return nil
	}
	return unsafe.Pointer(&bytes[0])
}

// A Device is the first device of the first platform, with a context and an in-order queue.
type Device struct {
	platform C.cl_platform_id
	id       C.cl_device_id
	context  C.cl_context
	queue    C.cl_command_queue
}

// Open finds the device. Its queue can time kernels if timed is set.
func Open(timed bool) (*Device, error) {
	var (
		platform   C.cl_platform_id
		id         C.cl_device_id
		status     C.cl_int
		properties C.cl_command_queue_properties
	)
	if err := check("clGetPlatformIDs", C.clGetPlatformIDs(1, &platform, nil)); err != nil {
		return nil, fmt.Errorf("no OpenCL platform: %w", err)
	}
	if err := check("clGetDeviceIDs", C.clGetDeviceIDs(platform, C.CL_DEVICE_TYPE_ALL, 1, &id, nil)); err != nil {
		return nil, fmt.Errorf("no OpenCL device: %w", err)
	}
	context := C.clCreateContext(nil, 1, &id, nil, nil, &status)
	if err := check("clCreateContext", status); err != nil {
		return nil, err
	}
	if timed {
		properties = C.CL_QUEUE_PROFILING_ENABLE
	}
	queue := C.clCreateCommandQueue(context, id, properties, &status)
	if err := check("clCreateCommandQueue", status); err != nil {
		C.clReleaseContext(context)
		return nil, err
	}
	return &Device{platform, id, context, queue}, nil
}

// Release releases the queue and the context.
func (d *Device) Release() error {
	queueErr := check("clReleaseCommandQueue", C.clReleaseCommandQueue(d.queue))
	contextErr := check("clReleaseContext", C.clReleaseContext(d.context))
	return cmp.Or(queueErr, contextErr)
}

// Flush makes the device start on what is in the queue.
func (d *Device) Flush() error { return check("clFlush", C.clFlush(d.queue)) }

// Finish waits until the queue is empty.
func (d *Device) Finish() error { return check("clFinish", C.clFinish(d.queue)) }

// Facts asks the platform and the device for their properties.
func (d *Device) Facts() device.DriverInfo {
	platform := func(name C.cl_platform_info) getter {
		return func(size C.size_t, value unsafe.Pointer, needed *C.size_t) C.cl_int {
			return C.clGetPlatformInfo(d.platform, name, size, value, needed)
		}
	}
	ask := func(name C.cl_device_info) getter {
		return func(size C.size_t, value unsafe.Pointer, needed *C.size_t) C.cl_int {
			return C.clGetDeviceInfo(d.id, name, size, value, needed)
		}
	}
	single := ask(C.CL_DEVICE_SINGLE_FP_CONFIG).number()
	var shape [3]uint64
	ask(C.CL_DEVICE_MAX_WORK_ITEM_SIZES)(C.size_t(unsafe.Sizeof(shape)), unsafe.Pointer(&shape), nil)
	return device.DriverInfo{
		Platform:        platform(C.CL_PLATFORM_NAME).text(),
		PlatformVersion: platform(C.CL_PLATFORM_VERSION).text(),
		Name:            ask(C.CL_DEVICE_NAME).text(),
		Version:         ask(C.CL_DEVICE_VERSION).text(),
		DriverVersion:   ask(C.CL_DRIVER_VERSION).text(),
		Extensions:      ask(C.CL_DEVICE_EXTENSIONS).text(),
		Language:        ask(C.CL_DEVICE_OPENCL_C_VERSION).text(),
		GPU:             ask(C.CL_DEVICE_TYPE).number()&C.CL_DEVICE_TYPE_GPU != 0,
		Images:          ask(C.CL_DEVICE_IMAGE_SUPPORT).number() != 0,
		SPIRV:           strings.Contains(ask(C.CL_DEVICE_IL_VERSION).text(), "SPIR-V"),
		Denormals:       single&C.CL_FP_DENORM != 0,
		ExactDivision:   single&C.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
		AddressBits:     ask(C.CL_DEVICE_ADDRESS_BITS).number(),
		ComputeUnits:    ask(C.CL_DEVICE_MAX_COMPUTE_UNITS).number(),
		MaxGroupSize:    ask(C.CL_DEVICE_MAX_WORK_GROUP_SIZE).number(),
		MaxGroupShape:   shape,
		GlobalSize:      ask(C.CL_DEVICE_GLOBAL_MEM_SIZE).number(),
		LocalSize:       ask(C.CL_DEVICE_LOCAL_MEM_SIZE).number(),
		ConstantSize:    ask(C.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).number(),
		MaxAllocation:   ask(C.CL_DEVICE_MAX_MEM_ALLOC_SIZE).number(),
		Alignment:       ask(C.CL_DEVICE_MEM_BASE_ADDR_ALIGN).number() / 8,
	}
}
