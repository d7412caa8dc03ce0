#include "call.h"

// A host built with -ffast-math flushes denormals, and its threads pass that on to ours.
#ifdef __x86_64__
static unsigned swap_float_mode(unsigned mode) {
    unsigned old = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(mode);
    return old;
}
enum { ieee_mode = 0x1f80 };
#else
static unsigned swap_float_mode(unsigned mode) {
    unsigned old = __builtin_aarch64_get_fpcr();
    __builtin_aarch64_set_fpcr(mode);
    return old;
}
enum { ieee_mode = 0 };
#endif

uint64_t clinic_jit_call(uintptr_t entry, uintptr_t frame, uintptr_t scratch) {
    unsigned host_mode = swap_float_mode(ieee_mode);
    uint64_t complete = ((uint64_t (*)(uintptr_t, uintptr_t))entry)(frame, scratch);
    swap_float_mode(host_mode);
    return complete;
}
