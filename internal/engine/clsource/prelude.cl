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

// The number of this work-item, complemented in 40 bits.
ulong own_rank(void) {
    ulong group = (get_group_id(2) * (ulong)get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    ulong within = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    return 0xffffffffffUL - (group * (get_local_size(0) * get_local_size(1) * get_local_size(2)) + within);
}

// Returns what the word was, or something between that and the value.
ulong raise_to(log_t word, ulong value) { return *word >= value ? value : atom_max(word, value); }

// Stores a value in three pieces, each below the rank. The lowest work-item wins them all, with no lock.
__attribute__((noinline)) void keep(log_t pieces, ulong value) {
    for (int i = 0; i < 3; i++)
        raise_to(pieces + i, own_rank() << 24 | (value >> 24 * i & 0xffffff));
}

// Counts an event. Returns whether it is the first of a work-item that is the lowest so far.
__attribute__((noinline)) int tally(log_t log, uint at, ulong offset) {
    log_t slot = log + at;
    if (atom_inc(slot) == 0)
        atom_inc(log);
    raise_to(slot + 1, offset ^ 1UL << 63);
    raise_to(slot + 2, ~offset ^ 1UL << 63);
    if (raise_to(slot + 3, own_rank()) >= own_rank())
        return 0;
    keep(slot + 7, offset);
    return 1;
}
#endif
