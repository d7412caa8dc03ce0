// The last work-group may be partial, and what the host is told about sub-groups is what a kernel sees.
#include "host.h"
#include <CL/cl_ext.h>

static size_t ask(cl_kernel kernel, cl_kernel_sub_group_info name, size_t input) {
    size_t answer;
    OK(clGetKernelSubGroupInfo(kernel, device, name, sizeof input, &input, sizeof answer, &answer, NULL));
    return answer;
}

static cl_int launch(cl_kernel kernel, size_t *global, size_t *local) {
    return clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL) | clFinish(queue);
}

int main(void) {
    open_device();
    const char *source = "__kernel void sizes(__global uint4 *out) {\n"
                         "    out[get_global_id(0)] = (uint4)(get_local_size(0), get_max_sub_group_size(), get_num_sub_groups(), sub_group_reduce_add(1u)); }";
    cl_kernel kernel = build_with("-cl-std=CL3.0", source), uniform = build_with("-cl-std=CL3.0 -cl-uniform-work-group-size", source);
    cl_uint4 *out = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 100 * sizeof *out, 0);
    OK(clSetKernelArgSVMPointer(kernel, 0, out) | clSetKernelArgSVMPointer(uniform, 0, out));
    OK(launch(kernel, (size_t[]){100, 1}, (size_t[]){70, 1}));
    CHECK(memcmp(&out[69], (cl_uint[]){70, 32, 3, 6, 30, 32, 1, 30}, 2 * sizeof *out) == 0);
    CHECK(ask(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 70) == 32 && ask(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 70) == 3);
    CHECK(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3) == 96 && ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 33) == 0);

    CHECK(launch(uniform, (size_t[]){100, 1}, (size_t[]){70, 1}) == CL_INVALID_WORK_GROUP_SIZE); // finding: api-misuse does not divide
    CHECK(launch(kernel, (size_t[]){100, 2}, (size_t[]){70, 2}) == CL_INVALID_WORK_GROUP_SIZE); // finding: api-misuse cut short

    size_t sizes[4];
    OK(clGetDeviceInfo(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL));
    CHECK(sizes[0] == 8 && sizes[3] == 64);
    cl_kernel narrow = build("__attribute__((intel_reqd_sub_group_size(8))) __kernel void narrow(void) {}");
    CHECK(ask(narrow, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0) == 8 && ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0) == 0);
    CHECK(ask(narrow, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 70) == 8 && ask(narrow, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 70) == 9);
    CHECK(ask(narrow, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3) == 24);
    OK(clReleaseKernel(narrow));
    clSVMFree(context, out);
    OK(clReleaseKernel(kernel) | clReleaseKernel(uniform));
    close_device();
}
