// Blocks of shared virtual memory, used well and badly.
#include "host.h"

struct node {
    struct node *next;
    long value;
};

static void CL_CALLBACK free_all(cl_command_queue from, cl_uint count, void **pointers, void *freed) {
    CHECK(from == queue);
    for (cl_uint i = 0; i < count; i++, ++*(int *)freed)
        clSVMFree(context, pointers[i]);
}

static void coarse_grained(void) {
    cl_kernel twice = build("__kernel void twice(__global int *x) { x[get_global_id(0)] *= 2; }");
    int *block = clSVMAlloc(context, 0, 16 * sizeof(int), 4096), three = 3, copy[16];
    CHECK(block && (size_t)block % 4096 == 0);
    OK(clEnqueueSVMMemFill(queue, block, &three, sizeof three, 8 * sizeof(int), 0, NULL, NULL));
    run_on(twice, block + 4, 4);
    run_on(twice, block + 8, 1); // finding: uninitialized 'x'
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, block + 8, 8 * sizeof(int), 0, NULL, NULL));
    for (int i = 8; i < 16; i++)
        block[i] = i;
    run_on(twice, block + 15, 1); // finding: access-violation mapped
    OK(clEnqueueSVMUnmap(queue, block + 8, 0, NULL, NULL));
    run_on(twice, block + 14, 3); // finding: out-of-bounds 'x'
    OK(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){block}, NULL, 0, 0, NULL, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, copy, block, sizeof copy, 0, NULL, NULL));
    CHECK(copy[3] == 3 && copy[4] == 6 && copy[13] == 13 && copy[14] == 28 && copy[15] == 60);

    cl_mem part = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 8, block + 12, NULL);
    cl_bool shared;
    OK(clGetMemObjectInfo(part, CL_MEM_USES_SVM_POINTER, sizeof shared, &shared, NULL));
    OK(clSetKernelArg(twice, 0, sizeof part, &part));
    run(twice, 2);
    CHECK(shared && block[13] == 26);

    CHECK(clSetKernelArg(twice, 0, sizeof block, &block) == CL_INVALID_MEM_OBJECT); // finding: api-misuse from clSVMAlloc
    CHECK(clSetKernelArgSVMPointer(twice, 0, part) == CL_INVALID_ARG_VALUE); // finding: api-misuse an OpenCL object
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, copy, block + 1, sizeof copy, 0, NULL, NULL) == CL_INVALID_VALUE); // finding: api-misuse has 64 bytes
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, block, block + 1, 8, 0, NULL, NULL) == CL_MEM_COPY_OVERLAP); // finding: api-misuse overlap
    CHECK(clEnqueueSVMUnmap(queue, block, 0, NULL, NULL) == CL_INVALID_VALUE); // finding: api-misuse already unmapped
    clSVMFree(context, block + 1); // finding: api-misuse 4 bytes past the start
    OK(clReleaseMemObject(part));
    OK(clEnqueueSVMFree(queue, 1, (void *[]){block}, NULL, NULL, 0, NULL, NULL));
    run_on(twice, block, 1); // finding: use-after-free 'x'
    clSVMFree(context, block); // finding: use-after-free has been freed
    OK(clReleaseKernel(twice));
}

static void fine_grained(void) {
    cl_kernel sum = build("struct node { __global struct node *next; long value; };"
                          "__kernel void sum(__global struct node *head) {"
                          "    for (__global struct node *n = head->next; n; n = n->next) head->value += n->value; }");
    struct node *nodes[3];
    for (int i = 2; i >= 0; i--) {
        nodes[i] = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(struct node), 0);
        *nodes[i] = (struct node){i < 2 ? nodes[i + 1] : NULL, 10 + i};
    }
    OK(clSetKernelExecInfo(sum, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof *nodes, &nodes[1]));
    OK(clSetKernelExecInfo(sum, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof *nodes, &nodes[2]));
    run_on(sum, nodes[0], 1); // finding: api-misuse not in CL_KERNEL_EXEC_INFO_SVM_PTRS
    nodes[0]->value = 10;
    OK(clSetKernelExecInfo(sum, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof nodes, nodes));
    run_on(sum, nodes[0], 1);
    CHECK(nodes[0]->value == 33);
    clSVMFree(context, nodes[2]);
    run(sum, 1); // finding: use-after-free n->value

    int freed = 0;
    OK(clEnqueueSVMFree(queue, 2, (void **)nodes, free_all, &freed, 0, NULL, NULL) | clFinish(queue));
    CHECK(freed == 2);
    OK(clReleaseKernel(sum));
}

int main(void) {
    open_device();
    coarse_grained();
    fine_grained();
    CHECK(!clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 8, 0)); // finding: api-misuse needs CL_MEM_SVM_FINE_GRAIN_BUFFER
    clSVMAlloc(context, 0, 8, 0); // finding: leak clSVMFree
    close_device();
}
