#include <stdint.h>

uint64_t clinic_jit_call(uintptr_t entry, uintptr_t frame, uintptr_t scratch);
uint64_t clinic_jit_callback(uint64_t runner, uint64_t site, uint64_t group, uint64_t vector, uint64_t word, uint64_t scratch);
