// Under the launcher a kernel may use the host's own memory, and blocks from malloc have exact bounds.
#include "host.h"

int main(void) {
    open_device();
    cl_kernel mark = build("__kernel void mark(__global uchar *x) { x[get_global_id(0)] = 7; }");
    void *aligned;
    OK(posix_memalign(&aligned, 256, 4097));
    const size_t sizes[] = {1, 63, 64, 4097, 100 << 20};
    char *blocks[] = {malloc(1), calloc(9, 7), realloc(malloc(5), 64), aligned, malloc(100 << 20)};
    for (int i = 0; i < 5; i++) {
        run_on(mark, blocks[i] + sizes[i] - 1, 1);
        CHECK(blocks[i][sizes[i] - 1] == 7);
        CHECK(clEnqueueSVMMemFill(queue, blocks[i] + sizes[i] - 1, "", 1, 2, 0, NULL, NULL) == CL_INVALID_VALUE); // finding: api-misuse from malloc
    }
    run_on(mark, blocks[1] + 60, 4); // finding: out-of-bounds 63 bytes

    OK(clSetKernelArgSVMPointer(mark, 0, blocks[3]));
    free(blocks[3]);
    run(mark, 1); // finding: use-after-free 'x'

    char on_stack[2] = {0};
    static char in_data[2];
    run_on(mark, on_stack, 2); // finding: api-misuse bounds are unknown
    run_on(mark, in_data, 2);
    CHECK(on_stack[1] == 7 && in_data[1] == 7);
    OK(clSetKernelExecInfo(mark, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool), &(cl_bool){CL_FALSE}));
    CHECK(clEnqueueTask(queue, mark, 0, NULL, NULL) == CL_INVALID_OPERATION); // finding: api-misuse is false

    // A pointer may also arrive as data, with no call that names SVM.
    cl_kernel follow = build_with("-cl-std=CL3.0", "__kernel void follow(ulong p) { ((__global uchar *)p)[get_global_id(0)] = 9; }");
    OK(clSetKernelArg(follow, 0, sizeof(char *), &blocks[1]));
    run(follow, 64); // finding: out-of-bounds write of 1 byte
    CHECK(blocks[1][62] == 9);

    OK(clReleaseKernel(mark) | clReleaseKernel(follow));
    close_device();
    free(blocks[0]), free(blocks[1]), free(blocks[2]), free(blocks[4]);
}
