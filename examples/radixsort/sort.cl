// A radix sort that takes one bit in each pass: keys with that bit clear move to the front.

// Returns the sum of the values of the group's earlier work-items.
// sums starts with an extra zero, so it needs one element more than the group has work-items.
uint padded_scan(uint value, __local uint *sums) {
    uint at = get_local_id(0) + 1;
    if (at == 1)
        sums[0] = 0;
    for (uint step = 1; step < 2 * get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[at] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (step < at)
            value += sums[at - step];
    }
    return sums[at - 1];
}

uint is_clear(uint key, uint bit) { return !((key >> bit) & 1); }

uint rank_by_bit(uint key, uint bit, __local uint *sums) {
    return padded_scan(is_clear(key, bit), sums);
}

// Counts the clear keys before each key of a group, and in the whole group.
__kernel void rank_keys(__global const uint *keys, __global uint *ranks, __global uint *totals,
                        uint bit, __local uint *sums) {
    uint key = keys[get_global_id(0)];
    uint rank = rank_by_bit(key, bit, sums);
    ranks[get_global_id(0)] = rank;
    if (get_local_id(0) == get_local_size(0) - 1)
        totals[get_group_id(0)] = rank + is_clear(key, bit);
}

__kernel void move_keys(__global const uint *keys, __global const uint *ranks, __global const uint *totals,
                        uint bit, __global uint *moved) {
    uint id = get_global_id(0), clear_before = ranks[id], clear_in_all = 0;
    for (uint group = 0; group < get_num_groups(0); group++) {
        clear_in_all += totals[group];
        if (group < get_group_id(0))
            clear_before += totals[group];
    }
    moved[is_clear(keys[id], bit) ? clear_before : clear_in_all + id - clear_before] = keys[id];
}
