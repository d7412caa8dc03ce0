// A host that gives the device bytes which nobody has written, and reads such bytes back.
#include "host.h"

enum { COUNT = 64, SIZE = COUNT * sizeof(int), LARGE = 40 << 20 };

static void fill_and_read(const char *source) {
    char back[SIZE];
    cl_kernel kernel = build(source);
    cl_mem buffer = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    run_with(kernel, buffer, 16);
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, back, 0, NULL, NULL));
    OK(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
}

// This comes first, as nothing is said of missing results after an error.
static void reads_back(void) {
    fill_and_read("kernel void append(global int *x) { local int n; if (get_local_id(0) == 0) n = 0; barrier(CLK_LOCAL_MEM_FENCE); x[atomic_inc(&n) + get_group_id(0) * get_local_size(0)] = 1; }");
    fill_and_read("typedef struct { char c; long l; } S;"
                  "kernel void padded(global S *s) { s[get_global_id(0)].c = 1; s[get_global_id(0)].l = 2; }");
    fill_and_read("kernel void quarter(global int *x) { x[get_global_id(0)] = 1; }"); // finding: uninitialized bytes 64 to 255
}

// Each use has a kernel of its own, so that the findings stay apart.
static void use(const char *name, cl_mem buffer, size_t index) {
    char source[200];
    sprintf(source, "kernel void %s(global int *x) { x[%zu] += 1; }", name, index);
    cl_kernel kernel = build(source);
    run_with(kernel, buffer, 1);
    OK(clReleaseKernel(kernel));
}

static void uploads(void) {
    int *small = memset(malloc(SIZE), 0, SIZE - sizeof(int));
    cl_mem buffer = buffer_of(small, SIZE);
    use("written", buffer, COUNT - 2);
    use("copied", buffer, COUNT - 1); // finding: uninitialized neither the host nor a kernel
    cl_mem lent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, small, NULL);
    use("lent", lent, COUNT - 1); // finding: uninitialized neither the host nor a kernel
    OK(clReleaseMemObject(buffer) | clReleaseMemObject(lent));
    free(small);

    int *cleared = calloc(LARGE, 1), *large = malloc(LARGE);
    large[0] = 0;
    buffer = buffer_of(cleared, 8 << 20);
    use("cleared", buffer, 1 << 20);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 8 << 20, large, 0, NULL, NULL));
    use("touched", buffer, 0);
    use("untouched", buffer, 1 << 20); // finding: uninitialized neither the host nor a kernel
    OK(clReleaseMemObject(buffer));
    free(cleared), free(large);
}

static void maps_and_migrates(void) {
    cl_mem buffer = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    unmap(buffer, memset(map_as(CL_MAP_WRITE, buffer, SIZE), 0, SIZE / 2));
    use("filled", buffer, COUNT / 2 - 1);
    use("left", buffer, COUNT / 2); // finding: uninitialized neither the host nor a kernel
    unmap(buffer, map_as(CL_MAP_WRITE, buffer, SIZE));
    use("kept", buffer, 0);
    unmap(buffer, map_as(CL_MAP_WRITE_INVALIDATE_REGION, buffer, 16));
    use("invalidated", buffer, 1); // finding: uninitialized neither the host nor a kernel
    OK(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, NULL, NULL));
    use("moved", buffer, 8);
    OK(clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL));
    use("discarded", buffer, 8); // finding: uninitialized neither the host nor a kernel
    OK(clReleaseMemObject(buffer));
}

int main(void) {
    open_device();
    reads_back();
    uploads();
    maps_and_migrates();
    close_device();
}
