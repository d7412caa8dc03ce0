// Launches as often as its argument says, each time with a new buffer and event, and fails if its memory grows.
#include "host.h"

#include <sys/resource.h>

enum { STAGES = 4, TOLERATED_KIB = 4096 };

int main(int argc, char **argv) {
    open_device();
    cl_kernel kernel = build("kernel void k(global int *a) { a[get_global_id(0)] = 1; }");
    long peaks[STAGES];
    for (int stage = 0; stage < STAGES; stage++) {
        for (int i = atoi(argv[1]) / STAGES; i > 0; i--) {
            cl_mem buffer = clCreateBuffer(context, 0, 64 << i % 12, NULL, NULL);
            cl_event event;
            OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
            OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){16}, NULL, 0, NULL, &event));
            OK(clReleaseMemObject(buffer) | clWaitForEvents(1, &event) | clReleaseEvent(event));
        }
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        fprintf(stderr, "peak after stage %d: %ld KiB\n", stage + 1, peaks[stage] = usage.ru_maxrss);
    }
    OK(clReleaseKernel(kernel));
    close_device();
    return peaks[STAGES - 1] - peaks[1] > TOLERATED_KIB;
}
