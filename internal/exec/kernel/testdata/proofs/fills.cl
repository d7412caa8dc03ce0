// Each kernel fills most of a local table before its first barrier, and then reads an element that it has not written.

// launch short_fill global 8 local 4
//   at: uchar[8] = 0, 7
//   out: int[8] = 0
kernel void short_fill(global const uchar *at, global int *out) {
    local int table[8];
    for (int i = get_local_id(0); i < 7; i += get_local_size(0))
        table[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = table[at[get_global_id(0)]]; // want "uninitialized: 'table'"
}

// launch last_byte global 8 local 4
//   at: uchar[8] = 0, 1
//   out: int[8] = 0
kernel void last_byte(global const uchar *at, global int *out) {
    local int table[4];
    for (int i = get_local_id(0); i < 7; i += get_local_size(0))
        ((local char *)table)[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = table[at[get_global_id(0)] & 1]; // want "uninitialized: 'table'"
}

// launch some_groups global 8 local 4
//   at: uchar[8] = 3
//   out: int[8] = 0
kernel void some_groups(global const uchar *at, global int *out) {
    local int table[4];
    if (get_global_id(0) < 7)
        table[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = table[at[get_global_id(0)]]; // want "uninitialized: 'table'"
}

// launch place_from_data global 8 local 4
//   at: uchar[8] = 2
//   out: int[8] = 0
kernel void place_from_data(global const uchar *at, global int *out) {
    local int table[16];
    int place = get_local_id(0);
    for (int i = 0; i < at[0]; i++)
        place += 4;
    table[place] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = table[at[get_global_id(0)] & 3]; // want "uninitialized: 'table'"
}

// launch before_the_barrier global 8 local 4
//   at: uchar[8] = 0, 1, 2, 3
//   out: int[8] = 0
kernel void before_the_barrier(global const uchar *at, global int *out) {
    local int table[4];
    out[get_global_id(0)] = table[at[get_global_id(0)]]; // want "uninitialized: 'table'"
    table[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// launch unwritten_value global 8 local 4
//   at: uchar[8] = 0, 1, 2, 3
//   out: int[8] = 0
kernel void unwritten_value(global const uchar *at, global int *out) {
    local int table[4];
    int value;
    if (get_group_id(0) == 0)
        value = 1;
    table[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = table[at[get_global_id(0)]]; // want "uninitialized: 'value'"
}

// launch by_pointer global 8 local 4
//   at: uchar[8] = 0, 1, 2, 3
//   out: int[8] = 0
kernel void by_pointer(global const uchar *at, global int *out) {
    local int table[4], other[4];
    int nothing, l = get_local_id(0);
    table[l] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    (at[l] < 2 ? table : other)[l] = nothing;
    out[get_global_id(0)] = table[l]; // want "uninitialized: 'nothing'"
}

// The table is filled completely, but only after the read.
// launch read_on_a_way_to_the_fill global 8 local 4
//   early: uchar[8] = 0, 0, 0, 0, 1, 1, 1, 1
//   out: int[8] = 0
kernel void read_on_a_way_to_the_fill(global const uchar *early, global int *out) {
    local int table[4];
    int l = get_local_id(0), g = get_global_id(0);
    if (early[g])
        out[g] = table[l]; // want "uninitialized: 'table'"
    table[l] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] += table[early[g] & 3];
}
