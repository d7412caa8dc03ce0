// The dispatch table. Each entry point only packs its arguments and hands them to Go.
//
// The list of functions in entries.h is included four times, each time with other definitions of its macros.

#include "each.h"
#include "icd.h"

#include <stddef.h>
#include <string.h>

#define VERSION(name)
#define WITH_EXTENSIONS

// First a number for each entry point.
#define STATUS(name, ...) number_##name,
#define OBJECT STATUS
#define POINTER STATUS
#define NOTHING STATUS
#define NO_ARGUMENTS STATUS
enum {
#include "entries.h"
    entry_count
};

// Then the functions.
#undef STATUS
#undef OBJECT
#undef POINTER
#undef NOTHING
#undef NO_ARGUMENTS

#define WORD(type, n) (uint64_t) a##n
#define CALL(name, status_ret, ...)                                                                                    \
    struct clinic_call call;                                                                                           \
    const uint64_t words[] = {__VA_ARGS__};                                                                            \
    call.errcode_ret = (uintptr_t)status_ret;                                                                          \
    call.entry = number_##name;                                                                                        \
    memcpy(call.arguments, words, sizeof words);                                                                       \
    clinic_enter(&call)

#define STATUS(name, ...)                                                                                              \
    static cl_int entry_##name(EACH(PARAMETER, __VA_ARGS__)) {                                                         \
        CALL(name, NULL, EACH(WORD, __VA_ARGS__));                                                                     \
        return call.status;                                                                                            \
    }
#define OBJECT(name, type, ...)                                                                                        \
    static type entry_##name(EACH(PARAMETER, __VA_ARGS__), cl_int *errcode_ret) {                                      \
        CALL(name, errcode_ret, EACH(WORD, __VA_ARGS__));                                                              \
        return (type)call.result;                                                                                      \
    }
#define POINTER(name, ...)                                                                                             \
    static void *entry_##name(EACH(PARAMETER, __VA_ARGS__)) {                                                          \
        CALL(name, NULL, EACH(WORD, __VA_ARGS__));                                                                     \
        return (void *)call.result;                                                                                    \
    }
#define NOTHING(name, ...)                                                                                             \
    static void entry_##name(EACH(PARAMETER, __VA_ARGS__)) { CALL(name, NULL, EACH(WORD, __VA_ARGS__)); }
#define NO_ARGUMENTS(name)                                                                                             \
    static cl_int entry_##name(void) {                                                                                 \
        CALL(name, NULL, 0);                                                                                           \
        return call.status;                                                                                            \
    }
#include "entries.h"

// Then their descriptions, by which Go checks that it implements each with the right number of arguments.
#undef STATUS
#undef OBJECT
#undef POINTER
#undef NOTHING
#undef NO_ARGUMENTS

#define FIRST(first, ...) first
#define IS_OBJECT(type)                                                                                                \
    _Generic((type)0, cl_device_id: true, cl_context: true, cl_command_queue: true, cl_mem: true, cl_sampler: true,    \
             cl_program: true, cl_kernel: true, cl_event: true, default: false)

#define STATUS(name, ...) {#name, entry_##name, COUNT(__VA_ARGS__), IS_OBJECT(FIRST(__VA_ARGS__, none))},
#define OBJECT(name, type, ...) STATUS(name, __VA_ARGS__)
#define POINTER STATUS
#define NOTHING STATUS
#define NO_ARGUMENTS(name) {#name, entry_##name, 0, false},
static const struct clinic_entry entries[] = {
#include "entries.h"
};

const struct clinic_entry *clinic_entry(int index) { return index < entry_count ? &entries[index] : NULL; }

// And last the table.
#undef STATUS
#undef NO_ARGUMENTS

#define STATUS(name, ...) .name = entry_##name,
#define NO_ARGUMENTS STATUS
#define ONLY_NAMED_SLOTS
#undef WITH_EXTENSIONS
union clinic_table clinic_dispatch = {.named = {
#include "entries.h"
}};

static cl_int entry_unknown(void) { return CL_INVALID_OPERATION; }

// A loader calls through a slot without asking whether the platform is new enough to have it. So no slot stays
// empty: neither those for Direct3D, nor those that later versions of OpenCL will add.
__attribute__((constructor)) static void complete_table(void) {
    enum { FIRST_OF_3_1 = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1 };
    clinic_dispatch.slots[FIRST_OF_3_1] = entry_clGetKernelSuggestedLocalWorkSize;
    for (int slot = 0; slot < CLINIC_SLOTS; slot++)
        if (!clinic_dispatch.slots[slot])
            clinic_dispatch.slots[slot] = entry_unknown;
}

void *clinic_function(const char *name) {
    for (int i = 0; i < entry_count; i++)
        if (strcmp(name, entries[i].name) == 0)
            return entries[i].function;
    return NULL;
}

uintptr_t clinic_extension_function(const char *name) {
    if (!name)
        return 0;
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (uintptr_t)entry_clGetPlatformIDs;
    if (strcmp(name, "clGetPlatformInfo") == 0) // ocl-icd asks for it in this way
        return (uintptr_t)entry_clGetPlatformInfo;
    if (strstr(name, "KHR") || strstr(name, "EXT") || strstr(name, "INTEL"))
        return (uintptr_t)clinic_function(name);
    return 0;
}

// An ICD loader finds everything else through this one symbol.
void *clGetExtensionFunctionAddress(const char *name) { return (void *)clinic_extension_function(name); }
