// OpenCL's functions, with the types of their parameters, which the compiler checks against Khronos's headers.
// Whoever includes this list first defines the macros: dispatch.c for the driver, and the folder loader for
// clinic's own libOpenCL.
//
// STATUS returns a cl_int. OBJECT returns its first type, and has a further parameter, errcode_ret.
// POINTER returns a void *. VERSION names the symbol version that ICD loaders give the functions after it.

VERSION(OPENCL_1.0)
STATUS(clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *)
STATUS(clGetPlatformInfo, cl_platform_id, cl_platform_info, size_t, void *, size_t *)
STATUS(clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *)
STATUS(clGetDeviceInfo, cl_device_id, cl_device_info, size_t, void *, size_t *)
OBJECT(clCreateContext, cl_context, const cl_context_properties *, cl_uint, const cl_device_id *, context_callback,
       void *)
OBJECT(clCreateContextFromType, cl_context, const cl_context_properties *, cl_device_type, context_callback, void *)
STATUS(clRetainContext, cl_context)
STATUS(clReleaseContext, cl_context)
STATUS(clGetContextInfo, cl_context, cl_context_info, size_t, void *, size_t *)
OBJECT(clCreateCommandQueue, cl_command_queue, cl_context, cl_device_id, cl_command_queue_properties)
STATUS(clRetainCommandQueue, cl_command_queue)
STATUS(clReleaseCommandQueue, cl_command_queue)
STATUS(clGetCommandQueueInfo, cl_command_queue, cl_command_queue_info, size_t, void *, size_t *)
STATUS(clSetCommandQueueProperty, cl_command_queue, cl_command_queue_properties, cl_bool,
       cl_command_queue_properties *)
OBJECT(clCreateBuffer, cl_mem, cl_context, cl_mem_flags, size_t, void *)
OBJECT(clCreateImage2D, cl_mem, cl_context, cl_mem_flags, const cl_image_format *, size_t, size_t, size_t, void *)
OBJECT(clCreateImage3D, cl_mem, cl_context, cl_mem_flags, const cl_image_format *, size_t, size_t, size_t, size_t,
       size_t, void *)
STATUS(clRetainMemObject, cl_mem)
STATUS(clReleaseMemObject, cl_mem)
STATUS(clGetSupportedImageFormats, cl_context, cl_mem_flags, cl_mem_object_type, cl_uint, cl_image_format *,
       cl_uint *)
STATUS(clGetMemObjectInfo, cl_mem, cl_mem_info, size_t, void *, size_t *)
STATUS(clGetImageInfo, cl_mem, cl_image_info, size_t, void *, size_t *)
OBJECT(clCreateSampler, cl_sampler, cl_context, cl_bool, cl_addressing_mode, cl_filter_mode)
STATUS(clRetainSampler, cl_sampler)
STATUS(clReleaseSampler, cl_sampler)
STATUS(clGetSamplerInfo, cl_sampler, cl_sampler_info, size_t, void *, size_t *)
OBJECT(clCreateProgramWithSource, cl_program, cl_context, cl_uint, const char **, const size_t *)
OBJECT(clCreateProgramWithBinary, cl_program, cl_context, cl_uint, const cl_device_id *, const size_t *,
       const unsigned char **, cl_int *)
STATUS(clRetainProgram, cl_program)
STATUS(clReleaseProgram, cl_program)
STATUS(clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *, program_callback, void *)
NO_ARGUMENTS(clUnloadCompiler)
STATUS(clGetProgramInfo, cl_program, cl_program_info, size_t, void *, size_t *)
STATUS(clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info, size_t, void *, size_t *)
OBJECT(clCreateKernel, cl_kernel, cl_program, const char *)
STATUS(clCreateKernelsInProgram, cl_program, cl_uint, cl_kernel *, cl_uint *)
STATUS(clRetainKernel, cl_kernel)
STATUS(clReleaseKernel, cl_kernel)
STATUS(clSetKernelArg, cl_kernel, cl_uint, size_t, const void *)
STATUS(clGetKernelInfo, cl_kernel, cl_kernel_info, size_t, void *, size_t *)
STATUS(clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_kernel_work_group_info, size_t, void *, size_t *)
STATUS(clWaitForEvents, cl_uint, const cl_event *)
STATUS(clGetEventInfo, cl_event, cl_event_info, size_t, void *, size_t *)
STATUS(clRetainEvent, cl_event)
STATUS(clReleaseEvent, cl_event)
STATUS(clGetEventProfilingInfo, cl_event, cl_profiling_info, size_t, void *, size_t *)
STATUS(clFlush, cl_command_queue)
STATUS(clFinish, cl_command_queue)
STATUS(clEnqueueReadBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueWriteBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, const void *, cl_uint,
       const cl_event *, cl_event *)
STATUS(clEnqueueCopyBuffer, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueReadImage, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *, size_t, size_t, void *,
       cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueWriteImage, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *, size_t, size_t,
       const void *, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueCopyImage, cl_command_queue, cl_mem, cl_mem, const size_t *, const size_t *, const size_t *, cl_uint,
       const cl_event *, cl_event *)
STATUS(clEnqueueCopyImageToBuffer, cl_command_queue, cl_mem, cl_mem, const size_t *, const size_t *, size_t, cl_uint,
       const cl_event *, cl_event *)
STATUS(clEnqueueCopyBufferToImage, cl_command_queue, cl_mem, cl_mem, size_t, const size_t *, const size_t *, cl_uint,
       const cl_event *, cl_event *)
OBJECT(clEnqueueMapBuffer, void *, cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t, size_t, cl_uint,
       const cl_event *, cl_event *)
OBJECT(clEnqueueMapImage, void *, cl_command_queue, cl_mem, cl_bool, cl_map_flags, const size_t *, const size_t *,
       size_t *, size_t *, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, const size_t *,
       cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueTask, cl_command_queue, cl_kernel, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueNativeKernel, cl_command_queue, native_kernel, void *, size_t, cl_uint, const cl_mem *,
       const void **, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueMarker, cl_command_queue, cl_event *)
STATUS(clEnqueueWaitForEvents, cl_command_queue, cl_uint, const cl_event *)
STATUS(clEnqueueBarrier, cl_command_queue)
POINTER(clGetExtensionFunctionAddress, const char *)
OBJECT(clCreateFromGLBuffer, cl_mem, cl_context, cl_mem_flags, cl_GLuint)
OBJECT(clCreateFromGLTexture2D, cl_mem, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint)
OBJECT(clCreateFromGLTexture3D, cl_mem, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint)
OBJECT(clCreateFromGLRenderbuffer, cl_mem, cl_context, cl_mem_flags, cl_GLuint)
STATUS(clGetGLObjectInfo, cl_mem, cl_gl_object_type *, cl_GLuint *)
STATUS(clGetGLTextureInfo, cl_mem, cl_gl_texture_info, size_t, void *, size_t *)
STATUS(clEnqueueAcquireGLObjects, cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueReleaseGLObjects, cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *)
STATUS(clGetGLContextInfoKHR, const cl_context_properties *, cl_gl_context_info, size_t, void *, size_t *)
OBJECT(clCreateFromEGLImageKHR, cl_mem, cl_context, CLeglDisplayKHR, CLeglImageKHR, cl_mem_flags,
       const cl_egl_image_properties_khr *)
STATUS(clEnqueueAcquireEGLObjectsKHR, cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueReleaseEGLObjectsKHR, cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
       cl_event *)
OBJECT(clCreateEventFromEGLSyncKHR, cl_event, cl_context, CLeglSyncKHR, CLeglDisplayKHR)

VERSION(OPENCL_1.1)
STATUS(clSetEventCallback, cl_event, cl_int, event_callback, void *)
OBJECT(clCreateSubBuffer, cl_mem, cl_mem, cl_mem_flags, cl_buffer_create_type, const void *)
STATUS(clSetMemObjectDestructorCallback, cl_mem, mem_callback, void *)
OBJECT(clCreateUserEvent, cl_event, cl_context)
STATUS(clSetUserEventStatus, cl_event, cl_int)
STATUS(clEnqueueReadBufferRect, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *, const size_t *,
       size_t, size_t, size_t, size_t, void *, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueWriteBufferRect, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *, const size_t *,
       size_t, size_t, size_t, size_t, const void *, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueCopyBufferRect, cl_command_queue, cl_mem, cl_mem, const size_t *, const size_t *, const size_t *,
       size_t, size_t, size_t, size_t, cl_uint, const cl_event *, cl_event *)
STATUS(clCreateSubDevicesEXT, cl_device_id, const cl_device_partition_property_ext *, cl_uint, cl_device_id *,
       cl_uint *)
STATUS(clRetainDeviceEXT, cl_device_id)
STATUS(clReleaseDeviceEXT, cl_device_id)
OBJECT(clCreateEventFromGLsyncKHR, cl_event, cl_context, cl_GLsync)

VERSION(OPENCL_1.2)
STATUS(clCreateSubDevices, cl_device_id, const cl_device_partition_property *, cl_uint, cl_device_id *, cl_uint *)
STATUS(clRetainDevice, cl_device_id)
STATUS(clReleaseDevice, cl_device_id)
OBJECT(clCreateImage, cl_mem, cl_context, cl_mem_flags, const cl_image_format *, const cl_image_desc *, void *)
OBJECT(clCreateProgramWithBuiltInKernels, cl_program, cl_context, cl_uint, const cl_device_id *, const char *)
STATUS(clCompileProgram, cl_program, cl_uint, const cl_device_id *, const char *, cl_uint, const cl_program *,
       const char **, program_callback, void *)
OBJECT(clLinkProgram, cl_program, cl_context, cl_uint, const cl_device_id *, const char *, cl_uint,
       const cl_program *, program_callback, void *)
STATUS(clUnloadPlatformCompiler, cl_platform_id)
STATUS(clGetKernelArgInfo, cl_kernel, cl_uint, cl_kernel_arg_info, size_t, void *, size_t *)
STATUS(clEnqueueFillBuffer, cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, cl_uint,
       const cl_event *, cl_event *)
STATUS(clEnqueueFillImage, cl_command_queue, cl_mem, const void *, const size_t *, const size_t *, cl_uint,
       const cl_event *, cl_event *)
STATUS(clEnqueueMigrateMemObjects, cl_command_queue, cl_uint, const cl_mem *, cl_mem_migration_flags, cl_uint,
       const cl_event *, cl_event *)
STATUS(clEnqueueMarkerWithWaitList, cl_command_queue, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueBarrierWithWaitList, cl_command_queue, cl_uint, const cl_event *, cl_event *)
POINTER(clGetExtensionFunctionAddressForPlatform, cl_platform_id, const char *)
OBJECT(clCreateFromGLTexture, cl_mem, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint)

VERSION(OPENCL_2.0)
OBJECT(clCreateCommandQueueWithProperties, cl_command_queue, cl_context, cl_device_id, const cl_queue_properties *)
OBJECT(clCreatePipe, cl_mem, cl_context, cl_mem_flags, cl_uint, cl_uint, const cl_pipe_properties *)
STATUS(clGetPipeInfo, cl_mem, cl_pipe_info, size_t, void *, size_t *)
POINTER(clSVMAlloc, cl_context, cl_svm_mem_flags, size_t, unsigned int)
NOTHING(clSVMFree, cl_context, void *)
STATUS(clEnqueueSVMFree, cl_command_queue, cl_uint, void **, svm_callback, void *, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueSVMMemcpy, cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueSVMMemFill, cl_command_queue, void *, const void *, size_t, size_t, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueSVMMap, cl_command_queue, cl_bool, cl_map_flags, void *, size_t, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueSVMUnmap, cl_command_queue, void *, cl_uint, const cl_event *, cl_event *)
OBJECT(clCreateSamplerWithProperties, cl_sampler, cl_context, const cl_sampler_properties *)
STATUS(clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *)
STATUS(clSetKernelExecInfo, cl_kernel, cl_kernel_exec_info, size_t, const void *)
STATUS(clGetKernelSubGroupInfoKHR, cl_kernel, cl_device_id, cl_kernel_sub_group_info, size_t, const void *, size_t,
       void *, size_t *)

VERSION(OPENCL_2.1)
OBJECT(clCloneKernel, cl_kernel, cl_kernel)
OBJECT(clCreateProgramWithIL, cl_program, cl_context, const void *, size_t)
STATUS(clEnqueueSVMMigrateMem, cl_command_queue, cl_uint, const void **, const size_t *, cl_mem_migration_flags,
       cl_uint, const cl_event *, cl_event *)
STATUS(clGetDeviceAndHostTimer, cl_device_id, cl_ulong *, cl_ulong *)
STATUS(clGetHostTimer, cl_device_id, cl_ulong *)
STATUS(clGetKernelSubGroupInfo, cl_kernel, cl_device_id, cl_kernel_sub_group_info, size_t, const void *, size_t,
       void *, size_t *)
STATUS(clSetDefaultDeviceCommandQueue, cl_context, cl_device_id, cl_command_queue)

VERSION(OPENCL_2.2)
STATUS(clSetProgramReleaseCallback, cl_program, program_callback, void *)
STATUS(clSetProgramSpecializationConstant, cl_program, cl_uint, size_t, const void *)

VERSION(OPENCL_3.0)
OBJECT(clCreateBufferWithProperties, cl_mem, cl_context, const cl_mem_properties *, cl_mem_flags, size_t, void *)
OBJECT(clCreateImageWithProperties, cl_mem, cl_context, const cl_mem_properties *, cl_mem_flags,
       const cl_image_format *, const cl_image_desc *, void *)
STATUS(clSetContextDestructorCallback, cl_context, context_destructor, void *)

// The installed headers may be too old to have a name for these slots of the dispatch table.
#ifndef ONLY_NAMED_SLOTS
VERSION(OPENCL_3.1)
STATUS(clGetKernelSuggestedLocalWorkSize, cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *,
       size_t *)
#endif

// A host gets the functions of extensions from the platform, by their names. No loader or dispatch table has them.
#ifdef WITH_EXTENSIONS
OBJECT(clHostMemAllocINTEL, void *, cl_context, const cl_ulong *, size_t, cl_uint)
OBJECT(clDeviceMemAllocINTEL, void *, cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint)
OBJECT(clSharedMemAllocINTEL, void *, cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint)
STATUS(clMemFreeINTEL, cl_context, void *)
STATUS(clMemBlockingFreeINTEL, cl_context, void *)
STATUS(clGetMemAllocInfoINTEL, cl_context, const void *, cl_uint, size_t, void *, size_t *)
STATUS(clSetKernelArgMemPointerINTEL, cl_kernel, cl_uint, const void *)
STATUS(clEnqueueMemFillINTEL, cl_command_queue, void *, const void *, size_t, size_t, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueMemcpyINTEL, cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint, const cl_event *,
       cl_event *)
STATUS(clEnqueueMigrateMemINTEL, cl_command_queue, const void *, size_t, cl_mem_migration_flags, cl_uint,
       const cl_event *, cl_event *)
STATUS(clEnqueueMemAdviseINTEL, cl_command_queue, const void *, size_t, cl_uint, cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueReadGlobalVariableINTEL, cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t, void *,
       cl_uint, const cl_event *, cl_event *)
STATUS(clEnqueueWriteGlobalVariableINTEL, cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t,
       const void *, cl_uint, const cl_event *, cl_event *)
#endif
