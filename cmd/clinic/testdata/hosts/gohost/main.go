// A host in Go, which has a runtime of its own and runs no exit handlers.
package main

/*
#cgo CFLAGS: -DCL_TARGET_OPENCL_VERSION=120
#cgo LDFLAGS: -lOpenCL
#include <CL/cl.h>
*/
import "C"

import (
	"fmt"
	"unsafe"
)

const source = `
__kernel void shift(__global int *data) {
	int i = get_global_id(0);
	data[i + 1] = i;
}`

func main() {
	var platform C.cl_platform_id
	var device C.cl_device_id
	C.clGetPlatformIDs(1, &platform, nil)
	C.clGetDeviceIDs(platform, C.CL_DEVICE_TYPE_CPU, 1, &device, nil)
	context := C.clCreateContext(nil, 1, &device, nil, nil, nil)
	queue := C.clCreateCommandQueue(context, device, 0, nil)
	text := C.CString(source)
	program := C.clCreateProgramWithSource(context, 1, &text, nil, nil)
	C.clBuildProgram(program, 0, nil, nil, nil, nil)
	kernel := C.clCreateKernel(program, C.CString("shift"), nil)
	buffer := C.clCreateBuffer(context, C.CL_MEM_READ_WRITE, 16, nil, nil)
	C.clSetKernelArg(kernel, 0, C.size_t(unsafe.Sizeof(buffer)), unsafe.Pointer(&buffer))
	size, last := C.size_t(4), C.int(0)
	C.clEnqueueNDRangeKernel(queue, kernel, 1, nil, &size, nil, 0, nil, nil)
	C.clEnqueueReadBuffer(queue, buffer, C.CL_TRUE, 12, 4, unsafe.Pointer(&last), 0, nil, nil)
	fmt.Println("last", last)
}
