// build -cl-std=CL3.0

// launch sizes global 10,3 local 4,2 offset 7,1
//   out: int[30]
//   expect out = (4 - 2 * (i % 10 >= 8)) + 10 * (2 - (i >= 20)) + 100 * 4 + 1000 * 3 + 10000 * 2
kernel void sizes(global int *out) {
    out[get_global_linear_id()] = get_local_size(0) + 10 * get_local_size(1) + 100 * get_enqueued_local_size(0) +
                                  1000 * get_num_groups(0) + 10000 * get_num_groups(1);
}

// launch reverse global 70 local 64
//   data: int[70] = i
//   expect data = (i < 64) * (63 - i) + (i >= 64) * (133 - i)
kernel void reverse(global int *data) {
    local int tile[64];
    int size = get_local_size(0);
    event_t copy = async_work_group_copy(tile, data + 64 * get_group_id(0), size, 0);
    wait_group_events(1, &copy);
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[get_global_id(0)] = tile[size - 1 - get_local_id(0)];
}

// launch count global 5,2 local 3,2
//   out: int[10]
//   expect out = 600, 601, 602, 400, 401, 603, 604, 605, 402, 403
kernel void count(global int *out) {
    out[get_global_linear_id()] = 100 * work_group_reduce_add(1) + work_group_scan_exclusive_add(1);
}

// launch last_sub_group global 100 local 64
//   out: int[100]
//   expect out = 32 - 28 * (i >= 96)
kernel void last_sub_group(global int *out) { out[get_global_id(0)] = sub_group_reduce_add(1); }

// launch assumes_full_groups global 6 local 4
//   out: int[6]
kernel void assumes_full_groups(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[3]; // want "uninitialized: .*'tile'"
}
