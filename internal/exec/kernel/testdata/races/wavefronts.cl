// Many work-items of two wavefronts make one access, and something then orders only those of the same wavefront.
// build -cl-std=CL3.0

// launch read_after_global_writes global 64 local 64
//   flag: int[1]
//   out: int[64]
kernel void read_after_global_writes(global int *flag, global int *out) {
    int l = get_local_id(0);
    *flag = 7; // want "data-race: read"
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    if (l >= 32)
        out[l] = *flag; // rival
}

// launch read_after_local_writes global 64 local 64
//   out: int[64]
kernel void read_after_local_writes(global int *out) {
    local int flag;
    int l = get_local_id(0);
    flag = 7; // want "data-race: read"
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (l >= 32)
        out[l] = flag; // rival
}

// launch narrow_load global 64 local 64
//   count: int[1] = 0
//   out: int[1]
kernel void narrow_load(global atomic_int *count, global int *out) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_work_group); // want "data-race: 'count'"
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        *out = atomic_load_explicit(count, memory_order_relaxed, memory_scope_sub_group); // rival
}

// launch write_after_local_reads global 64 local 64
//   out: int[64]
kernel void write_after_local_reads(global int *out) {
    local int value;
    int l = get_local_id(0);
    if (l == 0)
        value = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = value; // rival
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (l < 32) {
        out[l] += value;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0)
        value = 2; // want "data-race: 'value'"
}
