// Work-items that wait with no way to go on.
// build -cl-std=CL3.0

// launch nobody_clears global 1280 local 64
//   busy: int[1] = 1
kernel void nobody_clears(volatile global int *busy) {
    while (atomic_or(busy, 0)) // want "hang: change to 'busy'; 512 work-items.* 12 had not.*nothing in the kernel"
        ;
}

// launch plain_flag global 2 local 1
//   ready: int[1] = 0
kernel void plain_flag(global int *ready) {
    while (!*ready) // want "hang: nothing in the kernel changes 'ready'"
        ;
}

// launch counts_and_backs_off global 4 local 2
//   ready: int[1] = 0
//   spins: long[4] = 0
kernel void counts_and_backs_off(global atomic_int *ready, global long *spins) {
    int delay = 1;
    long tries = 0;
    while (!atomic_load(ready)) { // want "hang: 'ready'"
        for (volatile int i = 0; i < delay; i++)
            ;
        delay = min(2 * delay, 64);
        spins[get_global_id(0)] = ++tries > 0;
    }
}

// launch too_many_groups global 576 local 64
//   arrived: int[1] = 0
//   expect arrived = 8
kernel void too_many_groups(global atomic_int *arrived) {
    if (get_local_id(0) == 0) {
        atomic_fetch_add(arrived, 1);
        while (atomic_load(arrived) < get_num_groups(0)) // want "hang: 1 had not started.*has 8 compute units"
            ;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

// launch whole_group_waits global 64 local 64
//   flag: int[1] = 0
kernel void whole_group_waits(global atomic_int *flag) {
    local int seen;
    int mine;
    do {
        if (get_local_id(0) == 0)
            seen = atomic_load(flag); // want "hang: 'flag'"
        barrier(CLK_LOCAL_MEM_FENCE);
        mine = seen;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (!mine);
}

// launch looks_at_all_flags global 1 local 1
//   flags: int[6] = i != 4
kernel void looks_at_all_flags(global atomic_int *flags) {
    for (int i = 0; i < 6;)
        for (i = 0; i < 6 && atomic_load(&flags[i]); i++) // want "hang: 'flags'"
            ;
}

// launch lock_among_lanes global 32 local 32
//   lock: int[1] = 0
//   total: int[1] = 0
//   expect total = 0
kernel void lock_among_lanes(global atomic_int *lock, global int *total) {
    int expected = 0;
    while (!atomic_compare_exchange_strong(lock, &expected, 1)) // want "hang: 31 work-items.*lockstep.*taken a lock"
        expected = 0;
    *total += 1;
    atomic_store(lock, 0);
}

// launch flag_among_lanes global 2 local 2
//   turn: int[1] = 0
kernel void flag_among_lanes(global atomic_int *turn) {
    while (atomic_load(turn) != get_local_id(0)) // want "hang: lockstep.*has left the loop"
        ;
    atomic_fetch_add(turn, 1);
}

void take(global atomic_flag *lock) {
    while (atomic_flag_test_and_set(lock)) // want "hang: in the same order"
        ;
}

// launch locks_in_opposite_order global 2 local 1
//   a: int[1] = 0
//   b: int[1] = 0
//   holders: int[1] = 0
kernel void locks_in_opposite_order(global atomic_flag *a, global atomic_flag *b, global atomic_int *holders) {
    bool first = get_group_id(0) == 0;
    take(first ? a : b);
    atomic_fetch_add(holders, 1);
    while (atomic_load(holders) < 2)
        ;
    if (first)
        take(b);
    else
        take(a);
    atomic_flag_clear(a);
    atomic_flag_clear(b);
}

// launch flag_is_set_too_late global 64 local 64
//   flag: int[1] = 0
kernel void flag_is_set_too_late(global atomic_int *flag) {
    if (get_local_id(0) == 0)
        while (!atomic_load(flag)) // want "hang: each work-item that could end the wait"
            ;
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_store(flag, 1);
}
