// Local memory, and buffers across launches.

// launch idle_items_leave_gaps global 32 local 16
//   in: int[27] = 1
//   out: int[2]
kernel void idle_items_leave_gaps(global const int *in, global int *out) {
    local int part[16];
    int l = get_local_id(0), g = get_global_id(0);
    if (g < 27)
        part[l] = in[g];
    for (int step = 8; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step)
            part[l] += part[l + step];
    }
    if (l == 0)
        out[get_group_id(0)] = part[0]; // want `uninitialized: __local array 'part'.*; 1 times from \(16\)`
}

// launch bins_not_cleared global 32 local 16
//   bins: int[4] = 0
kernel void bins_not_cleared(global int *bins) {
    local int own[4];
    int l = get_local_id(0);
    atomic_inc(&own[l % 4]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 4)
        atomic_add(&bins[l], own[l]); // want "uninitialized: 'own'"
}

// launch halo_not_loaded global 16 local 8
//   tile: float[10]
//   out: float[16]
kernel void halo_not_loaded(local float *tile, global float *out) {
    int l = get_local_id(0) + 1;
    tile[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[l - 1] + tile[l + 1]; // want "uninitialized: __local argument 'tile'.*; 4 times"
}

// launch set_by_the_first_group_only global 64 local 4
//   out: int[64]
kernel void set_by_the_first_group_only(global int *out) {
    local int base;
    if (get_global_id(0) == 0)
        base = 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = base; // want `uninitialized: 'base'.*; 60 times from \(4\)`
}

// launch through_local global 8 local 8
//   out: int[8]
kernel void through_local(global int *out) {
    local int tile[8];
    int l = get_local_id(0), value;
    if (l != 2)
        value = l;
    tile[l] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = tile[7 - l]; // want `uninitialized: 'value'.*by way of __local array 'tile'; 1 times from \(5\)`
}

// launch local_counter_as_index global 8 local 8
//   out: int[8]
kernel void local_counter_as_index(global int *out) {
    local int count;
    int slot = atomic_inc(&count);
    out[slot] = 1; // want "uninitialized: address.*'count'"
}

// launch set_by_exchange global 8 local 8
//   out: int[8]
//   expect out = 3
kernel void set_by_exchange(global int *out) {
    local int value;
    atomic_xchg(&value, 3);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_xchg(&out[get_local_id(0)], value);
}

// launch total_not_cleared global 1 local 1
//   total: int[1]
kernel void total_not_cleared(global int *total) {
    atomic_add(total, 2); // want "uninitialized: atomic operation updates .*'total'.*origin"
}

// launch counter_not_cleared global 1 local 1
//   count: int[1]
//   out: int[16]
kernel void counter_not_cleared(global int *count, global int *out) {
    int slot = atomic_inc(count); // want "uninitialized: 'count'"
    out[slot] = 1;
}

// launch upload_too_short global 16 local 8
//   in: float[16] written[0:4] = i
//   out: float[16]
kernel void upload_too_short(global const float *in, global float *out) {
    float x = in[get_global_id(0)];
    out[get_global_id(0)] = exp(x); // want `uninitialized: a part of __global argument 'in'.*; 12 times from \(4\)`
}

// launch constants_not_uploaded global 4 local 4
//   weights: float[4]
//   out: float[4]
kernel void constants_not_uploaded(constant float *weights, global float *out) {
    out[get_global_id(0)] = 2 * weights[1]; // want "uninitialized: 'weights'"
}

// launch interior global 14 local 7 offset 1
//   a: int[16]
//   b: int[16]
//   c: int[16]
// then all_cells global 16 local 8
// then downstream global 16 local 8
kernel void interior(global int *a) { a[get_global_id(0)] = 1; }
kernel void all_cells(global const int *a, global int *b) {
    b[get_global_id(0)] = 2 * a[get_global_id(0)]; // want `uninitialized: 'a'.*; 2 times from \(0\)`
}
kernel void downstream(global const int *b, global int *c) { c[get_global_id(0)] = b[get_global_id(0)] + 1; }

// launch every_other global 8 local 4
//   parent: int[96]
//   a: parent[32:48]
//   out: int[16]
// then every_other global 8 local 4 offset 8
// then gather_parent global 16 local 8
//   expect out = 1
kernel void every_other(global int *a) { a[get_global_id(0) % 8 * 2 + get_global_id(0) / 8] = 1; }
kernel void gather_parent(global const int *parent, global int *out) { out[get_global_id(0)] = parent[32 + get_global_id(0)]; }

// launch beta_tested global 8 local 4
//   y: float[8]
//   beta: float = 0
//   expect y = 1
kernel void beta_tested(global float *y, float beta) {
    float old = y[get_global_id(0)];
    y[get_global_id(0)] = beta == 0 ? 1 : 1 + beta * old;
}

// launch row_ends_not_written global 4 local 4
//   ends: int[4] written[0:3] = 2
//   out: int[4]
kernel void row_ends_not_written(global const int *ends, global int *out) {
    int sum = 0, end = ends[get_global_id(0)];
    for (int i = 0; i < end; i++) // want "uninitialized: branch.*'ends'"
        sum++;
    out[get_global_id(0)] = 8 / sum;
}

// The write that was dropped is the bug, and not the gap that it leaves.
// launch shifted_by_one global 8 local 8
//   out: int[8]
kernel void shifted_by_one(global int *out) {
    local int tile[8];
    int l = get_local_id(0);
    tile[l + 1] = l; // want "out-of-bounds: 'tile'"
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = tile[l];
}

// launch staged_asynchronously global 8 local 8
//   in: int[8] written[0:6] = i
//   out: int[8]
kernel void staged_asynchronously(global const int *in, global int *out) {
    local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8, 0);
    wait_group_events(1, &e);
    if (get_local_id(0) < 7)
        out[get_local_id(0)] = tile[get_local_id(0)] + 1; // want `uninitialized: 'in'.*; 1 times from \(6\)`
}

// launch copied_out_asynchronously global 8 local 8
//   out: int[16]
kernel void copied_out_asynchronously(global int *out) {
    local int tile[16];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t e = async_work_group_copy(out, tile, 16, 0); // want "uninitialized: 'tile'"
    wait_group_events(1, &e);
}

// launch unset_link global 4 local 4
//   links: ulong[4]
//   out: int[4]
//   follow: int = 0
// launch followed_link global 4 local 4
//   links: ulong[4]
kernel void unset_link(global ulong *links, global int *out, int follow) {
    global int *next = ((global int *global *)links)[get_global_id(0)];
    out[get_global_id(0)] = follow ? *next : 1;
}

kernel void followed_link(global ulong *links) {
    global int *next = ((global int *global *)links)[get_global_id(0)];
    *next = 1; // want "uninitialized: the address"
}
