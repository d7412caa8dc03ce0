// Objects that are shared where they must not be: between threads, arguments, commands and contexts.
#include "host.h"

#include <pthread.h>

static cl_kernel shared;

static void *set(void *value) {
    OK(clSetKernelArg(shared, 0, sizeof value, &value));
    return NULL;
}

static void *set_and_launch(void *value) {
    set(value);
    run(shared, 1);
    return NULL;
}

static void on_another_thread(void *(*work)(void *), long value) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, work, (void *)value) && !pthread_join(thread, NULL));
}

static void threads(void) {
    shared = build("kernel void k(long n) {}");
    set_and_launch((void *)1); // the threads take turns
    on_another_thread(set_and_launch, 2);
    run(shared, 1);

    set((void *)3); // another thread sets the argument for this one
    on_another_thread(set, 4);
    run(shared, 1);

    set((void *)5); // both want the same value
    on_another_thread(set_and_launch, 5);
    run(shared, 1);

    set((void *)6);
    on_another_thread(set_and_launch, 7);
    run(shared, 1); // finding: api-misuse two threads use one object
    OK(clReleaseKernel(shared));
}

static void images(void) {
    cl_kernel kernel = build("kernel void k(read_only image2d_t a, read_only image2d_t b, write_only image2d_t c) {}");
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_mem in = clCreateImage2D(context, 0, &format, 4, 4, 0, NULL, NULL), out = clCreateImage2D(context, 0, &format, 4, 4, 0, NULL, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof in, &in) | clSetKernelArg(kernel, 1, sizeof in, &in) | clSetKernelArg(kernel, 2, sizeof out, &out));
    run(kernel, 1);
    OK(clSetKernelArg(kernel, 1, sizeof out, &out));
    run(kernel, 1); // finding: api-misuse as both read_only 'b' and write_only 'c'
    OK(clReleaseMemObject(in) | clReleaseMemObject(out) | clReleaseKernel(kernel));
}

static void stored_pointers(void) {
    cl_kernel kernel = build("kernel void k(global ulong *table) { ((global int *)*table)[get_global_id(0)] = 1; }");
    cl_kernel direct = build("kernel void direct(global int *p) { p[get_global_id(0)] = 2; }");
    cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
    int zero = 0, *block = clSVMAlloc(context, 0, 64, 0), **table = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 8, 0);
    *table = block;
    OK(clSetKernelArgSVMPointer(kernel, 0, table) | clSetKernelArgSVMPointer(direct, 0, block));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof block, &block));

    OK(clEnqueueSVMMemFill(other, block + 8, &zero, 4, 32, 0, NULL, NULL));
    run(kernel, 8);
    OK(clFinish(other));

    OK(clEnqueueTask(other, direct, 0, NULL, NULL));
    run(kernel, 8); // finding: command-race which kernel 'direct' writes
    OK(clFinish(other));

    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clEnqueueSVMMemFill(other, block, &zero, 4, 32, 0, NULL, NULL)); // finding: command-race bytes 0 to 3
    OK(clFinish(other) | clFinish(queue));

    cl_context second = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    int *foreign = clSVMAlloc(second, 0, 64, 0);
    OK(clSetKernelArgSVMPointer(direct, 0, foreign)); // finding: api-misuse another context
    *table = foreign;
    run(kernel, 1); // finding: api-misuse a stored pointer
    clSVMFree(second, foreign);
    clSVMFree(context, block);
    clSVMFree(context, table);
    OK(clReleaseContext(second) | clReleaseCommandQueue(other) | clReleaseKernel(kernel) | clReleaseKernel(direct));
}

int main(void) {
    open_device();
    threads();
    images();
    stored_pointers();
    close_device();
}
