#include "call.h"

uint64_t clinic_jit_call(uintptr_t entry, uintptr_t frame, uintptr_t scratch) {
    return ((uint64_t (*)(uintptr_t, uintptr_t))entry)(frame, scratch);
}
