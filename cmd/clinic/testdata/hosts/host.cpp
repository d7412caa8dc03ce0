// A host that uses the C++ bindings, and keeps its kernel in string literals.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <cstdio>

static const char *source =
    "__kernel void shift(__global int *data) {\n"
    "    int i = get_global_id(0);\n" // one for each element
    "    data[i + 1] = i;\n"
    "}\n";

int main() {
    cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::CommandQueue queue(context);
    cl::Buffer buffer(context, CL_MEM_READ_WRITE, 4 * sizeof(int));
    cl::Kernel kernel(cl::Program(context, source, true), "shift");
    kernel.setArg(0, buffer);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(4));
    int last = 0;
    queue.enqueueReadBuffer(buffer, CL_TRUE, 3 * sizeof last, sizeof last, &last);
    std::printf("last %d\n", last);
}
