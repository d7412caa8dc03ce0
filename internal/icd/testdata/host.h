// What the test hosts share. A line that must raise a finding ends with "// finding: KIND TEXT".

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), abort()))
#define OK(call) CHECK((call) == CL_SUCCESS)

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void open_device_of(cl_platform_id chosen) {
    OK(clGetDeviceIDs(platform = chosen, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
    CHECK(queue = clCreateCommandQueue(context, device, 0, NULL));
}

static inline void open_device(void) {
    OK(clGetPlatformIDs(1, &platform, NULL));
    open_device_of(platform);
}

static inline void close_device(void) {
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
}

static inline cl_program program_of(const char *source) { return clCreateProgramWithSource(context, 1, &source, NULL, NULL); }

// only_kernel takes over the program.
static inline cl_kernel only_kernel(cl_program program) {
    cl_kernel kernel;
    OK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    OK(clReleaseProgram(program));
    return kernel;
}

static inline cl_kernel build_with(const char *options, const char *source) {
    cl_program program = program_of(source);
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return only_kernel(program);
}

static inline cl_kernel build(const char *source) { return build_with(NULL, source); }

static inline cl_mem buffer_of(void *data, size_t size) {
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data, NULL);
    CHECK(buffer);
    return buffer;
}

static inline void run(cl_kernel kernel, size_t items) {
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    OK(clFinish(queue));
}

static inline void run_with(cl_kernel kernel, cl_mem buffer, size_t items) {
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    run(kernel, items);
}

static inline void *map_as(cl_map_flags flags, cl_mem buffer, size_t size) {
    return clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, NULL);
}

static inline void unmap(cl_mem buffer, void *mapped) { OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL) | clFinish(queue)); }

static inline void run_on(cl_kernel kernel, const void *pointer, size_t items) {
    OK(clSetKernelArgSVMPointer(kernel, 0, pointer));
    run(kernel, items);
}
