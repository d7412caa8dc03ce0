// Units, a header and a library go through binaries and are linked, and findings quote the right one.
#include "host.h"

static cl_program compiled(const char *header_source, const char *source) {
    cl_program header = program_of(header_source), unit = program_of(source);
    OK(clCompileProgram(unit, 0, NULL, "-DSTEP=5", 1, &header, (const char *[]){"own/header.h"}, NULL, NULL));
    OK(clReleaseProgram(header));
    return unit;
}

// stored takes over a program, and returns one made from its binary.
static cl_program stored(cl_program program, cl_program_binary_type wanted) {
    size_t size;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) | clReleaseProgram(program));
    program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    cl_program_binary_type type;
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL));
    CHECK(type == wanted);
    return program;
}

int main(void) {
    open_device();
    cl_int status;
    cl_program helper = compiled("// another header of the same name",
                                 "void step_up(__global int *x, int i) { x[i] += STEP; }");
    cl_program caller = compiled("\xef\xbb\xbfstatic void in_header(__global int *x) { x[-1] = 1; }",
                                 "#include \"own/header.h\"\nvoid step_up(__global int *x, int i);\n"
                                 "__kernel void entry(__global int *x, int mode) {\n"
                                 "    step_up(x, mode == 1);\n"
                                 "    if (mode == 2) x[2] = 0;\n"
                                 "    if (mode == 3) in_header(x); }");
    cl_program library = clLinkProgram(context, 0, NULL, "-create-library", 1, &helper, NULL, NULL, NULL);
    cl_program parts[] = {stored(caller, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT), stored(library, CL_PROGRAM_BINARY_TYPE_LIBRARY)};
    CHECK(!clCreateKernel(parts[0], "entry", NULL)); // finding: api-misuse clLinkProgram

    char log[4096];
    cl_program partial = clLinkProgram(context, 0, NULL, NULL, 1, parts, NULL, NULL, &status);
    OK(clGetProgramBuildInfo(partial, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    CHECK(status == CL_LINK_PROGRAM_FAILURE && strstr(log, "step_up"));
    CHECK(!clLinkProgram(context, 0, NULL, NULL, 1, &partial, NULL, NULL, &status)); // finding: api-misuse neither a compiled object
    CHECK(status == CL_INVALID_OPERATION);

    cl_program whole = stored(clLinkProgram(context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    OK(clBuildProgram(whole, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = only_kernel(whole);
    int *x = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(int), 0);
#define RUN(mode) (OK(clSetKernelArg(kernel, 1, sizeof(int), &(int){mode})), run_on(kernel, x, 1))
    *x = 1;
    RUN(0);
    CHECK(*x == 6);
    RUN(2); // finding: out-of-bounds x[2] = 0
    RUN(3); // finding: out-of-bounds x[-1] = 1
    RUN(1); // finding: out-of-bounds x[i] += STEP

    clSVMFree(context, x);
    OK(clReleaseKernel(kernel) | clReleaseProgram(parts[0]) | clReleaseProgram(parts[1]) | clReleaseProgram(helper) | clReleaseProgram(partial));
    close_device();
}
