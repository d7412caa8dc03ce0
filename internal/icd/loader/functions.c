// clinic's own libOpenCL. The launcher preloads it and puts it first in the library path, so that it takes the place
// of whichever ICD loader a program has. It offers clinic as the only platform, and reads none of a loader's variables.
//
// Every process of a run loads it, so it does nothing until the first call of OpenCL. Each function then passes its
// arguments on to the entry point of the same name in libclinic.so.

#include "../each.h"
#include "../icd.h"
#include "loader.h"

#include <string.h>

#define VERSION(name)
#define ARGUMENT(type, n) a##n

// FIND declares the variable "target", which is the driver's entry point, or NULL if there is no driver.
#define FIND(name)                                                                                                     \
    static __typeof__(name) *_Atomic known;                                                                            \
    __typeof__(name) *target = known;                                                                                  \
    if (!target)                                                                                                       \
        known = target = driver_function(#name)

#define STATUS(name, ...)                                                                                              \
    cl_int name(EACH(PARAMETER, __VA_ARGS__)) {                                                                        \
        FIND(name);                                                                                                    \
        return target ? target(EACH(ARGUMENT, __VA_ARGS__)) : CL_PLATFORM_NOT_FOUND_KHR;                               \
    }
#define OBJECT(name, type, ...)                                                                                        \
    type name(EACH(PARAMETER, __VA_ARGS__), cl_int *errcode_ret) {                                                     \
        FIND(name);                                                                                                    \
        if (target)                                                                                                    \
            return target(EACH(ARGUMENT, __VA_ARGS__), errcode_ret);                                                   \
        if (errcode_ret)                                                                                               \
            *errcode_ret = CL_PLATFORM_NOT_FOUND_KHR;                                                                  \
        return NULL;                                                                                                   \
    }
#define POINTER(name, ...)                                                                                             \
    void *name(EACH(PARAMETER, __VA_ARGS__)) {                                                                         \
        FIND(name);                                                                                                    \
        return target ? target(EACH(ARGUMENT, __VA_ARGS__)) : NULL;                                                    \
    }
#define NOTHING(name, ...)                                                                                             \
    void name(EACH(PARAMETER, __VA_ARGS__)) {                                                                          \
        FIND(name);                                                                                                    \
        if (target)                                                                                                    \
            target(EACH(ARGUMENT, __VA_ARGS__));                                                                       \
    }
#define NO_ARGUMENTS(name)                                                                                             \
    cl_int name(void) {                                                                                                \
        FIND(name);                                                                                                    \
        return target ? target() : CL_PLATFORM_NOT_FOUND_KHR;                                                          \
    }
#include "../entries.h"

#undef STATUS
#undef OBJECT
#undef POINTER
#undef NOTHING
#undef NO_ARGUMENTS

#define STATUS(name, ...)                                                                                              \
    if (strcmp(wanted, #name) == 0)                                                                                    \
        return name;
#define OBJECT STATUS
#define POINTER STATUS
#define NOTHING STATUS
#define NO_ARGUMENTS STATUS

void *own_function(const char *wanted) {
#include "../entries.h"
    return strcmp(wanted, "clIcdGetPlatformIDsKHR") == 0 ? clGetPlatformIDs : NULL;
}
