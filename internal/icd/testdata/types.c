// Arguments and build options whose bits or digits are not what the kernel takes them for, and others that only look so.
#include "host.h"

enum { N = 32 };

// try_out runs a kernel whose parameter x gets a value, or a buffer with some contents.
static void try_out(const char *parameter, const char *body, void *data, size_t size) {
    char source[256];
    snprintf(source, sizeof source, "kernel void k(%s x, global float *out) { int i = get_global_id(0); %s; }", parameter, body);
    cl_kernel kernel = build(source);
    cl_mem in = buffer_of(data, size), out = clCreateBuffer(context, 0, N * sizeof(float), NULL, NULL);
    OK(strchr(parameter, '*') ? clSetKernelArg(kernel, 0, sizeof in, &in) : clSetKernelArg(kernel, 0, size, data));
    OK(clSetKernelArg(kernel, 1, sizeof out, &out));
    run(kernel, N);
    OK(clReleaseMemObject(in) | clReleaseMemObject(out) | clReleaseKernel(kernel));
}

#define VALUE(parameter, body, type, value) try_out(parameter, body, &(type){value}, sizeof(type))
#define ARRAY(element, body, type, value)                                                                              \
    do {                                                                                                               \
        type data[N];                                                                                                  \
        for (int i = 0; i < N; i++)                                                                                    \
            data[i] = value;                                                                                           \
        try_out(element " *", body, data, sizeof data);                                                                \
    } while (0)

static void values(void) {
    VALUE("float", "out[i] = i * x", int, 2);     // finding: api-misuse seems to mean 2, and the kernel reads 2.8026e-45
    VALUE("double", "out[i] = i * x", long, -7);  // finding: api-misuse 64-bit integer
    VALUE("int", "out[i] = i < x", float, 0.25f); // finding: api-misuse seems to mean 0.25
    VALUE("float", "out[i] = as_int(x)", int, 2);
    VALUE("uint", "((global uint *)out)[i] = x", float, 1);
    VALUE("int", "out[i] = i < x", int, 1 << 30);
    VALUE("int", "out[i] = i < x", int, 1000000007);
}

static void buffers(void) {
    const char *use = "out[i] = x[i] / 2";
    ARRAY("global float", use, int, i);              // finding: api-misuse 32-bit integer
    ARRAY("global double", use, long, i);            // finding: api-misuse 64-bit integer
    ARRAY("constant float", use, double, 1);         // finding: api-misuse 64-bit floating-point
    ARRAY("global float", use, double, 1 / (i + 3.)); // finding: api-misuse 64-bit floating-point
    ARRAY("global int", use, long, i);               // finding: api-misuse 64-bit integer
    ARRAY("global int", use, float, 1 / (i + 3.));   // finding: api-misuse 32-bit floating-point
    ARRAY("global float", "out[i] = x[i]", int, i);
    ARRAY("global float", use, float, i == N - 1 ? 1 : 1e-44f);
    ARRAY("global float", use, float, i % 2 * 2.5f);
    ARRAY("global int", use, int, i % 2 ? 0 : i);
    ARRAY("global int", use, int, i ? 0x3f3f3f3f : 0);
}

static void try_options(const char *options, const char *source) {
    cl_program program = program_of(source);
    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    OK(clReleaseProgram(program));
}

static void commas(void) {
    try_options("-w -D GAIN=1,5", "kernel void k(global float *x) { *x = *x * GAIN; }"); // finding: api-misuse -DGAIN=1,5 has
    try_options("-DGAIN=0,5f", "kernel void k(global float *x) { *x *= GAIN; }");        // finding: api-misuse would build
    try_options("-DSHAPE=16,16 -DUNUSED=1,5", "kernel void k(global int2 *x) { *x = (int2)(SHAPE); }");
    try_options("-DSHAPE=16,16", "kernel void k(global int2 *x) { *y = (int2)(SHAPE); }");
}

int main(void) {
    open_device();
    values();
    buffers();
    commas();
    close_device();
}
