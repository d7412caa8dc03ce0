package icd

import "clinic/internal/cl"

// entries returns the implementation of each function in entries.h.
func entries() map[string]entry {
	all := map[string]entry{
		"clGetPlatformIDs":                         takes(getPlatformIDs),
		"clGetPlatformInfo":                        takes(getPlatformInfo),
		"clGetExtensionFunctionAddress":            takes(getExtensionFunction),
		"clGetExtensionFunctionAddressForPlatform": takes(getPlatformExtensionFunction),
		"clUnloadPlatformCompiler":                 takes(checkPlatform),
		"clUnloadCompiler":                         takes(func(*call, *struct{}) error { return nil }),

		"clGetDeviceIDs":          takes(getDeviceIDs),
		"clGetDeviceInfo":         takes(getDeviceInfo),
		"clRetainDevice":          takes(checkDevice),
		"clReleaseDevice":         takes(checkDevice),
		"clRetainDeviceEXT":       takes(checkDevice),
		"clReleaseDeviceEXT":      takes(checkDevice),
		"clGetHostTimer":          takes(getHostTimer),
		"clGetDeviceAndHostTimer": takes(getDeviceAndHostTimer),

		"clCreateContext":                takes(createContext),
		"clCreateContextFromType":        takes(createContextFromType),
		"clRetainContext":                takes(retain[*cl.Context]),
		"clReleaseContext":               takes(release[*cl.Context]),
		"clGetContextInfo":               queries(contextInfo),
		"clSetContextDestructorCallback": takes(setDestructor[*cl.Context]),

		"clCreateCommandQueue":               takes(createCommandQueue),
		"clCreateCommandQueueWithProperties": takes(createCommandQueueWithProperties),
		"clRetainCommandQueue":               takes(retain[*cl.Queue]),
		"clReleaseCommandQueue":              takes(release[*cl.Queue]),
		"clGetCommandQueueInfo":              queries(queueInfo),
		"clFlush":                            takes(flush),
		"clFinish":                           takes(finish),
		"clEnqueueMarker":                    takes(enqueueMarker),
		"clEnqueueMarkerWithWaitList":        takes(enqueueMarkerWithWaitList),
		"clEnqueueBarrier":                   takes(enqueueBarrier),
		"clEnqueueBarrierWithWaitList":       takes(enqueueBarrierWithWaitList),
		"clEnqueueWaitForEvents":             takes(enqueueWaitForEvents),

		"clCreateUserEvent":       takes(createUserEvent),
		"clSetUserEventStatus":    takes(setUserEventStatus),
		"clRetainEvent":           takes(retain[*cl.Event]),
		"clReleaseEvent":          takes(release[*cl.Event]),
		"clGetEventInfo":          queries(eventInfo),
		"clGetEventProfilingInfo": queries(profilingInfo),
		"clSetEventCallback":      takes(setEventCallback),
		"clWaitForEvents":         takes(waitForEvents),

		"clCreateBuffer":                   takes(createBuffer),
		"clCreateBufferWithProperties":     takes(createBufferWithProperties),
		"clCreateSubBuffer":                takes(createSubBuffer),
		"clRetainMemObject":                takes(retain[*cl.Buffer]),
		"clReleaseMemObject":               takes(release[*cl.Buffer]),
		"clGetMemObjectInfo":               queries(bufferInfo),
		"clSetMemObjectDestructorCallback": takes(setDestructor[*cl.Buffer]),
		"clGetSupportedImageFormats":       takes(getSupportedImageFormats),

		"clEnqueueReadBuffer":        transfers(cl.Read),
		"clEnqueueWriteBuffer":       transfers(cl.Write),
		"clEnqueueReadBufferRect":    transfersRect(cl.Read),
		"clEnqueueWriteBufferRect":   transfersRect(cl.Write),
		"clEnqueueCopyBuffer":        takes(enqueueCopyBuffer),
		"clEnqueueCopyBufferRect":    takes(enqueueCopyBufferRect),
		"clEnqueueFillBuffer":        takes(enqueueFillBuffer),
		"clEnqueueMapBuffer":         takes(enqueueMapBuffer),
		"clEnqueueUnmapMemObject":    takes(enqueueUnmapMemObject),
		"clEnqueueMigrateMemObjects": takes(enqueueMigrateMemObjects),

		"clCreateProgramWithSource": takes(createProgramWithSource),
		"clCreateProgramWithBinary": takes(createProgramWithBinary),
		"clRetainProgram":           takes(retain[*cl.Program]),
		"clReleaseProgram":          takes(release[*cl.Program]),
		"clBuildProgram":            takes(buildProgram),
		"clGetProgramInfo":          takes(getProgramInfo),
		"clGetProgramBuildInfo":     takes(getProgramBuildInfo),

		"clCreateKernel":           takes(createKernel),
		"clCreateKernelsInProgram": takes(createKernelsInProgram),
		"clCloneKernel":            takes(cloneKernel),
		"clRetainKernel":           takes(retain[*cl.Kernel]),
		"clReleaseKernel":          takes(release[*cl.Kernel]),
		"clSetKernelArg":           takes(setKernelArg),
		"clGetKernelInfo":          queries(kernelInfo),
		"clGetKernelArgInfo":       takes(getKernelArgInfo),
		"clGetKernelWorkGroupInfo": takes(getKernelWorkGroupInfo),
		"clEnqueueNDRangeKernel":   takes(enqueueNDRangeKernel),
		"clEnqueueTask":            takes(enqueueTask),
	}
	for _, group := range absentFunctions {
		for _, name := range group.names {
			all[name] = entry{arguments: -1, run: group.refuse}
		}
	}
	return all
}
