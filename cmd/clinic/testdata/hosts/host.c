// A host that does what its arguments say, in order:
//
//   build FILE   build the file (standard input for -), with a preamble before it
//   launch       run the kernel k over 8 work-items and a buffer of 8 ints, and print them
//   misuse       make a call that is refused
//   say TEXT     write a line to standard error
//   pid, exit N, abort, kill, sleep
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void check(cl_int status) {
    if (status != CL_SUCCESS) {
        printf("status %d\n", status);
        exit(1);
    }
}

static void build(const char *path) {
    static char text[1 << 16];
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    const char *parts[] = {"#define SIZE 8\n#define UNUSED\n", text};
    program = clCreateProgramWithSource(context, 2, parts, NULL, NULL);
    cl_int status = clBuildProgram(program, 0, NULL, "-I .", NULL, NULL);
    cl_device_id device;
    check(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL));
    check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
    fputs(text, stdout);
    check(status);
}

static void launch(void) {
    int data[8] = {0};
    size_t size = 8;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
    for (int i = 0; i < 8; i++)
        printf("%d%c", data[i], i < 7 ? ' ' : '\n');
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
}

int main(int argc, char **argv) {
    cl_platform_id platform;
    cl_device_id device;
    cl_uint platforms;
    setvbuf(stdout, NULL, _IONBF, 0);
    check(clGetPlatformIDs(1, &platform, &platforms));
    printf("%u platform\n", platforms);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);

    int status = 0;
    for (int i = 1; i < argc; i++) {
        const char *step = argv[i];
        if (strcmp(step, "build") == 0)
            build(argv[++i]);
        else if (strcmp(step, "launch") == 0)
            launch();
        else if (strcmp(step, "misuse") == 0)
            clCreateBuffer(context, CL_MEM_READ_WRITE, 0, NULL, NULL);
        else if (strcmp(step, "say") == 0)
            fprintf(stderr, "%s\n", argv[++i]);
        else if (strcmp(step, "pid") == 0)
            printf("pid %d\n", getpid());
        else if (strcmp(step, "exit") == 0)
            status = atoi(argv[++i]);
        else if (strcmp(step, "abort") == 0)
            abort();
        else if (strcmp(step, "kill") == 0)
            raise(SIGKILL);
        else if (strcmp(step, "sleep") == 0)
            sleep(600);
        else
            return 2;
    }
    if (program)
        clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return status;
}
