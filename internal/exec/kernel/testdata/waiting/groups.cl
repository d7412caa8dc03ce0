// Groups that wait for each other. The device has 8 compute units, so 8 of them are resident.
// build -cl-std=CL3.0

void meet(global atomic_int *arrived, int round) {
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    if (get_local_id(0) == 0) {
        atomic_fetch_add(arrived, 1);
        while (atomic_load(arrived) < round * (int)get_num_groups(0))
            ;
    }
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
}

// Local and private memory last while a group waits.
// launch grid_barriers global 640 local 80
//   arrived: int[1] = 0
//   x: int[640]
//   out: int[640]
//   expect out = 3 * (639 - i) + 3 + i / 80 * 80 + 79 - i % 80 + 2 * i
kernel void grid_barriers(global atomic_int *arrived, global int *x, global int *out) {
    local int ids[80];
    int g = get_global_id(0), l = get_local_id(0), sum = 0, multiples[3];
    ids[l] = g;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int round = 0; round < 3; round++) {
        multiples[round] = round * g;
        x[g] = g + round;
        meet(arrived, 2 * round + 1);
        sum += x[639 - g];
        meet(arrived, 2 * round + 2);
    }
    out[g] = sum + ids[79 - l] + multiples[2 + l / 80];
}

// launch each_waits_for_the_next global 8 local 1
//   sums: int[9] = i == 8
//   expect sums = 9 - i
kernel void each_waits_for_the_next(global atomic_int *sums) {
    int g = get_group_id(0), next;
    while ((next = atomic_load(&sums[g + 1])) == 0)
        ;
    atomic_store(&sums[g], next + 1);
}

// launch chain global 2000 local 4
//   ticket: int[1] = 0
//   sums: int[501] = i == 0
//   expect sums = i + 1
kernel void chain(global atomic_int *ticket, global atomic_int *sums) {
    if (get_local_id(0) == 0) {
        int mine = atomic_fetch_add(ticket, 1), before;
        while ((before = atomic_load(&sums[mine])) == 0)
            ;
        atomic_store(&sums[mine + 1], before + 1);
    }
}

// launch whole_group_waits global 128 local 64
//   flag: int[1] = 0
//   out: int[128] = 0
//   expect out = 7
kernel void whole_group_waits(global atomic_int *flag, global int *out) {
    local int seen;
    if (get_global_id(0) == 127)
        atomic_store(flag, 7);
    int mine;
    do {
        if (get_local_id(0) == 0)
            seen = atomic_load(flag);
        barrier(CLK_LOCAL_MEM_FENCE);
        mine = seen;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (!mine);
    out[get_global_id(0)] = mine;
}

// None of the following is a hang.

// launch gives_up global 4 local 2
//   flag: int[1] = 0
//   out: int[4]
//   expect out = 20000
kernel void gives_up(global atomic_int *flag, global int *out) {
    int tries = 0;
    while (!atomic_load(flag) && tries < 20000)
        tries++;
    out[get_global_id(0)] = tries;
}

// launch gives_up_for_another global 2 local 1
//   first: int[1] = 0
//   second: int[1] = 0
//   expect first = 1
kernel void gives_up_for_another(global atomic_int *first, global atomic_int *second) {
    if (get_group_id(0) == 0) {
        while (!atomic_load(first))
            ;
        atomic_store(second, 1);
    } else {
        for (int tries = 0; !atomic_load(second); tries++)
            if (tries == 20000)
                atomic_store(first, 1);
    }
}

// launch counts_in_memory global 1 local 1
//   flag: int[1] = 0
//   tries: int[1] = 0
//   expect tries = 20000
kernel void counts_in_memory(global atomic_int *flag, global int *tries) {
    while (!atomic_load(flag) && *tries < 20000)
        ++*tries;
}

// launch counts_through_an_alias global 1 local 1
//   count: int[1] = 0
//   same: count
//   expect count = 20000
kernel void counts_through_an_alias(global atomic_int *count, global atomic_int *same) {
    while (atomic_load(count) < 20000)
        atomic_fetch_add(same, 1);
}

// launch waits_for_a_slow_group global 2 local 1
//   result: uint[1] = 0
kernel void waits_for_a_slow_group(global atomic_uint *result) {
    if (get_group_id(0) == 1) {
        uint x = 1;
        for (int i = 0; i < 200000; i++)
            x = x * 1664525 + 1013904223;
        atomic_store(result, x | 1);
    }
    while (!atomic_load(result))
        ;
}

// The second wavefront's rounds are all alike, but the first one's are not.
// launch leader_counts_between_barriers global 128 local 128
//   count: int[1] = 0
//   expect count = 2000
kernel void leader_counts_between_barriers(global atomic_int *count) {
    local int done;
    int mine;
    do {
        if (get_local_id(0) == 0) {
            int next = atomic_load(count) + 1;
            atomic_store(count, next);
            done = next == 2000;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        mine = done;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (!mine);
}
