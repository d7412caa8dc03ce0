// Builds and runs a kernel on two platforms in turn, starting with the one that its argument numbers.
#include "host.h"

int main(int argc, char **argv) {
    cl_platform_id platforms[2];
    cl_uint count;
    OK(clGetPlatformIDs(2, platforms, &count));
    CHECK(count == 2);
    for (int turn = 0; turn < 4; turn++) {
        open_device_of(platforms[(turn + atoi(argv[1])) % 2]);
        char options[32];
        sprintf(options, "-DTURN=%d", turn / 2);
        cl_kernel kernel = build_with(options, "kernel void k(global int *a) { a[get_global_id(0)] += TURN + 7; }");
        int data[64] = {[63] = 1};
        cl_mem buffer = buffer_of(data, sizeof data);
        OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        run(kernel, 64);
        OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
        CHECK(data[63] == turn / 2 + 8);
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, sizeof data, data, 0, NULL, NULL) == CL_INVALID_VALUE); // finding: api-misuse spans
        OK(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
        close_device();
    }
}
