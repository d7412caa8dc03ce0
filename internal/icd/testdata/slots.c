// Calls through the dispatch table as the loader of a later version of OpenCL would.
#include "host.h"

#include <CL/cl_icd.h>
#include <stddef.h>

typedef cl_int suggest(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, size_t *);

int main(void) {
    enum { FIRST_OF_3_1 = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1 };
    open_device();
    void **table = *(void ***)queue;
    for (int slot = 0; slot < FIRST_OF_3_1; slot++)
        CHECK(table[slot]);

    cl_kernel kernel = build("kernel void k(void) {}");
    size_t global = 1024, local;
    suggest *function = table[FIRST_OF_3_1];
    CHECK(function(queue, kernel, 1, NULL, &global, &local) == CL_INVALID_OPERATION); // finding: api-misuse OpenCL 3.1

    for (int slot = FIRST_OF_3_1 + 1; slot < FIRST_OF_3_1 + 200; slot++)
        CHECK(((cl_int(*)(cl_command_queue))table[slot])(queue) == CL_INVALID_OPERATION);
    OK(clReleaseKernel(kernel));
    close_device();
}
