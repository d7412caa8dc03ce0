// A host whose pointers lead to too little memory, or to memory that it frees too early.
#include "host.h"

#include <aio.h>

#pragma GCC diagnostic ignored "-Wuse-after-free"

enum { COUNT = 1 << 16, SIZE = COUNT * sizeof(int) };

static cl_kernel twice;

static cl_mem lend(void *array, size_t size) { return clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, array, NULL); }

static void overruns(void) {
    char ones[64], *block = calloc(40, 1);
    cl_mem buffer = buffer_of(memset(ones, 1, sizeof ones), sizeof ones);
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 40, block, 0, NULL, NULL));
    block[39] = 0;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, block, 0, NULL, NULL)); // finding: out-of-bounds has only 40
    CHECK(block[39] == 1); // and the allocator's records after it are intact, or free would abort
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 8, block + 36, 0, NULL, NULL)); // finding: out-of-bounds has only 4
    size_t origin[3] = {0}, region[3] = {8, 3, 1};
    OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 16, 0, block, 0, NULL, NULL));
    OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 17, 0, block, 0, NULL, NULL)); // finding: out-of-bounds needs 42
    OK(clReleaseMemObject(buffer_of(block, 41))); // finding: out-of-bounds host_ptr
    cl_mem lent = lend(block, 64); // finding: out-of-bounds host_ptr
    run_with(twice, lent, 16);
    OK(clReleaseProgram(program_of(memset(block, ' ', 40)))); // finding: out-of-bounds strings
    free(block);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, block, 0, NULL, NULL)); // finding: use-after-free has been freed
    OK(clReleaseMemObject(buffer) | clReleaseMemObject(lent));
}

static void overruns_arguments(void) {
    size_t size;
    OK(clGetKernelInfo(twice, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size));
    char *name = malloc(size - 1);
    OK(clGetKernelInfo(twice, CL_KERNEL_FUNCTION_NAME, size, name, NULL)); // finding: out-of-bounds has only 5
    CHECK(memcmp(name, "twice", 5) == 0);

    cl_event *events = calloc(2, sizeof(cl_event));
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[0]) | clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[1]));
    CHECK(clWaitForEvents(3, events)); // finding: out-of-bounds needs 24 bytes
    OK(clWaitForEvents(2, events) | clReleaseEvent(events[0]) | clReleaseEvent(events[1]));
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &events[2], NULL)); // finding: out-of-bounds has only 0

    cl_kernel wide = build("kernel void wide(float4 x) {}");
    float *three = calloc(3, sizeof(float));
    OK(clSetKernelArg(wide, 0, sizeof(cl_float4), three)); // finding: out-of-bounds arg_value
    size_t *items = calloc(1, sizeof(size_t));
    CHECK(clEnqueueNDRangeKernel(queue, wide, 2, NULL, items, NULL, 0, NULL, NULL)); // finding: out-of-bounds global_work_size
    OK(clReleaseKernel(wide));
    free(name), free(events), free(three), free(items);
}

static void frees_before_a_command(void) {
    int *array = calloc(SIZE, 1), first;
    cl_mem buffer = lend(array, SIZE);
    free(array);
    run_with(twice, buffer, COUNT); // finding: use-after-free makes no copy
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &first, 0, NULL, NULL)); // finding: use-after-free has been freed
    OK(clReleaseMemObject(buffer));
}

static void CL_CALLBACK free_array(cl_mem buffer, void *array) { free(array); }

static void start(cl_mem buffer) {
    OK(clSetKernelArg(twice, 0, sizeof buffer, &buffer));
    OK(clEnqueueNDRangeKernel(queue, twice, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL));
    OK(clFlush(queue) | clReleaseMemObject(buffer));
}

static void frees_during_a_launch(void) {
    int *array = calloc(SIZE, 1);
    start(lend(array, SIZE));
    free(array); // finding: use-after-free before it has waited
    OK(clFinish(queue));

    array = calloc(SIZE, 1);
    OK(clSetKernelArgSVMPointer(twice, 0, array));
    OK(clEnqueueNDRangeKernel(queue, twice, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL));
    free(realloc(array, 2 * SIZE)); // finding: use-after-free before it has waited
    OK(clFinish(queue));
}

static void frees_in_time(void) {
    int *array = calloc(SIZE, 1);
    cl_mem buffer = lend(array, SIZE);
    OK(clSetMemObjectDestructorCallback(buffer, free_array, array));
    start(buffer);
    OK(clFinish(queue));

    array = calloc(SIZE, 1);
    buffer = lend(array, SIZE);
    run_with(twice, buffer, COUNT);
    free(array);
    OK(clReleaseMemObject(buffer));
}

static void lends_badly(void) {
    int *array = calloc(256, sizeof(int));
    cl_mem first = lend(array, 512), second = lend(array + 64, 512), apart = lend(array + 192, 256);
    run_with(twice, first, 128);
    run_with(twice, apart, 64);
    run_with(twice, second, 128); // finding: access-violation through another memory object
    OK(clReleaseMemObject(first) | clReleaseMemObject(second) | clReleaseMemObject(apart));

    cl_kernel wide = build("kernel void wide(global int4 *x) { *x += 1; }");
    cl_mem odd = lend(array + 1, 16);
    run_with(twice, odd, 4);
    run_with(wide, odd, 1); // finding: misaligned 16 bytes
    OK(clReleaseKernel(wide) | clReleaseMemObject(odd));

    cl_kernel follow = build("typedef struct { global int *p; } S; kernel void follow(global S *s) { *s->p = 1; }");
    cl_mem holder = buffer_of(&array, sizeof array);
    run_with(follow, holder, 1); // finding: access-violation follows a pointer
    OK(clReleaseKernel(follow) | clReleaseMemObject(holder));
    free(array);
}

// The C library starts a thread for this. LeakSanitizer must not take that thread's memory for a leak.
static void writes_in_the_background(void) {
    FILE *file = tmpfile();
    struct aiocb request = {.aio_fildes = fileno(file), .aio_buf = "", .aio_nbytes = 1};
    CHECK(aio_write(&request) == 0 && aio_suspend((const struct aiocb *[]){&request}, 1, NULL) == 0);
    fclose(file);
}

int main(void) {
    writes_in_the_background();
    open_device();
    twice = build("kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }");
    overruns();
    overruns_arguments();
    frees_before_a_command();
    frees_during_a_launch();
    frees_in_time();
    lends_badly();
    OK(clReleaseKernel(twice));
    close_device();
}
