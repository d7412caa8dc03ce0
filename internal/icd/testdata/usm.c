// Unified shared memory and the host's access to variables, as a runtime of SYCL uses them.
#include "host.h"
#include <CL/cl_ext.h>

typedef cl_int (*transfer_variable)(cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t, void *, cl_uint,
                                    const cl_event *, cl_event *);

static void *function(const char *name) {
    void *found = clGetExtensionFunctionAddressForPlatform(platform, name);
    CHECK(found);
    return found;
}

#define CALL(name) ((name##_fn)function(#name))

static void blocks(void) {
    cl_kernel twice = build("__kernel void twice(__global int *x) { x[get_global_id(0)] *= 2; }");
    int three = 3, *own = CALL(clDeviceMemAllocINTEL)(context, device, NULL, 16 * sizeof(int), 0, NULL);
    int *shared = CALL(clSharedMemAllocINTEL)(context, NULL, NULL, 8 * sizeof(int), 64, NULL);
    cl_event filled;
    cl_command_type type;
    OK(CALL(clEnqueueMemFillINTEL)(queue, own, &three, sizeof three, 8 * sizeof(int), 0, NULL, &filled));
    OK(clGetEventInfo(filled, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    OK(clReleaseEvent(filled));
    CHECK(type == CL_COMMAND_MEMFILL_INTEL);
    OK(CALL(clSetKernelArgMemPointerINTEL)(twice, 0, own + 4));
    run(twice, 4);
    OK(CALL(clEnqueueMigrateMemINTEL)(queue, shared, 8, 0, 0, NULL, NULL));
    OK(CALL(clEnqueueMemAdviseINTEL)(queue, shared, 8, 0, 0, NULL, NULL));
    OK(CALL(clEnqueueMemcpyINTEL)(queue, CL_TRUE, shared, own, 8 * sizeof(int), 0, NULL, NULL));
    CHECK(shared[3] == 3 && shared[4] == 6);
    run_on(twice, own + 8, 1); // finding: uninitialized 'x'
    run_on(twice, shared, 9); // finding: out-of-bounds 'x'

    cl_uint kind;
    void *start, *owner;
    OK(CALL(clGetMemAllocInfoINTEL)(context, own + 5, CL_MEM_ALLOC_TYPE_INTEL, sizeof kind, &kind, NULL));
    OK(CALL(clGetMemAllocInfoINTEL)(context, own + 5, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof start, &start, NULL));
    OK(CALL(clGetMemAllocInfoINTEL)(context, shared, CL_MEM_ALLOC_DEVICE_INTEL, sizeof owner, &owner, NULL));
    CHECK(kind == CL_MEM_TYPE_DEVICE_INTEL && start == own && !owner);
    OK(CALL(clGetMemAllocInfoINTEL)(context, &three, CL_MEM_ALLOC_TYPE_INTEL, sizeof kind, &kind, NULL));
    CHECK(kind == CL_MEM_TYPE_UNKNOWN_INTEL);

    OK(CALL(clEnqueueMemcpyINTEL)(queue, CL_FALSE, shared, own, sizeof(int), 0, NULL, NULL));
    OK(CALL(clMemBlockingFreeINTEL)(context, own));
    CHECK(shared[0] == 3);
    OK(CALL(clMemFreeINTEL)(context, shared));
    CHECK(CALL(clMemFreeINTEL)(context, own) == CL_INVALID_VALUE); // finding: use-after-free a USM block
    const cl_ulong placed[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
    CHECK(!CALL(clHostMemAllocINTEL)(context, placed, 8, 0, NULL)); // finding: api-misuse initial placement
    OK(clReleaseKernel(twice));
}

static void stored_pointers(void) {
    cl_kernel follow = build("__kernel void follow(__global ulong *p) { *(__global int *)*p = 5; }");
    int **holder = CALL(clHostMemAllocINTEL)(context, NULL, sizeof(int *), 0, NULL);
    *holder = CALL(clSharedMemAllocINTEL)(context, device, NULL, sizeof(int), 0, NULL);
    run_on(follow, holder, 1); // finding: api-misuse indirect access
    cl_bool yes = CL_TRUE;
    OK(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes));
    run_on(follow, holder, 1);
    CHECK(**holder == 5);
    OK(CALL(clMemFreeINTEL)(context, *holder));
    OK(CALL(clMemFreeINTEL)(context, holder));
    OK(clReleaseKernel(follow));
}

static void variables(void) {
    const char *source = "global int pair[2] = {1, 2}; kernel void add(void) { pair[0] += pair[1]; }";
    cl_program program = program_of(source);
    OK(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    cl_kernel add = clCreateKernel(program, "add", NULL);
    transfer_variable to = function("clEnqueueWriteGlobalVariableINTEL"), from = function("clEnqueueReadGlobalVariableINTEL");
    int value = 40;
    OK(to(queue, program, "pair", CL_TRUE, sizeof value, sizeof value, &value, 0, NULL, NULL));
    run(add, 1);
    OK(from(queue, program, "pair", CL_TRUE, sizeof value, 0, &value, 0, NULL, NULL));
    CHECK(value == 41);
    CHECK(from(queue, program, "pair", CL_TRUE, sizeof value, 5, &value, 0, NULL, NULL)); // finding: api-misuse do not fit
    CHECK(from(queue, program, "other", CL_TRUE, sizeof value, 0, &value, 0, NULL, NULL)); // finding: api-misuse 'other'
    OK(clReleaseKernel(add));
    OK(clReleaseProgram(program));
}

int main(void) {
    open_device();
    blocks();
    stored_pointers();
    variables();
    close_device();
}
