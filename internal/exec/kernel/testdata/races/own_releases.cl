// An atomic operation that both acquires and releases.
// build -cl-std=CL3.0

// It passes on to its group what it has acquired from another group. Only the narrow load itself is a race.
// launch passes_on global 128 local 64
//   flag: int[1] = 0
//   data: int[2] = 0
//   expect data[1] = 7
kernel void passes_on(global atomic_int *flag, global int *data) {
    int g = get_global_id(0);
    if (g == 0) {
        data[0] = 7;
        atomic_store(flag, 1); // want "data-race: 'flag'"
    }
    if (g == 64) {
        while (atomic_load_explicit(flag, memory_order_relaxed) != 1) {}
        atomic_fetch_add(flag, 1);
    }
    if (g == 96) {
        while (atomic_load_explicit(flag, memory_order_acquire, memory_scope_work_group) != 2) {} // rival
        data[1] = data[0];
    }
}

// The work-item that copies the element has written it, and all the others acquire that write.
// launch before_a_copy global 2 local 2
//   flag: int[1] = 0
//   data: int[1] = 0
kernel void before_a_copy(global atomic_int *flag, global int *data) {
    local int tile[1];
    if (get_local_id(0) == 1) {
        data[0] = 7;
        atomic_exchange(flag, 1);
    }
    if (get_local_id(0) == 0)
        while (atomic_load(flag) != 1) {}
    event_t copied = async_work_group_copy(tile, data, 1, 0);
    wait_group_events(1, &copied);
}
