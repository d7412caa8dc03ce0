// What every printed kernel starts with.
#pragma OPENCL FP_CONTRACT OFF
#ifdef WITH_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double __attribute__((may_alias)) any_double;
#endif
#ifdef WITH_LONG_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

// The IR's memory has no type.
typedef uchar any_uchar;
typedef ushort __attribute__((may_alias)) any_ushort;
typedef uint __attribute__((may_alias)) any_uint;
typedef ulong __attribute__((may_alias)) any_ulong;
typedef float __attribute__((may_alias)) any_float;

float half_to_float(any_ushort bits) { return vload_half(0, (__private half *)&bits); }

ushort float_to_half(float x) {
    any_ushort bits;
    vstore_half_rte(x, 0, (__private half *)&bits);
    return bits;
}

#if defined(WITH_PTX)
#define FENCE_DEVICE() asm volatile("membar.gl;" ::: "memory")
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_acq_rel)
#define FENCE_DEVICE() atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#else
#define FENCE_DEVICE() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#ifdef WITH_LOG
// log.go describes the log. It starts as zeros, and each word only grows, so no order of arrival matters.
typedef volatile __global ulong *log_t;

// Returns what the word was, or something between that and the value.
ulong raise_to(log_t word, ulong value) { return *word >= value ? value : atom_max(word, value); }

// Stores a value in three pieces, each below the rank. The lowest work-item wins them all, with no lock.
__attribute__((noinline)) void keep(log_t pieces, ulong rank, ulong value) {
    for (int i = 0; i < 3; i++)
        raise_to(pieces + i, rank << 24 | (value >> 24 * i & 0xffffff));
}

// Counts an event. Returns whether it is the first of a work-item that is the lowest so far.
__attribute__((noinline)) int tally(log_t log, uint at, ulong rank, ulong offset) {
    log_t slot = log + at;
    if (atom_inc(slot) == 0)
        atom_inc(log);
    raise_to(slot + 1, offset ^ 1UL << 63);
    raise_to(slot + 2, ~offset ^ 1UL << 63);
    if (raise_to(slot + 3, rank) >= rank)
        return 0;
    keep(slot + 7, rank, offset);
    return 1;
}
#endif
