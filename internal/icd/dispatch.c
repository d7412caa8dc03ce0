// The dispatch table. Each entry point only packs its arguments and hands them to Go.

#include "icd.h"

#include <string.h>

// EACH(F, a, b) is F(a, 2), F(b, 1): each type, with its number from the end.
#define COUNT(...) PICK(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) count
#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE_EXPANDED(a, b) a##b
#define EACH(F, ...) PASTE(EACH_, COUNT(__VA_ARGS__))(F, __VA_ARGS__)
#define EACH_1(F, type) F(type, 1)
#define EACH_2(F, type, ...) F(type, 2), EACH_1(F, __VA_ARGS__)
#define EACH_3(F, type, ...) F(type, 3), EACH_2(F, __VA_ARGS__)
#define EACH_4(F, type, ...) F(type, 4), EACH_3(F, __VA_ARGS__)
#define EACH_5(F, type, ...) F(type, 5), EACH_4(F, __VA_ARGS__)
#define EACH_6(F, type, ...) F(type, 6), EACH_5(F, __VA_ARGS__)
#define EACH_7(F, type, ...) F(type, 7), EACH_6(F, __VA_ARGS__)
#define EACH_8(F, type, ...) F(type, 8), EACH_7(F, __VA_ARGS__)
#define EACH_9(F, type, ...) F(type, 9), EACH_8(F, __VA_ARGS__)
#define EACH_10(F, type, ...) F(type, 10), EACH_9(F, __VA_ARGS__)
#define EACH_11(F, type, ...) F(type, 11), EACH_10(F, __VA_ARGS__)
#define EACH_12(F, type, ...) F(type, 12), EACH_11(F, __VA_ARGS__)
#define EACH_13(F, type, ...) F(type, 13), EACH_12(F, __VA_ARGS__)
#define EACH_14(F, type, ...) F(type, 14), EACH_13(F, __VA_ARGS__)

// First a number for each entry point that Go implements.
#define STATUS(name, ...) NUMBER(name, COUNT(__VA_ARGS__))
#define OBJECT(name, type, ...) STATUS(name, __VA_ARGS__)
#define POINTER STATUS
#define NOTHING STATUS
#define NO_ARGUMENTS(name) NUMBER(name, 0)
#define WINDOWS_ONLY(name)

#define NUMBER(name, count) number_##name,
enum {
#include "entries.h"
    entry_count
};
#undef NUMBER

// Then their names.
#define NUMBER(name, count) {#name, count},
static const struct clinic_entry entries[] = {
#include "entries.h"
};
#undef NUMBER

const struct clinic_entry *clinic_entry(int index) { return index < entry_count ? &entries[index] : NULL; }

// Then the functions.
#undef STATUS
#undef OBJECT
#undef POINTER
#undef NOTHING
#undef NO_ARGUMENTS

#define PARAMETER(type, n) type a##n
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

// No loader on Linux leads to the slots for Direct3D.
static cl_int entry_windows_only(void) { return CL_INVALID_OPERATION; }

// And last the table.
#undef STATUS
#undef OBJECT
#undef POINTER
#undef NOTHING
#undef NO_ARGUMENTS
#undef WINDOWS_ONLY

#define STATUS(name, ...) .name = entry_##name,
#define OBJECT STATUS
#define POINTER STATUS
#define NOTHING STATUS
#define NO_ARGUMENTS STATUS
#define WINDOWS_ONLY(name) .name = (void *)entry_windows_only,

const cl_icd_dispatch clinic_dispatch = {
#include "entries.h"
};

uintptr_t clinic_extension_function(const char *name) {
    if (!name)
        return 0;
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (uintptr_t)entry_clGetPlatformIDs;
    if (strcmp(name, "clGetPlatformInfo") == 0) // ocl-icd asks for it in this way
        return (uintptr_t)entry_clGetPlatformInfo;
    return 0;
}

// The loader finds everything else through this one symbol.
void *clGetExtensionFunctionAddress(const char *name) { return (void *)clinic_extension_function(name); }
