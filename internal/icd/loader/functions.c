// clinic's own libOpenCL. The launcher puts it in the library path, where it takes the place of the system's ICD loader.
// It offers clinic as the only platform, and reads none of the variables that point a loader at drivers.
//
// It does nothing until the first call of OpenCL. Each function then passes its arguments on to the entry point of the
// same name in libclinic.so, or in a layer above that.

#include "../each.h"
#include "../icd.h"
#include "loader.h"

#include <stddef.h>

#define VERSION(name)
#define ARGUMENT(type, n) a##n

// FIND declares the variable "target", which is the driver's entry point, or NULL if there is no driver.
#define FIND(name)                                                                                                     \
    static __typeof__(name) *_Atomic known;                                                                            \
    __typeof__(name) *target = known;                                                                                  \
    if (!target)                                                                                                       \
        known = target = layered_function(#name)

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
