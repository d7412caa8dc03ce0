// Hosts with habits that a Go library must put up with.
#include "host.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_kernel kernel;
static cl_mem buffer;

// An exit handler that was registered before the driver was loaded can still call it, and its releases count.
static void tidy(void) {
    if (!kernel)
        return;
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL) | clFinish(queue));
    OK(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
    close_device();
}

static void *launch_often(void *unused) {
    for (int i = 0; i < 500; i++) {
        cl_event event;
        OK(clEnqueueTask(queue, kernel, 0, NULL, &event));
        if (i % 7 == 0)
            OK(clWaitForEvents(1, &event));
        OK(clReleaseEvent(event));
    }
    return NULL;
}

int main(void) {
    atexit(tidy);
    fesetround(FE_UPWARD);
    open_device();
    kernel = build("__kernel void count(__global float *x) { x[0] += 1; x[1] += 1e-10f; }");
    float x[2] = {0, 1};
    buffer = buffer_of(x, sizeof x);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));

    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, launch_often, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, x, 0, NULL, NULL));
    CHECK(x[0] == 2000 && x[1] == 1 && fegetround() == FE_UPWARD);

    int status;
    if (fork() == 0) {
        kernel = NULL;
        exit(clFinish(queue) == CL_OUT_OF_RESOURCES ? 7 : 1);
    }
    CHECK(wait(&status) > 0 && WEXITSTATUS(status) == 7);
}
