// Every slot of the dispatch table is filled, and survives every mixture of good and bad arguments.
#include "host.h"

#include <CL/cl_icd.h>

#define SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))

typedef size_t word;
typedef word (*entry)(word, word, word, word, word, word, word, word, word, word, word, word, word, word);

// These would call what they are given, or end the objects that the rest need.
static const size_t spared[] = {
    SLOT(clBuildProgram), SLOT(clSetEventCallback), SLOT(clSetMemObjectDestructorCallback), SLOT(clSetContextDestructorCallback),
    SLOT(clEnqueueSVMFree), SLOT(clCompileProgram), SLOT(clLinkProgram),
    SLOT(clEnqueueSVMMemcpy), SLOT(clEnqueueSVMMemFill), // and these would write over the host, as they are told to
    SLOT(clReleaseContext), SLOT(clReleaseCommandQueue), SLOT(clReleaseMemObject), SLOT(clReleaseEvent), SLOT(clReleaseKernel),
};

int main(void) {
    open_device();
    static word scratch[1 << 12];
    cl_kernel kernel = build("__kernel void k(__global int *never_set, __local int *too_large, long3 value) {}");
    cl_mem buffer = buffer_of(scratch, 256), gone = buffer_of(scratch, 256);
    cl_event event;
    OK(clReleaseMemObject(gone) | clEnqueueMarker(queue, &event));
    const word handles[] = {(word)platform, (word)device, (word)context, (word)queue, (word)kernel, (word)buffer, (word)gone, (word)event};
    const word numbers[] = {0, 0, 0, 0, 1, 1, 2, 8, 1 << 20, -1, (word)1 << 62, (word)scratch};

    const entry *table = *(const entry **)platform;
    for (size_t slot = 0; slot < sizeof(cl_icd_dispatch) / sizeof(void *); slot++) {
        CHECK(table[slot]);
        int rounds = 400;
        for (size_t i = 0; i < sizeof spared / sizeof *spared; i++)
            rounds = slot == spared[i] ? 0 : rounds;
        while (rounds-- > 0) {
            word a[14];
            for (int i = 0; i < 14; i++)
                a[i] = i == 0 || (i == 1 && rand() % 2) ? handles[rand() % 8] : numbers[rand() % 12];
            memset(scratch, 0, 256);
            table[slot](a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
        }
    }
    OK(clFinish(queue));
}
