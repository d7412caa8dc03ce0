#include "call.h"

#include <pthread.h>

uint64_t clinic_jit_call(uintptr_t entry, uintptr_t frame, uintptr_t scratch) {
    return ((uint64_t (*)(uintptr_t, uintptr_t))entry)(frame, scratch);
}

// Returns the default size of a thread's stack, which is the size that Go's threads have.
uint64_t clinic_jit_thread_stack(void) {
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size;
}
