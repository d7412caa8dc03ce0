// A host that launches what its command line describes: launches FILE WORD...
//
//   options=TEXT         for the build, which the first kernel= starts
//   part=FILE            compile FILE by itself, with embedded.txt as the header part.h, and link it in
//   remove=FILE          delete a file
//   map=I                map word 32 of argument I for reading
//   kernel=NAME          start on the arguments of a kernel
//   global=N, local=N, offset=N
//   run=N                launch N times, and print the first four words of argument 0 if it is a buffer
//
// and, for the next argument:
//
//   ints=N, floats=N     a buffer of 0, 1, 2..., or of numbers from 0.1 to 1.1
//   constants=N          as ints, but CL_MEM_READ_ONLY
//   literal=N            N words of const data, by CL_MEM_USE_HOST_PTR
//   unset=N, partly=N    a buffer of N words, none of them written or every other one
//   sub=I                the 32 words of argument I from word 32 on
//   int=N, scratch=BYTES
//   image=N, blank=N     N by N pixels of four normalised bytes, to read or to write
//   sampler=FILTER       0 for the nearest pixel and 1 for linear
//   list=N, heap=N       a linked list of 1 to N, each node from clSVMAlloc or from malloc
//   inside=N             a pointer to word N of 256 from clSVMAlloc
//   broken=N             as list, with the last node freed
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffers[16];
static cl_uint count;
static cl_int status;
static const int literal[64] = {1};

static void check(cl_int result) {
    if (result != CL_SUCCESS) {
        printf("status %d\n", result);
        exit(1);
    }
}

static void pass(size_t size, const void *value) { check(clSetKernelArg(kernel, count++, size, value)); }

static void pass_memory(cl_mem memory) {
    check(status);
    buffers[count] = memory;
    pass(sizeof memory, &memory);
}

static void *words(size_t n, int real) {
    union { int i; float f; } *data = malloc(4 * n);
    for (size_t i = 0; i < n; i++)
        if (real)
            data[i].f = 0.1f + rand() / (float)RAND_MAX;
        else
            data[i].i = i;
    return data;
}

static void pass_buffer(cl_mem_flags flags, size_t n, void *data) {
    pass_memory(clCreateBuffer(context, flags | (data ? CL_MEM_COPY_HOST_PTR : 0), 4 * n, data, &status));
}

static void pass_image(size_t n, void *pixels) {
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = n, .image_height = n};
    pass_memory(clCreateImage(context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &description, pixels, &status));
}

static void pass_list(int n, int from_heap, int broken) {
    struct node { struct node *next; int value; } *head = NULL, *last = NULL;
    for (; n > 0; n--) {
        struct node *node = from_heap ? malloc(sizeof *node) : clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *node, 0);
        *node = (struct node){head, n};
        head = node;
        last = last ? last : node;
    }
    if (broken)
        clSVMFree(context, last);
    check(clSetKernelArgSVMPointer(kernel, count++, head));
}

static cl_program load(const char *path) {
    static char text[1 << 16];
    size_t length = fread(text, 1, sizeof text, fopen(path, "r"));
    if (strstr(path, ".spv"))
        return clCreateProgramWithIL(context, text, length, NULL);
    return clCreateProgramWithSource(context, 1, &(const char *){text}, &length, NULL);
}

static cl_program build(const char *path, const char *part, const char *options) {
    cl_program program = load(path);
    if (!part) {
        check(clBuildProgram(program, 0, NULL, options, NULL, NULL));
        return program;
    }
    cl_program units[] = {program, load(part)}, header = load("embedded.txt");
    for (int i = 0; i < 2; i++)
        check(clCompileProgram(units[i], 0, NULL, options, 1, &header, &(const char *){"part.h"}, NULL, NULL));
    program = clLinkProgram(context, 0, NULL, "", 2, units, NULL, NULL, &status);
    check(status);
    return program;
}

static void pass_inside(int n) {
    int *block = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 1024, 0);
    memcpy(block, words(256, 0), 1024);
    check(clSetKernelArgSVMPointer(kernel, count++, block + n));
}

int main(int argc, char **argv) {
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = NULL;
    const char *options = "", *part = NULL;
    size_t global = 64, local = 16, offset = 0;
    for (int i = 2; i < argc; i++) {
        char *word = strtok(argv[i], "="), *text = strtok(NULL, "");
        int n = atoi(text);
#define IS(name) (strcmp(word, name) == 0)
        if (IS("options")) options = text;
        else if (IS("part")) part = text;
        else if (IS("inside")) pass_inside(n);
        else if (IS("remove")) remove(text);
        else if (IS("global")) global = n;
        else if (IS("local")) local = n;
        else if (IS("offset")) offset = n;
        else if (IS("ints") || IS("floats")) pass_buffer(CL_MEM_READ_WRITE, n, words(n, IS("floats")));
        else if (IS("constants")) pass_buffer(CL_MEM_READ_ONLY, n, words(n, 0));
        else if (IS("literal")) pass_memory(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4 * n, (void *)literal, &status));
        else if (IS("map")) clEnqueueMapBuffer(queue, buffers[n], CL_TRUE, CL_MAP_READ, 128, 4, 0, NULL, NULL, NULL);
        else if (IS("unset") || IS("partly")) pass_buffer(CL_MEM_READ_WRITE, n, NULL);
        else if (IS("sub")) pass_memory(clCreateSubBuffer(buffers[n], 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 128}, &status));
        else if (IS("int")) pass(sizeof n, &n);
        else if (IS("scratch")) pass(n, NULL);
        else if (IS("image") || IS("blank")) pass_image(n, IS("image") ? words(n * n, 1) : NULL);
        else if (IS("list") || IS("heap") || IS("broken")) pass_list(n, IS("heap"), IS("broken"));
        else if (IS("sampler")) {
            cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST + n, 0};
            pass(sizeof(cl_sampler), &(cl_sampler){clCreateSamplerWithProperties(context, properties, NULL)});
        } else if (IS("kernel")) {
            program = program ? program : build(argv[1], part, options);
            kernel = clCreateKernel(program, text, &status);
            check(status);
            count = 0;
        } else if (IS("run")) {
            while (n--)
                check(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &global, &local, 0, NULL, NULL));
            int out[4];
            cl_mem_object_type type;
            check(clFinish(queue));
            check(clGetMemObjectInfo(buffers[0], CL_MEM_TYPE, sizeof type, &type, NULL));
            if (type == CL_MEM_OBJECT_BUFFER && clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof out, out, 0, NULL, NULL) == CL_SUCCESS)
                printf("%d %d %d %d\n", out[0], out[1], out[2], out[3]);
        } else
            return 2;
        for (int at = 0; IS("partly") && at < n; at += 2)
            check(clEnqueueWriteBuffer(queue, buffers[count - 1], CL_TRUE, 4 * at, 4, &at, 0, NULL, NULL));
    }
    return 0;
}
