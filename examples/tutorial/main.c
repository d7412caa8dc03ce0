// Transposes a matrix with transpose.cl, and checks the result.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 1800, HEIGHT = 1200, TILE = 16 };
static float matrix[HEIGHT][WIDTH], result[WIDTH][HEIGHT];

static void check(cl_int status) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL's status is %d\n", status);
        exit(1);
    }
}

static cl_program build(cl_context context) {
    static char source[1 << 16];
    FILE *file = fopen("transpose.cl", "r");
    if (!file) {
        perror("transpose.cl");
        exit(1);
    }
    size_t length = fread(source, 1, sizeof source, file);
    fclose(file);
    char options[32];
    snprintf(options, sizeof options, "-DTILE=%d", TILE);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, &length, NULL);
    check(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static size_t round_up(size_t size) { return (size + TILE - 1) / TILE * TILE; }

static void transpose(cl_context context, cl_command_queue queue) {
    cl_program program = build(context);
    cl_kernel kernel = clCreateKernel(program, "transpose", NULL);
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof matrix, matrix, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof result, NULL, NULL);
    check(clSetKernelArg(kernel, 0, sizeof in, &in));
    check(clSetKernelArg(kernel, 1, sizeof out, &out));
    check(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){WIDTH}));
    check(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){HEIGHT}));
    size_t global[] = {round_up(WIDTH), round_up(HEIGHT)}, local[] = {TILE, TILE};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
    clReleaseMemObject(out);
    clReleaseMemObject(in);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            matrix[y][x] = y * WIDTH + x;

    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    transpose(context, queue);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);

    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong += result[x][y] != matrix[y][x];
    printf("%d elements are wrong\n", wrong);
    return wrong != 0;
}
