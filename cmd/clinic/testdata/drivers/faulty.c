// A driver that is the real one, REAL_LIBRARY, but for the fault that the variable FAULT names:
//
//   offset    ignores the global offset
//   local     gives a __local argument at most 1 KiB, so that a larger one overlaps the next
//   crash     crashes in a launch
//   hang      never ends a launch
//   fail      ends a launch with an error
//   compiler  crashes in a build
//   A=>B      miscompiles the first A in a source as B
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_icd_dispatch real;
static const char *fault;

static int planted(const char *name) { return strcmp(fault, name) == 0; }

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
                      const size_t *local, cl_uint waits, const cl_event *list, cl_event *event) {
    if (planted("crash")) {
        fputs("last words\n", stderr);
        *(volatile int *)NULL = 1;
    }
    while (planted("hang"))
        pause();
    return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, planted("offset") ? NULL : offset, global, local, waits, list, event);
}

static cl_int finish(cl_command_queue queue) {
    cl_int status = real.clFinish(queue);
    return planted("fail") ? CL_OUT_OF_RESOURCES : status;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return real.clSetKernelArg(kernel, index, planted("local") && !value && size > 1024 ? 1024 : size, value);
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *status) {
    if (planted("compiler"))
        abort();
    const char *arrow = strstr(fault, "=>");
    const char *found = arrow && count == 1 && !lengths ? memmem(texts[0], strlen(texts[0]), fault, arrow - fault) : NULL;
    char *edited;
    if (found && asprintf(&edited, "%.*s%s%s", (int)(found - texts[0]), texts[0], arrow + 2, found + (arrow - fault)) > 0)
        texts = (const char **)&edited;
    return real.clCreateProgramWithSource(context, count, texts, lengths, status);
}

// All the objects of a platform point to one table of functions, so it is enough to change that.
static void plant(cl_platform_id platform) {
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    uintptr_t page = (uintptr_t)table & -(uintptr_t)getpagesize();
    mprotect((void *)page, (uintptr_t)(table + 1) - page, PROT_READ | PROT_WRITE);
    real = *table;
    table->clEnqueueNDRangeKernel = enqueue;
    table->clFinish = finish;
    table->clSetKernelArg = set_argument;
    table->clCreateProgramWithSource = create_program;
}

void *clGetExtensionFunctionAddress(const char *name) {
    static void *(*find)(const char *);
    if (!find) {
        find = dlsym(dlopen(REAL_LIBRARY, RTLD_NOW), "clGetExtensionFunctionAddress");
        cl_int (*platforms)(cl_uint, cl_platform_id *, cl_uint *) = find("clIcdGetPlatformIDsKHR");
        cl_platform_id platform;
        platforms(1, &platform, NULL);
        fault = getenv("FAULT") ? getenv("FAULT") : "";
        plant(platform);
    }
    return find(name);
}
