// What an ICD loader answers by itself, without asking the driver.
#include "host.h"

int main(void) {
    open_device();
    CHECK(clReleaseMemObject(NULL) == CL_INVALID_MEM_OBJECT);
    CHECK(clFinish(NULL) == CL_INVALID_COMMAND_QUEUE);
    CHECK(clWaitForEvents(0, NULL) == CL_INVALID_VALUE);
    cl_int status;
    CHECK(!clCreateKernel(NULL, "k", &status) && status == CL_INVALID_PROGRAM);

    CHECK(clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSubGroupInfoKHR"));
    CHECK(!clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunctionKHR"));

    cl_device_id first;
    OK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &first, NULL));
    CHECK(first == device);
    OK(clReleaseContext(clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL)));
    close_device();
}
