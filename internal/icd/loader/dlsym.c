// Preloading alone misses two kinds of program: one that opens an ICD loader by its path, and one that has a loader
// linked in statically, which opens other drivers. But both must ask dlsym for OpenCL's functions. So this library
// replaces dlsym, and answers with its own functions.

#define _GNU_SOURCE
#include "loader.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

typedef void *lookup(void *handle, const char *name);

// real_dlsym returns the C library's dlsym. Its symbol version is GLIBC_2.34, or in an older library the first version
// that glibc had on the processor.
static lookup *real_dlsym(void) {
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    static lookup *_Atomic real;
    for (size_t i = 0; !real && i < sizeof versions / sizeof *versions; i++)
        real = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    return real;
}

// may_be_opencl calls no function, because a sanitizer uses dlsym before the functions that it intercepts can work.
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
