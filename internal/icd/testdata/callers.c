// One helper is called from two lines at the same depth of the stack, each with a mistake of its own.
#include "host.h"

static inline __attribute__((always_inline)) cl_int inlined(void *handle) { return clFlush(handle); }

__attribute__((noinline)) void helper(void *handle) { CHECK(inlined(handle) != CL_SUCCESS); }

int main(void) {
    open_device();
    for (volatile int round = 0; round < 3; round++) {
        if (round > 0)
            helper(context);
        helper(device);
    }
    close_device();
}
