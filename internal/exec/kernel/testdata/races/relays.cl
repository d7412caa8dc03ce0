// Order that comes at second hand, through other work-items.
// build -cl-std=CL3.0

void await(global atomic_int *flag) {
    while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device))
        ;
}

void post(global atomic_int *flag) { atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device); }

// launch along_a_chain global 300 local 1
//   ready: int[300] = 0
//   data: int[300]
//   expect data = 7
kernel void along_a_chain(global atomic_int *ready, global int *data) {
    int w = get_group_id(0);
    if (w > 0)
        await(ready + w - 1);
    data[w] = w > 0 ? data[0] + data[w / 2] - 7 : 7;
    post(ready + w);
}

// launch through_a_collector global 32 local 1
//   ready: int[32] = 0
//   data: int[32]
//   total: int[1]
//   expect total = 30
kernel void through_a_collector(global atomic_int *ready, global int *data, global int *total) {
    int w = get_group_id(0), sum = 0;
    if (w < 30) {
        data[w] = 1;
    } else if (w == 30) {
        for (int i = 0; i < 30; i++)
            await(ready + i);
    } else {
        await(ready + 30);
        for (int i = 0; i < 30; i++)
            sum += data[i];
        *total = sum;
    }
    post(ready + w);
}

// launch collector_posts_early global 32 local 1
//   ready: int[32] = 0
//   data: int[32]
//   total: int[1]
kernel void collector_posts_early(global atomic_int *ready, global int *data, global int *total) {
    int w = get_group_id(0);
    if (w < 30) {
        data[w] = 1; // want "data-race: 'data'.*element 29"
        post(ready + w);
    } else if (w == 30) {
        for (int i = 0; i < 30; i++) {
            if (i == 29)
                post(ready + 30);
            await(ready + i);
        }
        post(ready + 31);
    } else {
        await(ready + 30);
        *total = data[0] + data[28] + data[29]; // rival
    }
}

// launch through_a_barrier global 12 local 4
//   ready: int[3] = 0
//   data: int[2]
//   expect data = 5
kernel void through_a_barrier(global atomic_int *ready, global int *data) {
    int w = get_group_id(0), l = get_local_id(0);
    if (w == 0 && l == 0)
        data[0] = 5;
    if (w > 0 && l == 1)
        await(ready + w - 1);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    if (l == 2)
        post(ready + w);
    if (w == 2 && l == 3)
        data[1] = data[0];
}

// launch neighbour_posts_unaware global 12 local 4
//   ready: int[3] = 0
//   data: int[2]
kernel void neighbour_posts_unaware(global atomic_int *ready, global int *data) {
    int w = get_group_id(0), l = get_local_id(0);
    if (w == 0 && l == 2)
        data[0] = 5; // want "data-race: 'data'"
    if (w > 0 && l == 1)
        await(ready + w - 1);
    if (l == 2)
        post(ready + w);
    if (w == 2 && l == 1)
        data[1] = data[0]; // rival
}

// launch posted_relaxed global 2 local 1
//   ready: int[1] = 0
//   data: int[2]
kernel void posted_relaxed(global atomic_int *ready, global int *data) {
    if (get_group_id(0) == 0) {
        data[0] = 5; // want "data-race: 'data'.*signal with memory_order_release"
        atomic_store_explicit(ready, 1, memory_order_relaxed, memory_scope_device);
    } else {
        await(ready);
        data[1] = data[0]; // rival
    }
}

// The last write races with the one before it, which has the same value, and so with a read that only that one follows.
// launch same_value_hides_no_read global 4 local 1
//   ready: int[4] = 0
//   data: int[4] = 0
//   awaited: int = 2
// launch same_value_hides_no_read global 4 local 1
//   ready: int[4] = 0
//   data: int[4] = 0
//   awaited: int = 0
kernel void same_value_hides_no_read(global atomic_int *ready, global int *data, int awaited) {
    int w = get_group_id(0);
    if (w < 2)
        data[w + 1] = data[0]; // rival
    if (w == 2) {
        await(ready);
        await(ready + 1);
    }
    if (w == 3) {
        while (!atomic_load_explicit(ready + 2, memory_order_relaxed, memory_scope_device))
            ;
        if (awaited < 2)
            await(ready + awaited);
    }
    if (w >= 2)
        data[0] = 7; // want "data-race: read" "data-race: read"
    post(ready + w);
}
