// Many threads make, use, query and release objects that they share, also from callbacks.
#include "host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 40, ITEMS = 4096 };

static const char *source = "kernel void count(global int *total) { atomic_inc(total); }\n"
                            "kernel void number(global int *a) { a[get_global_id(0)] = get_global_id(0); }";
static cl_program shared_program;
static cl_kernel count;
static cl_mem total;
static atomic_int callbacks;

static void on_complete(cl_event event, cl_int status, void *unused) {
    OK(status | clEnqueueTask(queue, count, 0, NULL, NULL) | clFlush(queue) | clReleaseEvent(event));
    callbacks++;
}

static void on_destroyed(cl_mem buffer, void *kernel) {
    OK(clReleaseKernel(kernel));
    callbacks++;
}

static void use_own_buffer(cl_command_queue own, cl_program program) {
    cl_kernel number = clCreateKernel(program, "number", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, ITEMS * sizeof(int), NULL, NULL);
    OK(clSetMemObjectDestructorCallback(buffer, on_destroyed, number) | clSetKernelArg(number, 0, sizeof buffer, &buffer));
    OK(clEnqueueNDRangeKernel(own, number, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
    int *numbers = clEnqueueMapBuffer(own, buffer, CL_TRUE, CL_MAP_READ, 0, ITEMS * sizeof(int), 0, NULL, NULL, NULL);
    CHECK(numbers[ITEMS - 1] == ITEMS - 1);
    OK(clEnqueueUnmapMemObject(own, buffer, numbers, 0, NULL, NULL) | clReleaseMemObject(buffer));
}

static void *work(void *unused) {
    cl_command_queue own = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_program own_program = program_of(source);
    OK(clBuildProgram(own_program, 0, NULL, NULL, NULL, NULL));
    for (int round = 0; round < ROUNDS; round++) {
        cl_event event;
        char text[256];
        OK(clRetainKernel(count) | clRetainMemObject(total) | clSetKernelArg(count, 0, sizeof total, &total));
        OK(clEnqueueTask(queue, count, 0, NULL, &event));
        if (round % 5 == 0)
            OK(clWaitForEvents(1, &event));
        OK(clSetEventCallback(event, CL_COMPLETE, on_complete, NULL) | clFlush(queue));
        use_own_buffer(own, round % 2 ? own_program : shared_program);
        OK(clGetProgramInfo(shared_program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
        OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof text, text, NULL));
        CHECK(clFinish((void *)total) == CL_INVALID_COMMAND_QUEUE); // finding: api-misuse is a cl_mem
        OK(clReleaseMemObject(total) | clReleaseKernel(count));
    }
    OK(clFinish(own) | clReleaseCommandQueue(own) | clReleaseProgram(own_program));
    return NULL;
}

int main(void) {
    open_device();
    OK(clBuildProgram(shared_program = program_of(source), 0, NULL, NULL, NULL, NULL));
    count = clCreateKernel(shared_program, "count", NULL);
    int counted = 0;
    total = buffer_of(&counted, sizeof counted);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    while (callbacks < 2 * THREADS * ROUNDS)
        usleep(1000);
    OK(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof counted, &counted, 0, NULL, NULL));
    CHECK(counted == 2 * THREADS * ROUNDS);
    OK(clReleaseMemObject(total) | clReleaseKernel(count) | clReleaseProgram(shared_program));
    close_device();
}
