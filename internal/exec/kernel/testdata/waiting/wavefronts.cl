// Wavefronts of one group that wait for each other, with no barrier.
// build -cl-std=CL3.0

// launch each_waits_for_the_next global 256 local 128
//   out: int[256]
//   expect out = 4 - i % 128 / 32
kernel void each_waits_for_the_next(global int *out) {
    local atomic_int sums[5];
    int l = get_local_id(0), wave = l / 32, next;
    if (l < 5)
        atomic_init(&sums[l], l == 4);
    barrier(CLK_LOCAL_MEM_FENCE);
    while ((next = atomic_load(&sums[wave + 1])) == 0)
        ;
    if (l % 32 == 0)
        atomic_store(&sums[wave], next + 1);
    out[get_global_id(0)] = next;
}

// The lanes that do not wait, or have left the loop, stay with the others.
// launch lanes_meet_after_the_wait global 64 local 64
//   level: int[1] = 0
//   answer: int[1] = 0
//   out: int[64] = 0
//   expect out[0:32] = 16 * 100 + 16 * 16
kernel void lanes_meet_after_the_wait(global atomic_int *level, global atomic_int *answer, global int *out) {
    int l = get_local_id(0), mine = 100;
    if (l < 32) {
        if (l % 2) {
            for (int seen; (seen = atomic_load(level)) < l;)
                atomic_fetch_max(answer, seen);
            mine = l;
        }
        out[l] = sub_group_reduce_add(mine);
    } else if (l == 32) {
        for (int step = 1; step < 32; step++) {
            atomic_store(level, step);
            while (step < 31 && atomic_load(answer) < step)
                ;
        }
    }
}

// launch rows_of_a_small_group global 3,6 local 3,3
//   flag: int[1] = 0
//   out: int[18]
//   expect out = i + 5
kernel void rows_of_a_small_group(global atomic_int *flag, global int *out) {
    int i = 3 * get_global_id(1) + get_global_id(0), seen;
    if (i == 17)
        atomic_store(flag, 5);
    while (!(seen = atomic_load(flag)))
        ;
    out[i] = i + seen;
}

// launch lock_released_inside_its_loop global 256 local 64
//   lock: int[1] = 0
//   total: int[1] = 0
//   expect total = 256
kernel void lock_released_inside_its_loop(global atomic_int *lock, global int *total) {
    for (bool done = false; !done;) {
        if (atomic_exchange(lock, 1) == 0) {
            *total += 1;
            atomic_store(lock, 0);
            done = true;
        }
    }
}

// launch after_different_barriers global 64 local 64
//   flags: int[2] = 0
//   expect flags = 1
kernel void after_different_barriers(global atomic_int *flags) {
    if (get_local_id(0) < 32) {
        barrier(CLK_GLOBAL_MEM_FENCE); // want "barrier-divergence: "
        while (!atomic_load(&flags[0]))
            ;
        atomic_store(&flags[1], 1);
    } else {
        barrier(CLK_GLOBAL_MEM_FENCE);
        atomic_store(&flags[0], 1);
        while (!atomic_load(&flags[1]))
            ;
    }
}
