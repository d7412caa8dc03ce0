// Preloading does not reach a program that opens a loader by its path, or one with a loader linked statically that
// opens other drivers. But both must ask dlsym for OpenCL's functions, and so dlsym gives them this library's.

#define _GNU_SOURCE
#include "loader.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

typedef void *lookup(void *handle, const char *name);

// real_dlsym returns the C library's dlsym, whose version is that of glibc 2.34, or else the processor's first.
static lookup *real_dlsym(void) {
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    static lookup *_Atomic real;
    for (size_t i = 0; !real && i < sizeof versions / sizeof *versions; i++)
        real = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    return real;
}

// It calls nothing, because a sanitizer uses dlsym before the functions that it intercepts can work.
static bool may_be_opencl(const char *name) {
    return name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

void *dlsym(void *handle, const char *name) {
    lookup *real = real_dlsym();
    // These two handles depend on who calls, which the C library tells from the return address.
    // So this must be a tail call.
    if (handle == RTLD_DEFAULT || handle == RTLD_NEXT || !may_be_opencl(name))
        return real(handle, name);

    void *found = real(handle, name);
    void *own = found ? own_function(name) : NULL;
    return own ? own : found;
}
