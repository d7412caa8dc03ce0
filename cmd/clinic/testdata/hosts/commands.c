// A host that mixes launches with every way of reading and writing a buffer, and checks the bytes against its own model.
// At the end it reads a buffer in a second queue, without waiting for the launch that writes it.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 256, PART = 64 };

static cl_command_queue queue;
static cl_kernel kernel;

static void launch(size_t n, int *model) {
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, &(size_t){32}, 0, NULL, NULL);
    for (size_t i = 0; i < n; i++)
        model[i] += i + 1;
}

static void add(cl_mem buffer, size_t n, int *model) {
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    launch(n, model);
}

static void expect(const int *got, const int *model, size_t n, const char *after) {
    if (memcmp(got, model, 4 * n) != 0) {
        printf("wrong after %s\n", after);
        exit(1);
    }
}

static void expect_read(cl_mem buffer, const int *model, const char *after) {
    int got[N];
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL);
    expect(got, model, N, after);
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    const char *source = "kernel void add(global int *data) { data[get_global_id(0)] += get_global_id(0) + 1; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    kernel = clCreateKernel(program, "add", NULL);

    static int a[N], b[N], own[N];
    cl_mem first = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL);
    for (int i = 0; i < 500; i++)
        add(first, N, a);
    expect_read(first, a, "many launches");

    add(first, N, a);
    a[7] = a[20] = a[21] = -5;
    clEnqueueWriteBuffer(queue, first, CL_TRUE, 4 * 7, 4, &a[7], 0, NULL, NULL);
    clEnqueueFillBuffer(queue, first, &a[20], 4, 4 * 20, 8, 0, NULL, NULL);
    add(first, N, a);
    expect_read(first, a, "a small write and a fill");

    cl_mem part = clCreateSubBuffer(first, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){4 * PART, 4 * PART}, NULL);
    add(part, PART, a + PART);
    cl_mem second = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof own, own, NULL);
    add(second, N, b);
    clEnqueueCopyBuffer(queue, first, second, 4 * PART, 4, 4 * 10, 0, NULL, NULL);
    memcpy(b + 1, a + PART, 4 * 10);
    add(second, N, b);
    int *mapped = clEnqueueMapBuffer(queue, second, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, sizeof b, 0, NULL, NULL, NULL);
    expect(own, b, N, "a sub-buffer, a copy and a mapping");
    mapped[3] = b[3] = 99;
    clEnqueueUnmapMemObject(queue, second, mapped, 0, NULL, NULL);
    add(second, N, b);
    expect_read(second, b, "a write to a mapping");

    mapped = clEnqueueMapBuffer(queue, first, CL_TRUE, CL_MAP_WRITE, 4 * (N - 1), 4, 0, NULL, NULL, NULL);
    add(first, PART, a);
    clFinish(queue);
    *mapped = a[N - 1] = 42;
    clEnqueueUnmapMemObject(queue, first, mapped, 0, NULL, NULL);
    add(first, N, a);
    expect_read(first, a, "a launch beside a mapping");

    int *shared = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof a, 0);
    memcpy(shared, a, sizeof a);
    clSetKernelArgSVMPointer(kernel, 0, shared + 3);
    for (int round = 0; round < 2; round++) {
        shared[5] = a[5] = round;
        launch(PART, a + 3);
        clFinish(queue);
        expect(shared, a, N, "a launch on shared memory");
    }
    puts("all is as it should be");

    cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    add(second, PART, b);
    clEnqueueReadBuffer(other, second, CL_TRUE, 4 * PART, 4, a, 0, NULL, NULL); // beyond what the launch writes
    clEnqueueReadBuffer(other, second, CL_TRUE, 0, 4, a, 0, NULL, NULL);
    clFinish(queue);
}
