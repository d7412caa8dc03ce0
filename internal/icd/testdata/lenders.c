// A host that gives kernels memory which is read-only, and writes beyond what it maps.
#include "host.h"

#include <signal.h>
#include <unistd.h>

static const int constants[1024] = {1, 2, 3, 4};

static void lends_constants(void) {
    cl_kernel twice = build("kernel void twice(global int *x, global int *sum, int n) { if (n) x[0] *= 2; *sum = x[3]; }");
    cl_mem lent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof constants, (void *)constants, NULL);
    int sum = 0;
    cl_mem out = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof sum, &sum, NULL);
    OK(clSetKernelArg(twice, 0, sizeof lent, &lent) | clSetKernelArg(twice, 1, sizeof out, &out));
    OK(clSetKernelArg(twice, 2, sizeof(int), &(int){0}));
    run(twice, 1);
    CHECK(sum == 4);
    OK(clSetKernelArg(twice, 2, sizeof(int), &(int){1}));
    run(twice, 1); // finding: access-violation the host cannot write either
    OK(clReleaseKernel(twice) | clReleaseMemObject(lent) | clReleaseMemObject(out));
}

static void shares_constants(void) {
    cl_kernel follow = build("kernel void follow(global ulong *p) { *(global int *)*p = 7; }");
    cl_kernel clear = build("kernel void clear(global int *x) { *x = 0; }");
    cl_kernel idle = build("kernel void idle(global int *x) {}");
    const int **holder = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *holder, 0);
    *holder = constants;
    run_on(idle, constants, 1); // finding: api-misuse bounds are unknown
    run_on(follow, holder, 1); // finding: access-violation the host cannot write either
    run_on(clear, constants, 1); // finding: access-violation the host cannot write either
    clSVMFree(context, holder);
    OK(clReleaseKernel(follow) | clReleaseKernel(clear) | clReleaseKernel(idle));
}

static char *map(cl_mem buffer, size_t offset, size_t size) {
    return clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, offset, size, 0, NULL, NULL, NULL);
}

static void overruns(size_t size, size_t mapped_size, int value) {
    cl_mem buffer = clCreateBuffer(context, 0, size, NULL, NULL);
    unmap(buffer, memset(map(buffer, 0, mapped_size), value, mapped_size));
    char *mapped = memset(map(buffer, 0, mapped_size), value, mapped_size + 4);
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL)); // finding: out-of-bounds at least 4 bytes past the end
    OK(clFinish(queue) | clReleaseMemObject(buffer));
}

// The bytes after a mapping may change in other ways.
static void writes_neighbours(void) {
    cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, NULL);
    char *first = map(buffer, 0, 32);
    unmap(buffer, memset(map(buffer, 32, 32), 1, 32));
    unmap(buffer, first);
    char *second = map(buffer, 32, 32);
    first = map(buffer, 0, 32);
    unmap(buffer, memset(second, 2, 32));
    unmap(buffer, first);
    first = map(buffer, 0, 32);
    OK(clEnqueueFillBuffer(queue, buffer, "3", 1, 32, 32, 0, NULL, NULL));
    unmap(buffer, first);
    OK(clReleaseMemObject(buffer));
}

int main(void) {
    open_device();
    signal(SIGSEGV, _exit); // as a crash reporter would, which must see no fault of clinic's
    lends_constants(), shares_constants(), writes_neighbours();
    CHECK(*(volatile const int *)constants == 1);
    overruns(100, 100, 0), overruns(1 << 20, 1 << 20, 0), overruns(100, 40, 9);
    close_device();
}
