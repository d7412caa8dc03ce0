// A kernel that never ends. With the argument "interrupt" or "kill" the host does that to itself.
// Otherwise it exits.
#include "host.h"

#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv) {
    signal(SIGINT, SIG_DFL);
    open_device();
    int flag = 0;
    cl_kernel kernel = build("kernel void spin(volatile global int *flag) { long n = 1; while (*flag == 0 && n++) {} }");
    cl_mem buffer = buffer_of(&flag, sizeof flag);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) | clEnqueueTask(queue, kernel, 0, NULL, NULL));
    if (argc > 1) {
        struct sigaction action = {.sa_handler = SIG_DFL};
        for (int tries = 0; action.sa_handler == SIG_DFL; tries++) { // until the launch counts as long
            CHECK(tries < 2000);
            usleep(10000);
            sigaction(SIGINT, NULL, &action);
        }
        raise(strcmp(argv[1], "kill") == 0 ? SIGKILL : SIGINT);
        clFinish(queue);
    }
    OK(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
    close_device();
}
