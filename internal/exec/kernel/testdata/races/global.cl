// Races in global memory, within and across work-groups.

// launch sum global 64 local 1
//   in: float[64] = i + 1
//   total: float[1] = 0
kernel void sum(global const float *in, global float *total) {
    *total += in[get_global_id(0)]; // want "data-race: 'total'.*use an atomic function"
}

// launch shift_left global 63 local 21
//   x: int[64] = i
kernel void shift_left(global int *x) {
    int g = get_global_id(0);
    x[g] = x[g + 1]; // want "data-race: 'x'"
}

// launch local_id_for_global global 32 local 16
//   out: int[32]
kernel void local_id_for_global(global int *out) {
    out[get_local_id(0)] = get_global_id(0); // want "data-race: this write and another work-item's write"
}

// launch wrong_pitch global 8,4 local 4,2
//   out: int[32]
kernel void wrong_pitch(global int *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * get_global_size(1) + x] = 100 * y + x; // want "data-race: 'out'"
}

// launch second_dimension_ignored global 8,2 local 8,1
//   x: int[8] = i
kernel void second_dimension_ignored(global int *x) {
    x[get_global_id(0)] += 1; // want "data-race: 'x'"
}

// launch stride_of_one_group global 32 local 16
//   x: int[100] = i
kernel void stride_of_one_group(global int *x) {
    for (int i = get_global_id(0); i < 100; i += get_local_size(0))
        x[i] *= 2; // want "data-race: 'x'"
}

// launch chunks_share_an_end global 8 local 4
//   out: int[33]
kernel void chunks_share_an_end(global int *out) {
    int g = get_global_id(0);
    for (int i = 4 * g; i <= 4 * g + 4; i++)
        out[i] = g; // want "data-race: 'out'"
}

// launch transpose_in_place global 8,8 local 4,4
//   m: int[64] = i
kernel void transpose_in_place(global int *m) {
    int x = get_global_id(0), y = get_global_id(1);
    int moved = m[8 * x + y]; // rival
    m[8 * y + x] = moved;     // want "data-race: 'm'"
}

// launch first_item_sums_the_groups global 64 local 16
//   partial: int[4]
//   total: int[1]
kernel void first_item_sums_the_groups(global int *partial, global int *total) {
    if (get_local_id(0) == 0)
        partial[get_group_id(0)] = 7; // want "data-race: different work-groups, which no barrier orders"
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_global_id(0) == 0)
        *total = partial[0] + partial[1] + partial[2] + partial[3]; // rival
}

// launch steps_in_one_launch global 32 local 16
//   a: int[34] = i
//   b: int[34] = 0
kernel void steps_in_one_launch(global int *a, global int *b) {
    int g = get_global_id(0) + 1;
    for (int step = 0; step < 2; step++) {
        b[g] = a[g - 1] + a[g + 1]; // want "data-race: 'b'.*different work-groups"
        barrier(CLK_GLOBAL_MEM_FENCE);
        a[g] = b[g - 1] + b[g + 1]; // want "data-race: 'a'.*different work-groups"
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// launch scatter global 4096 local 64
//   at: int[4096] = i - (i == 4000) * 3990
//   out: int[4096]
kernel void scatter(global const int *at, global int *out) {
    out[at[get_global_id(0)]] = get_global_id(0); // want `data-race: element 10; 1 times from \(10\)`
}

// launch scatter_in_one_vector global 8 local 8
//   at: int[8] = 0, 1, 2, 3, 4, 2, 6, 7
//   out: int[8]
kernel void scatter_in_one_vector(global const int *at, global int *out) {
    out[at[get_global_id(0)]] = get_global_id(0); // want "data-race: element 2"
}

// launch same_flag global 64 local 16
//   in: int[64] = i
//   found: int[1] = 0
//   expect found = 1
kernel void same_flag(global const int *in, global int *found) {
    if (in[get_global_id(0)] % 5 == 0)
        *found = 1; // want "data-race: work-items write the same value"
}

// launch same_result_from_the_whole_group global 32 local 16
//   out: float[2]
//   expect out = 2.5
kernel void same_result_from_the_whole_group(global float *out) {
    local float result;
    result = 2.5f; // want "data-race: work-items write the same value"
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(0)] = result; // want "data-race: work-items write the same value"
}

// launch all_but_one_agree global 64 local 64
//   out: int[1]
kernel void all_but_one_agree(global int *out) {
    *out = get_global_id(0) == 37; // want "data-race: this write and another work-item's write"
}

// launch flag_read_while_set global 64 local 16
//   found: int[1] = 0
kernel void flag_read_while_set(global int *found) {
    if (*found) // rival
        return;
    if (get_global_id(0) == 40)
        *found = 1; // want "data-race: this write and another work-item's read"
}

// launch all_clear_then_add global 32 local 32
//   total: int[1]
kernel void all_clear_then_add(global int *total) {
    *total = 0;           // want "data-race: data race on"
    atomic_add(total, 2); // rival
}
