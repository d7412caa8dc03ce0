// With the flag, a fence works by way of an atomic operation in any lane of its wavefront.
// build -cl-std=CL3.0
// flags --assume-lockstep

// launch in_other_lanes global 128 local 64
//   flag: int[1] = 0
//   data: int[2]
//   expect data = 7
kernel void in_other_lanes(global atomic_int *flag, global int *data) {
    int g = get_global_id(0);
    if (g == 0)
        data[0] = 7;
    if (g == 1)
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    if (g == 2)
        atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
    if (g == 64)
        while (!atomic_load_explicit(flag, memory_order_relaxed, memory_scope_device))
            ;
    if (g == 65)
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    if (g == 66)
        data[1] = data[0];
}

// launch in_another_wavefront global 128 local 64
//   flag: int[1] = 0
//   data: int[2]
kernel void in_another_wavefront(global atomic_int *flag, global int *data) {
    int g = get_global_id(0);
    if (g == 0)
        data[0] = 7; // want "data-race: 'data'"
    if (g == 32)
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    if (g == 2)
        atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
    if (g == 64) {
        while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device))
            ;
        data[1] = data[0]; // rival
    }
}
