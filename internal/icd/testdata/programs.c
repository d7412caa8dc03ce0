// A program goes through a binary, describes its kernel, and runs.
#include "host.h"

static void CL_CALLBACK on_built(cl_program program, void *built) { *(cl_program *)built = program; }

int main(void) {
    open_device();
    const char *parts[] = {"__kernel void ids(__global int *restrict out, __local int *unused) {ignored",
                           "out[get_global_id(1) * 4 + get_global_id(0)] = BASE + get_local_id(0); }"};
    cl_program source = clCreateProgramWithSource(context, 2, parts, (size_t[]){strlen(parts[0]) - 7, 0}, NULL), built;
    OK(clBuildProgram(source, 1, &device, "-DBASE=10 -cl-kernel-arg-info", on_built, &built));
    CHECK(built == source);

    size_t size;
    OK(clGetProgramInfo(source, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(source, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_int status;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, &status, NULL);
    OK(status | clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    size--;
    clCreateProgramWithBinary(context, 1, &device, &size, &binary, &status, NULL); // finding: api-misuse cut short
    CHECK(status == CL_INVALID_BINARY);

    cl_kernel kernel = clCreateKernel(program, "ids", NULL);
    char text[16];
    cl_kernel_arg_type_qualifier qualifiers;
    cl_kernel_arg_address_qualifier space;
    OK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    OK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL));
    OK(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
    CHECK(strcmp(text, "int*") == 0 && qualifiers == CL_KERNEL_ARG_TYPE_RESTRICT && space == CL_KERNEL_ARG_ADDRESS_LOCAL);
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 3, text, NULL) == CL_INVALID_VALUE);

    int out[12] = {0};
    cl_mem buffer = buffer_of(out, sizeof out);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) | clSetKernelArg(kernel, 1, 40, NULL));
    cl_ulong local;
    OK(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, NULL));
    CHECK(local == 40);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    OK(clEnqueueNDRangeKernel(queue, clone, 2, (size_t[]){0, 1}, (size_t[]){4, 2}, (size_t[]){2, 1}, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
    CHECK(memcmp(out, (int[]){0, 0, 0, 0, 10, 11, 10, 11, 10, 11, 10, 11}, sizeof out) == 0);

    OK(clReleaseKernel(kernel) | clReleaseKernel(clone) | clReleaseProgram(program) | clReleaseProgram(source));
    OK(clReleaseMemObject(buffer));
    close_device();
}
