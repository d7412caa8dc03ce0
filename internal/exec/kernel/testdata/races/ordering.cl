// Ordering through a fence and an atomic operation, as OpenCL C 1.2 programs do it.

// launch last_group global 128 local 16
//   partial: int[8]
//   ticket: int[1] = 0
//   total: int[1]
//   expect total = 28
//   expect ticket = 0
kernel void last_group(global int *partial, global int *ticket, global int *total) {
    local int last, part[8];
    int l = get_local_id(0);
    if (l == 0) {
        partial[get_group_id(0)] = get_group_id(0);
        mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
        last = atomic_inc(ticket) == get_num_groups(0) - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (last) {
        if (l < 8)
            part[l] = partial[l];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l == 0) {
            int sum = 0;
            for (int i = 0; i < 8; i++)
                sum += part[i];
            *total = sum;
            *ticket = 0;
        }
    }
}

// launch whole_group_publishes global 64 local 16
//   data: int[64]
//   ticket: int[1] = 0
//   total: int[1]
//   expect total = 64
kernel void whole_group_publishes(global int *data, global int *ticket, global int *total) {
    data[get_global_id(0)] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0 && atomic_inc(ticket) == 3) {
        int sum = 0;
        for (int i = 0; i < 64; i++)
            sum += data[i];
        *total = sum;
    }
}

// A barrier that fences global memory is a fence too.
// launch barrier_publishes global 64 local 16
//   data: int[64]
//   ticket: int[1] = 0
//   total: int[1]
//   expect total = 64
kernel void barrier_publishes(global int *data, global int *ticket, global int *total) {
    data[get_global_id(0)] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0 && atomic_inc(ticket) == 3) {
        mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
        int sum = 0;
        for (int i = 0; i < 64; i++)
            sum += data[i];
        *total = sum;
    }
}

// launch ticket_without_fence global 4 local 1
//   partial: int[4]
//   ticket: int[1] = 0
//   total: int[1]
kernel void ticket_without_fence(global int *partial, global int *ticket, global int *total) {
    partial[get_group_id(0)] = 1; // want "data-race: 'partial'.*memory_order_release.*second launch"
    if (atomic_inc(ticket) == 3)
        *total = partial[0] + partial[1] + partial[2] + partial[3]; // rival
}

// launch ticket_before_the_data global 4 local 1
//   partial: int[4]
//   ticket: int[1] = 0
//   total: int[1]
kernel void ticket_before_the_data(global int *partial, global int *ticket, global int *total) {
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    int mine = atomic_inc(ticket);
    partial[get_group_id(0)] = 1; // want "data-race: 'partial'"
    if (mine == 3)
        *total = partial[0] + partial[1] + partial[2] + partial[3]; // rival
}

// launch lock_per_group global 64 local 8
//   lock: int[1] = 0
//   total: int[1] = 0
//   expect total = 8
kernel void lock_per_group(global int *lock, global int *total) {
    if (get_local_id(0) == 0) {
        while (atomic_cmpxchg(lock, 0, 1) != 0)
            ;
        mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
        *total += 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
    }
}

// launch lock_per_item global 32 local 16
//   lock: int[1] = 0
//   total: int[1] = 0
//   expect total = 32
kernel void lock_per_item(global int *lock, volatile global int *total) {
    for (bool done = false; !done;)
        if (atomic_xchg(lock, 1) == 0) {
            read_mem_fence(CLK_GLOBAL_MEM_FENCE);
            *total += 1;
            done = true;
            write_mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
            atomic_xchg(lock, 0);
        }
}

// launch local_lock global 16 local 16
//   out: int[1]
//   expect out = 16
kernel void local_lock(global int *out) {
    local int lock, total;
    if (get_local_id(0) == 0)
        lock = total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (bool done = false; !done;)
        if (atomic_cmpxchg(&lock, 0, 1) == 0) {
            mem_fence(CLK_LOCAL_MEM_FENCE);
            total++;
            done = true;
            mem_fence(CLK_LOCAL_MEM_FENCE);
            atomic_xchg(&lock, 0);
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        *out = total;
}

// launch two_locks_for_one_total global 4 local 1
//   locks: int[2] = 0
//   total: int[1] = 0
kernel void two_locks_for_one_total(global int *locks, global int *total) {
    global int *lock = locks + get_global_id(0) % 2;
    while (atomic_cmpxchg(lock, 0, 1) != 0)
        ;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *total += 1; // want "data-race: 'total'"
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(lock, 0);
}

// launch chained_scan global 8 local 1
//   ready: int[8] = 0
//   sums: int[8]
//   expect sums = i + 1
kernel void chained_scan(global int *ready, global int *sums) {
    int w = get_group_id(0), before = 0;
    if (w > 0) {
        while (atomic_or(&ready[w - 1], 0) == 0)
            ;
        mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
        before = sums[w - 1];
    }
    sums[w] = before + 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&ready[w], 1);
}

// launch spin_on_a_volatile_read global 8 local 1
//   ready: int[8] = 0
//   sums: int[8]
//   expect sums = i + 1
kernel void spin_on_a_volatile_read(volatile global int *ready, global int *sums) {
    int w = get_group_id(0), before = 0;
    if (w > 0) {
        while (ready[w - 1] == 0)
            ;
        mem_fence(CLK_GLOBAL_MEM_FENCE); // want "data-race: ^warning; the kernel passes data between work-groups"
        before = sums[w - 1];
    }
    sums[w] = before + 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&ready[w], 1);
}

// launch fence_of_the_wrong_space global 4 local 1
//   partial: int[4]
//   ticket: int[1] = 0
//   total: int[1]
kernel void fence_of_the_wrong_space(global int *partial, global int *ticket, global int *total) {
    partial[get_group_id(0)] = 1; // want "data-race: 'partial'"
    mem_fence(CLK_LOCAL_MEM_FENCE);
    if (atomic_inc(ticket) == 3)
        *total = partial[0] + partial[1] + partial[2] + partial[3]; // rival
}
