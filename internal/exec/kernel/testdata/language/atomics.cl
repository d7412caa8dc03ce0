// build -cl-std=CL3.0
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

// launch operations global 64 local 16
//   s: int[6] = 0, 0, 0, 0, -1, 0
//   u: ulong[3] = 5, 5, 1 << 40
//   expect s = 2016, -64, -32, 63, -64, 64
//   expect u = 0, -1, (1 << 40) - 64
kernel void operations(global atomic_int *s, global atomic_ulong *u) {
    int g = get_global_id(0);
    atomic_fetch_add(s, g);
    atomic_fetch_sub_explicit(s + 1, 1, memory_order_relaxed);
    atomic_fetch_min_explicit(s + 2, g - 32, memory_order_acq_rel, memory_scope_device);
    atomic_fetch_or(s + 3, g);
    atomic_fetch_and(s + 4, ~g);
    atomic_fetch_xor(s + 5, g + 1);
    atomic_fetch_min(u, (ulong)(g - 32));
    atomic_fetch_max(u + 1, (ulong)(g - 32));
    atomic_fetch_add((global atomic_uintptr_t *)u + 2, (ptrdiff_t)-1);
}

// launch sum_reals global 64 local 16
//   f: float = 0.5
//   d: double = 0.25
//   expect f = 2016.5
//   expect d = 64.25
kernel void sum_reals(global atomic_float *f, global atomic_double *d) {
    float seen = atomic_load_explicit(f, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(f, &seen, seen + get_global_id(0), memory_order_relaxed, memory_order_relaxed)) {}
    double old = 0;
    while (!atomic_compare_exchange_strong(d, &old, old + 1)) {}
}

// launch in_local_memory global 8 local 4
//   out: int[2]
//   expect out = 11
kernel void in_local_memory(global int *out) {
    local atomic_int count;
    if (get_local_id(0) == 0) atomic_init(&count, 7);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) out[get_group_id(0)] = atomic_exchange(&count, 0);
}

// launch locked global 8 local 1
//   lock: int = 0
//   sum: int = 0
//   expect sum = 28
kernel void locked(global atomic_flag *lock, global int *sum) {
    while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) {}
    *sum += get_global_id(0);
    atomic_flag_clear_explicit(lock, memory_order_release);
}

// The last group reads what all have written, which takes an order, and a scope that holds them.
// launch collect global 4 local 1
//   parts: int[4]
//   ticket: int = 0
//   out: int
//   order: int = 4
//   expect out = 6
kernel void collect(global int *parts, global atomic_int *ticket, global int *out, int order) {
    parts[get_group_id(0)] = get_group_id(0);
    if (atomic_fetch_add_explicit(ticket, 1, (memory_order)order, memory_scope_device) == 3)
        *out = parts[0] + parts[1] + parts[2] + parts[3];
}

// launch collect_after_fences global 4 local 1
//   parts: int[4]
//   ticket: int = 0
//   out: int
//   expect out = 6
kernel void collect_after_fences(global int *parts, global atomic_int *ticket, global int *out) {
    parts[get_group_id(0)] = get_group_id(0);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    if (atomic_fetch_add_explicit(ticket, 1, memory_order_relaxed) != 3) return;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    *out = parts[0] + parts[1] + parts[2] + parts[3];
}

// launch collect_after_barriers global 8 local 4
//   parts: int[8]
//   ticket: int = 0
//   out: int[4]
//   expect out = 2 * i + 4
kernel void collect_after_barriers(global int *parts, global atomic_int *ticket, global int *out) {
    local int mine;
    int l = get_local_id(0);
    parts[get_global_id(0)] = get_global_id(0);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    if (l == 0) mine = atomic_fetch_add_explicit(ticket, 1, memory_order_relaxed);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_scope_device);
    if (mine == 1) out[l] = parts[l] + parts[l + 4];
}

// launch publish_relaxed global 2 local 1
//   data: int = 0
//   ready: int = 0
//   out: int
//   order: int = 0
kernel void publish_relaxed(global int *data, global atomic_int *ready, global int *out, int order) {
    if (get_group_id(0) == 0) {
        *data = 1; // want "data-race: .*'data'"
        atomic_store_explicit(ready, 1, (memory_order)order);
    } else {
        while (!atomic_load_explicit(ready, memory_order_acquire)) {}
        *out = *data; // rival
    }
}

// launch scope_too_narrow global 2 local 1
//   count: int = 0
kernel void scope_too_narrow(global atomic_int *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_work_group); // want "data-race: .*'count'"
}
