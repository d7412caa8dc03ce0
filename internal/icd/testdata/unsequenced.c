// A host whose kernel has an unsequenced change. It either builds that with -w and saves the binary, or loads the binary.
#include "host.h"

int main(int count, char **arguments) {
    static unsigned char binary[1 << 16];
    unsigned char *start = binary;
    size_t size;
    cl_program program;
    open_device();
    if (strcmp(arguments[1], "save") == 0) {
        program = program_of("kernel void k(global int *a, int i) { a[i] = i++; }");
        OK(clBuildProgram(program, 0, NULL, "-w -Werror", NULL, NULL));
        OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
        CHECK(size == 1);
        OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, NULL));
        CHECK(fwrite(binary, size, 1, fopen(arguments[2], "w")) == 1);
    } else {
        size = fread(binary, 1, sizeof binary, fopen(arguments[2], "r"));
        program = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&start, NULL, NULL);
        OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    }
    OK(clReleaseProgram(program));
    close_device();
}
