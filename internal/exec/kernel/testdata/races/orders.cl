// The atomic operations of OpenCL C 2.0 and 3.0: orders and scopes.
// build -cl-std=CL3.0

// launch release_and_acquire global 4 local 1
//   ready: int[4] = 0
//   sums: int[4]
//   expect sums = i + 1
kernel void release_and_acquire(global atomic_int *ready, global int *sums) {
    int w = get_group_id(0);
    while (w > 0 && !atomic_load_explicit(&ready[w - 1], memory_order_acquire, memory_scope_device))
        ;
    sums[w] = w > 0 ? sums[w - 1] + 1 : 1;
    atomic_store_explicit(&ready[w], 1, memory_order_release, memory_scope_device);
}

// launch relaxed_flag global 4 local 1
//   ready: int[4] = 0
//   sums: int[4]
kernel void relaxed_flag(global atomic_int *ready, global int *sums) {
    int w = get_group_id(0);
    while (w > 0 && !atomic_load_explicit(&ready[w - 1], memory_order_relaxed, memory_scope_device))
        ;
    sums[w] = w > 0 ? sums[w - 1] + 1 : 1; // want "data-race: 'sums'"
    atomic_store_explicit(&ready[w], 1, memory_order_relaxed, memory_scope_device);
}

// launch release_without_acquire global 4 local 1
//   ready: int[4] = 0
//   sums: int[4]
kernel void release_without_acquire(global atomic_int *ready, global int *sums) {
    int w = get_group_id(0);
    while (w > 0 && !atomic_load_explicit(&ready[w - 1], memory_order_relaxed, memory_scope_device))
        ;
    sums[w] = w > 0 ? sums[w - 1] + 1 : 1; // want "data-race: 'sums'"
    atomic_store_explicit(&ready[w], 1, memory_order_release, memory_scope_device);
}

// launch fences global 4 local 1
//   ready: int[4] = 0
//   sums: int[4]
//   expect sums = i + 1
kernel void fences(global atomic_int *ready, global int *sums) {
    int w = get_group_id(0);
    while (w > 0 && !atomic_load_explicit(&ready[w - 1], memory_order_relaxed, memory_scope_device))
        ;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    sums[w] = w > 0 ? sums[w - 1] + 1 : 1;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    atomic_store_explicit(&ready[w], 1, memory_order_relaxed, memory_scope_device);
}

// launch flag_as_a_lock global 32 local 2
//   lock: int[1] = 0
//   total: int[1] = 0
//   expect total = 16
kernel void flag_as_a_lock(global atomic_flag *lock, global int *total) {
    if (get_local_id(0) != 0)
        return;
    while (atomic_flag_test_and_set(lock))
        ;
    ++*total;
    atomic_flag_clear(lock);
}

// launch weak_exchange global 32 local 8
//   product: uint[1] = 1
//   expect product = 1 << 16
kernel void weak_exchange(global atomic_uint *product) {
    uint old = atomic_load(product);
    while (!atomic_compare_exchange_weak(product, &old, old << (get_global_id(0) & 1)))
        ;
}

// launch group_hands_over global 32 local 8
//   data: int[32]
//   ticket: int[1] = 0
//   out: int[8]
//   expect out = 4
kernel void group_hands_over(global int *data, global atomic_int *ticket, global int *out) {
    local int last;
    int l = get_local_id(0);
    data[get_global_id(0)] = 1;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    if (l == 0)
        last = atomic_fetch_add(ticket, 1) == 3;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_scope_device);
    if (last)
        out[l] = data[l] + data[l + 8] + data[l + 16] + data[l + 24];
}

// launch scope_too_narrow global 16 local 8
//   count: int[1] = 0
kernel void scope_too_narrow(global atomic_int *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_work_group); // want "data-race: 'count'.*scope"
}

// launch scope_wide_enough global 16 local 8
//   count: int[2] = 0
//   expect count = 8
kernel void scope_wide_enough(global atomic_int *count) {
    atomic_fetch_add_explicit(count + get_group_id(0), 1, memory_order_relaxed, memory_scope_work_group);
}

// launch initialised_without_barrier global 8 local 8
kernel void initialised_without_barrier(void) {
    local atomic_int count;
    if (get_local_id(0) == 0)
        atomic_init(&count, 0);  // want "data-race: 'count'"
    atomic_fetch_add(&count, 1); // rival
}

// The work-item that releases is in a later wavefront than the first, and has not waited for the copy yet.
// launch released_before_the_wait global 128 local 64
//   out: int[48] = 0
//   flag: int = 0
kernel void released_before_the_wait(global int *out, global atomic_int *flag) {
    local int tile[24];
    int g = get_global_id(0);
    if (g % 64 < 24)
        tile[g % 64] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(out + 24 * get_group_id(0), tile, 24, 0); // want "data-race: 'out'"
    if (g == 40)
        atomic_store(flag, 1);
    wait_group_events(1, &copied);
    if (g == 72) {
        while (!atomic_load(flag)) {}
        out[24] = out[9]; // rival
    }
}
