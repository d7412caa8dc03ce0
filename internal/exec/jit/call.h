#include <stdint.h>

uint64_t clinic_jit_call(uintptr_t entry, uintptr_t frame, uintptr_t scratch);
uint64_t clinic_jit_callback(void *callee, uint64_t group, uint64_t vector, uint64_t word, void *scratch);
