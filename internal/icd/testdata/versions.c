// Arguments that only later versions of OpenCL allow, given to a device with OpenCL 1.0.
// With an argument, the host makes one empty launch on any device, and exits with 1 if that is refused.
#include "host.h"

static cl_kernel kernel;

// A macro gives each call a line of its own, so that equal findings are not merged.
#define LAUNCH(offset, global) clEnqueueNDRangeKernel(queue, kernel, 1, offset, global, NULL, 0, NULL, NULL)

static void later_arguments(void) {
    const size_t zero = 0, one = 1;
    CHECK(LAUNCH(NULL, &zero) == CL_INVALID_GLOBAL_WORK_SIZE); // finding: device-limit needs OpenCL 2.1
    CHECK(LAUNCH(NULL, NULL) == CL_INVALID_GLOBAL_WORK_SIZE);  // finding: device-limit needs OpenCL 2.1
    CHECK(LAUNCH(&one, &one) == CL_INVALID_GLOBAL_OFFSET);     // finding: device-limit needs OpenCL 1.1
    CHECK(LAUNCH(&zero, &one) == CL_INVALID_GLOBAL_OFFSET);    // finding: device-limit needs OpenCL 1.1
    OK(LAUNCH(NULL, &one));

    cl_mem buffer = clCreateBuffer(context, CL_MEM_HOST_WRITE_ONLY, 4, NULL, NULL); // finding: device-limit 1.2
    const cl_map_flags flags = CL_MAP_WRITE_INVALIDATE_REGION;
    int *at = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, 4, 0, NULL, NULL, NULL); // finding: device-limit 1.2
    *at = 1;
    OK(clEnqueueUnmapMemObject(queue, buffer, at, 0, NULL, NULL));
    OK(clReleaseMemObject(buffer));
}

int main(int count, char **arguments) {
    open_device();
    kernel = build("__kernel void k(void) {}");
    int refused = 0;
    if (count > 1)
        refused = LAUNCH(NULL, (size_t[]){0}) == CL_INVALID_GLOBAL_WORK_SIZE;
    else
        later_arguments();
    OK(clFinish(queue));
    OK(clReleaseKernel(kernel));
    close_device();
    return refused;
}
