// Sorts numbers with the kernels of sort.cl:  radixsort SORT.CL [--mended]
//
// Without --mended, the scan gets one element too little __local memory. The result may
// well be right all the same, until the day that something else lies behind that memory.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEYS = 4096, GROUP = 128, BITS = 16 };

static void check(cl_int status) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "radixsort: OpenCL error %d\n", status);
        exit(1);
    }
}

static cl_program build(cl_context context, const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        exit(1);
    }
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);

    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){text}, &length, &status);
    check(status);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_kernel new_kernel(cl_program program, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status);
    return kernel;
}

static cl_mem new_buffer(cl_context context, size_t elements) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, elements * sizeof(cl_uint), NULL, &status);
    check(status);
    return buffer;
}

static void sort(cl_context context, cl_command_queue queue, cl_program program, cl_uint *numbers, int mended) {
    cl_kernel rank = new_kernel(program, "rank_keys"), move = new_kernel(program, "move_keys");
    cl_mem keys[] = {new_buffer(context, KEYS), new_buffer(context, KEYS)};
    cl_mem ranks = new_buffer(context, KEYS), totals = new_buffer(context, KEYS / GROUP);
    size_t global = KEYS, local = GROUP, sums = mended ? GROUP + 1 : GROUP;

    check(clEnqueueWriteBuffer(queue, keys[0], CL_TRUE, 0, KEYS * sizeof *numbers, numbers, 0, NULL, NULL));
    for (cl_uint bit = 0; bit < BITS; bit++) {
        for (int i = 0; i < 2; i++) {
            cl_kernel kernel = i ? move : rank;
            check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &keys[bit % 2]));
            check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &ranks));
            check(clSetKernelArg(kernel, 2, sizeof(cl_mem), &totals));
            check(clSetKernelArg(kernel, 3, sizeof bit, &bit));
        }
        check(clSetKernelArg(rank, 4, sums * sizeof(cl_uint), NULL));
        check(clSetKernelArg(move, 4, sizeof(cl_mem), &keys[1 - bit % 2]));
        check(clEnqueueNDRangeKernel(queue, rank, 1, NULL, &global, &local, 0, NULL, NULL));
        check(clEnqueueNDRangeKernel(queue, move, 1, NULL, &global, &local, 0, NULL, NULL));
    }
    check(clEnqueueReadBuffer(queue, keys[BITS % 2], CL_TRUE, 0, KEYS * sizeof *numbers, numbers, 0, NULL, NULL));

    clReleaseKernel(rank);
    clReleaseKernel(move);
    clReleaseMemObject(keys[0]);
    clReleaseMemObject(keys[1]);
    clReleaseMemObject(ranks);
    clReleaseMemObject(totals);
}

static int compare(const void *a, const void *b) { return (int)*(const cl_uint *)a - (int)*(const cl_uint *)b; }

int main(int argc, char **argv) {
    int mended = argc == 3 && strcmp(argv[2], "--mended") == 0;
    if (argc != 2 && !mended) {
        fprintf(stderr, "usage: radixsort SORT.CL [--mended]\n");
        return 2;
    }

    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = build(context, argv[1]);

    static cl_uint numbers[KEYS], expected[KEYS];
    for (int i = 0; i < KEYS; i++)
        numbers[i] = expected[i] = rand() % (1 << BITS);
    sort(context, queue, program, numbers, mended);
    qsort(expected, KEYS, sizeof *expected, compare);

    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);

    int sorted = memcmp(numbers, expected, sizeof numbers) == 0;
    printf("%d keys %s\n", KEYS, sorted ? "sorted" : "NOT sorted");
    return !sorted;
}
