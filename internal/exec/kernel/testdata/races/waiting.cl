// Work-items that wait for other groups, as OpenCL C 1.2 programs do it without atomic loads and stores.

// launch test_and_test_and_set global 64 local 8
//   lock: int[1] = 0
//   total: int[1] = 0
//   expect total = 8
kernel void test_and_test_and_set(volatile global int *lock, global int *total) {
    if (get_local_id(0) == 0) {
        while (*lock != 0 || atomic_cmpxchg(lock, 0, 1) != 0)
            ;
        *total += 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
        *lock = 0;
    }
}

// launch triangular_solve global 16 local 1
//   ready: int[16] = 0
//   x: int[16]
//   expect x[0:4] = 1, 2, 4, 7
kernel void triangular_solve(volatile global int *ready, global int *x) {
    int row = get_global_id(0), sum = 1;
    for (int j = max(row - 2, 0); j < row;)
        if (ready[j])
            sum += x[j++];
    x[row] = sum;
    mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
    ready[row] = 1;
}

// launch flag_without_a_fence global 2 local 1
//   ready: int[1] = 0
kernel void flag_without_a_fence(volatile global int *ready) {
    if (get_global_id(0) == 0)
        *ready = 1; // want "data-race: 'ready'"
    while (!*ready) // rival
        ;
}

void take(global int *lock) {
    while (atomic_cmpxchg(lock, 0, 1) != 0)
        ;
}

// launch lock_for_a_whole_group global 64 local 8
//   lock: int[1] = 0
//   totals: int[8] = 0
//   expect totals = 8
kernel void lock_for_a_whole_group(global int *lock, global int *totals) {
    int l = get_local_id(0);
    if (l == 0)
        take(lock);
    barrier(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
    totals[l] += 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (l == 0)
        atomic_xchg(lock, 0);
}

// launch lock_without_fences global 64 local 8
//   lock: int[1] = 0
//   total: int[1] = 0
kernel void lock_without_fences(global int *lock, global int *total) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        take(lock);
        *total += 1; // want "data-race: 'total'.*if a lock guards this"
        atomic_xchg(lock, 0);
    }
}

// launch flag_after_a_barrier global 32 local 8
//   ready: int[4] = 0
//   rows: int[32]
//   expect rows = i / 8
kernel void flag_after_a_barrier(volatile global int *ready, global int *rows) {
    int w = get_group_id(0), l = get_local_id(0);
    while (l == 0 && w > 0 && !ready[w - 1])
        ;
    barrier(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
    rows[8 * w + l] = w > 0 ? rows[8 * w - 1 - l] + 1 : 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (l == 0)
        ready[w] = 1;
}

// launch ticket_by_compare_exchange global 4 local 1
//   parts: int[4]
//   count: int[1] = 0
//   total: int[1]
kernel void ticket_by_compare_exchange(global int *parts, global int *count, global int *total) {
    parts[get_group_id(0)] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
    int old = 0;
    for (int seen; (seen = atomic_cmpxchg(count, old, old + 1)) != old;)
        old = seen;
    if (old == 3)
        *total = parts[0] + parts[1] + parts[2] + parts[3];
}

// launch news_passes_a_local_barrier global 32 local 8
//   parts: int[4]
//   ticket: int[1] = 0
//   out: int[4]
kernel void news_passes_a_local_barrier(global int *parts, global int *ticket, global int *out) {
    local bool last;
    int l = get_local_id(0);
    if (l == 0) {
        parts[get_group_id(0)] = 1; // want "data-race: 'parts'.*add CLK_GLOBAL_MEM_FENCE to the barrier.* barrier"
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        last = atomic_inc(ticket) == 3;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (last && l < 4)
        out[l] = parts[l]; // rival
}

// launch plain_unlock global 4 local 1
//   lock: int[1] = 0
//   total: int[1] = 0
//   expect total = 4
kernel void plain_unlock(volatile global int *lock, global int *total) {
    while (atomic_xchg(lock, 1))
        ;
    *total += 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
    *lock = 0;
}

// Nobody waits on a histogram, so clearing it is no signal.
// launch fence_in_place_of_a_barrier global 16 local 16
//   out: int[16]
kernel void fence_in_place_of_a_barrier(global int *out) {
    volatile local int bins[16];
    int l = get_local_id(0);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    bins[l] = 0; // want "data-race: 'bins'"
    mem_fence(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[15 - l]); // rival
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = bins[l];
}
