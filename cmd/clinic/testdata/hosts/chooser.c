// Points its loader at the drivers in a directory, prints its platform's name, and makes one mistake.
//
//     chooser VENDORS [LOADER]
//
// With OPENED it opens the loader that is named. Otherwise the loader is linked.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OPENED
#define CALL(name) ((__typeof__(name) *)dlsym(dlopen(argv[2], RTLD_NOW), #name))
#else
#define CALL(name) name
#endif

int main(int argc, char **argv) {
    if (*argv[1])
        setenv("OCL_ICD_VENDORS", argv[1], 1);
    cl_platform_id platform;
    if (CALL(clGetPlatformIDs)(1, &platform, NULL) != CL_SUCCESS)
        return 1;
    char name[100];
    CALL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    puts(name);
    CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL);
    return 0;
}
