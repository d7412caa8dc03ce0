// Each mistake is refused with its code, and reported on its line.
#include "host.h"

int main(void) {
    open_device();
    float data[128] = {0}, *address = data;
    size_t width = 128;
    cl_int status;
    cl_kernel kernel = build("__kernel void clear(__global float *x, int width) { x[get_global_id(0)] = width; }");
    cl_mem buffer = buffer_of(data, sizeof data), gone = buffer_of(data, 4);
    cl_mem hidden = clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, 4, NULL, NULL); // finding: leak never released
    cl_event event = clCreateUserEvent(context, NULL);
    OK(clReleaseMemObject(gone) | clReleaseEvent(event));

    CHECK(clEnqueueTask(queue, kernel, 0, NULL, NULL) == CL_INVALID_KERNEL_ARGS); // finding: api-misuse 'x'
    CHECK(clSetKernelArg(kernel, 0, sizeof data, data) == CL_INVALID_ARG_SIZE); // finding: api-misuse clCreateBuffer
    CHECK(clSetKernelArg(kernel, 0, sizeof address, &address) == CL_INVALID_MEM_OBJECT); // finding: api-misuse host memory
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, buffer) == CL_INVALID_MEM_OBJECT); // finding: api-misuse &buffer
    CHECK(clSetKernelArg(kernel, 0, sizeof data, &buffer) == CL_INVALID_ARG_SIZE); // finding: api-misuse sizeof(cl_mem)
    CHECK(clSetKernelArg(kernel, 0, sizeof gone, &gone) == CL_INVALID_MEM_OBJECT); // finding: use-after-free 'x'
    CHECK(clSetKernelArg(kernel, 1, sizeof width, &width) == CL_INVALID_ARG_SIZE); // finding: api-misuse 'width' (int)
    CHECK(clSetKernelArg(kernel, 1, 4, (void *)128) == CL_INVALID_VALUE); // finding: api-misuse cannot be accessed
    CHECK(clEnqueueTask(queue, kernel, 0, NULL, NULL) == CL_INVALID_KERNEL_ARGS);

    CHECK(clReleaseMemObject(gone) == CL_INVALID_MEM_OBJECT); // finding: use-after-free has been released
    CHECK(clEnqueueMarkerWithWaitList(queue, 1, &event, NULL) == CL_INVALID_EVENT_WAIT_LIST); // finding: api-misuse event_wait_list[0]
    CHECK(clFinish((cl_command_queue)context) == CL_INVALID_COMMAND_QUEUE); // finding: api-misuse is a cl_context
    CHECK(clEnqueueReadBuffer(queue, hidden, CL_TRUE, 0, 4, data, 0, NULL, NULL) == CL_INVALID_OPERATION); // finding: access-violation NO_ACCESS
    CHECK(!clCreatePipe(context, 0, 4, 4, NULL, &status)); // finding: api-misuse does not offer pipes
    CHECK(status == CL_INVALID_OPERATION);

    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL)); // finding: command-race the host changed
    data[5] = 1;
    OK(clFinish(queue));

    // Asking is no mistake.
    CHECK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, &width) == CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    CHECK(clGetDeviceInfo(device, 0x7777, 0, NULL, &width) == CL_INVALID_VALUE);
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 1, &device, NULL) == CL_DEVICE_NOT_FOUND);

    OK(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
    close_device();
}
