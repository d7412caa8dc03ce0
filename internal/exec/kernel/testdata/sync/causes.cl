// One bug brings about another. Only the first is reported.

// launch barrier_inside_the_swap global 16 local 16
//   data: int[16] = i * 5 % 16
kernel void barrier_inside_the_swap(global int *data) {
    local int keys[17];
    int l = get_local_id(0);
    keys[l] = data[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int round = 0; round < 16; round++)
        if (l % 2 == round % 2 && l < 15 && keys[l] > keys[l + 1]) {
            int moved = keys[l];
            keys[l] = keys[l + 1];
            keys[l + 1] = moved;
            barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: "
        }
    data[l] = keys[l];
}

// launch each_item_jumps_until_done global 16 local 16
kernel void each_item_jumps_until_done(void) {
    local int next[16];
    int l = get_local_id(0);
    next[l] = max(l - 1, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    while (next[l] != 0) {
        int further = next[next[l]];
        barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: 14 of 16"
        next[l] = further;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// launch tail_never_fills_the_tile global 16 local 16
//   out: int[16] = 0
kernel void tail_never_fills_the_tile(global int *out) {
    local int part[16];
    int l = get_local_id(0);
    if (l >= 11)
        return;
    part[l] = l;
    for (int step = 8; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: 11 of 16"
        if (l < step && part[l + step] > part[l])
            part[l] = part[l + step];
    }
    out[part[0]] = 1;
}

// launch unset_index_of_a_write global 16 local 8
//   out: int[16]
kernel void unset_index_of_a_write(global int *out) {
    int g = get_global_id(0), at;
    if (g % 4)
        at = g;
    out[at] = g; // want "uninitialized: address.*'at'"
}

// launch unwritten_permutation global 16 local 8
//   at: int[16] written[0:8] = 15 - i
//   out: int[16] = 0
kernel void unwritten_permutation(global const int *at, global int *out) {
    out[at[get_global_id(0)]] += get_global_id(0); // want "uninitialized: address.*'at'"
}

// launch unset_winner global 16 local 8
//   out: int[1]
kernel void unset_winner(global int *out) {
    int loses;
    if (!loses) // want "uninitialized: branch"
        *out = get_local_id(0); // whichever group ends last leaves the same value
}

// launch idle_items_read_no_place global 16 local 8
//   at: int[13] = 12 - i
//   out: int[13]
kernel void idle_items_read_no_place(global const int *at, global int *out) {
    int place = at[get_global_id(0)]; // want "out-of-bounds: 'at'"
    out[place] = get_global_id(0);
}

// launch row_end_outside global 4 local 4
//   starts: int[4] = 2 * i
//   out: int[4]
kernel void row_end_outside(global const int *starts, global int *out) {
    int g = get_global_id(0), last;
    int end = starts[g + 1]; // want "out-of-bounds: 'starts'"
    for (int i = starts[g]; i < end; i++)
        last = i;
    out[g] = last;
}

// launch length_read_too_soon global 128 local 128
//   out: int[128]
kernel void length_read_too_soon(global int *out) {
    local int length;
    int l = get_local_id(0), last;
    if (l == 0)
        length = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 127)
        length = 3;                  // want "data-race: 'length'"
    for (int i = 0; i < length; i++) // rival
        last = i;
    out[l] = last;
}

// launch unwritten_index_read_too_soon global 128 local 128
//   out: int[128]
kernel void unwritten_index_read_too_soon(global int *out) {
    local int places[128];
    int l = get_local_id(0);
    places[l] = l;            // want "data-race: 'places'"
    out[places[127 - l]] = l; // rival
}

// launch bound_read_too_soon global 128 local 128
kernel void bound_read_too_soon(void) {
    local int rounds;
    if (get_local_id(0) == 127)
        rounds = 2;       // want "data-race: 'rounds'"
    int own = rounds;     // rival
    for (int i = 0; i < own; i++)
        barrier(CLK_LOCAL_MEM_FENCE);
}

// launch raced_value_passes_through_a_tile global 128 local 128
//   out: int[128]
kernel void raced_value_passes_through_a_tile(global int *out) {
    local int first[128], second[128], third[128];
    int l = get_local_id(0), own[2];
    first[l] = l;                // want "data-race: 'first'"
    own[l & 1] = first[127 - l]; // rival
    second[l] = own[l & 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    third[l] = second[l ^ 1];
    out[l] = third[l];
}

// launch slots_collide_and_leave_gaps global 16 local 16
//   out: int[16]
kernel void slots_collide_and_leave_gaps(global int *out) {
    local int count, list[16];
    int l = get_local_id(0);
    if (l == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int slot = count++; // want "data-race: 'count'"
    list[slot] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = list[l];
}

// Bugs that have nothing to do with each other are all reported.
// launch independent global 8 local 8
//   in: int[7] = i
//   out: int[24]
kernel void independent(global const int *in, global int *out) {
    int g = get_global_id(0), unset;
    out[g] = in[g];      // want "out-of-bounds: 'in'"
    out[8 + g] = 8 / g;  // want "division-by-zero: "
    out[16 + g] = unset; // want "uninitialized: 'unset'"
    local int last;
    last = g; // want "data-race: 'last'"
}
