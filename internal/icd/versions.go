package icd

import "slices"

// introduced lists the functions that each version of OpenCL brought. Calling one on an older device gives a warning.
// The list leaves out the functions of optional features, which refuse by themselves, and those that bindings call
// whatever the version.
var introduced = map[string][]string{
	"1.1": {
		"clCreateSubBuffer", "clSetMemObjectDestructorCallback", "clCreateUserEvent", "clSetEventCallback",
		"clEnqueueReadBufferRect", "clEnqueueWriteBufferRect", "clEnqueueCopyBufferRect",
	},
	"1.2": {
		"clCreateImage", "clCompileProgram", "clLinkProgram", "clGetKernelArgInfo",
		"clEnqueueFillBuffer", "clEnqueueFillImage", "clEnqueueMigrateMemObjects",
		"clEnqueueMarkerWithWaitList", "clEnqueueBarrierWithWaitList",
	},
	"2.0": {"clCreateCommandQueueWithProperties", "clCreateSamplerWithProperties"},
	"2.1": {"clCloneKernel", "clGetHostTimer", "clGetDeviceAndHostTimer", "clEnqueueSVMMigrateMem"},
	"2.2": {"clSetProgramSpecializationConstant"},
	"3.0": {"clCreateBufferWithProperties", "clCreateImageWithProperties", "clSetContextDestructorCallback"},
}

// introduction returns the version that a function needs, or nothing if any will do.
func introduction(function string) string {
	for version, functions := range introduced {
		if slices.Contains(functions, function) {
			return version
		}
	}
	return ""
}
