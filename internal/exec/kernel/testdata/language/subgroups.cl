// build -cl-std=CL3.0

// launch numbers global 10,16 local 10,8
//   ids: int[160]
//   sizes: int[160]
//   expect ids = i % 80 / 32 * 100 + i % 80 % 32
//   expect sizes = 33200 + 32 - 16 * (i % 80 >= 64)
kernel void numbers(global int *ids, global int *sizes) {
    int g = get_global_linear_id();
    ids[g] = get_sub_group_id() * 100 + get_sub_group_local_id();
    sizes[g] = get_num_sub_groups() * 10000 + get_max_sub_group_size() * 100 + get_sub_group_size();
}

// launch scans global 40 local 40
//   sums: int[40]
//   before: float[40]
//   greatest: char[40]
//   votes: int[40]
//   expect sums = (i % 32 + 1) * (i % 32 + 2) / 2
//   expect before = i % 32 * 0.5
//   expect greatest = 31 + 8 * (i >= 32) - 35
//   expect votes = 1 + (i >= 32)
kernel void scans(global int *sums, global float *before, global char *greatest, global int *votes) {
    int g = get_global_id(0);
    sums[g] = sub_group_scan_inclusive_add((int)get_sub_group_local_id() + 1);
    before[g] = sub_group_scan_exclusive_add(0.5f);
    greatest[g] = sub_group_reduce_max((char)(g - 35));
    votes[g] = sub_group_any(g == 5) + 2 * sub_group_all(g);
}

// launch shuffles global 64 local 64
//   out: long[64]
//   expect out = (i ^ 5) + 100 * (i / 32 * 32 + 7) + 10000 * (i - (i % 32 > 0)) + 1000000 * (i + 2 * (i % 32 < 30))
kernel void shuffles(global long *out) {
    long g = get_global_id(0), lane = get_sub_group_local_id();
    long up = sub_group_shuffle_up(g, 1);
    double down = sub_group_shuffle_down((double)g, 2);
    out[g] = sub_group_shuffle_xor(g, 5) + 100 * sub_group_broadcast((short2)(0, g), 7).y +
             10000 * (lane > 0 ? up : g) + 1000000 * (lane < 30 ? (long)down : g);
}

// launch ballots global 40 local 40
//   masks: uint[40]
//   ranks: int[40] = -1
//   above: uint[40]
//   expect masks = 0x49249249 * (i < 32) + 0x92 * (i >= 32)
//   expect ranks[0:32] = (i % 3 == 0) * (i / 3 + 1 + 100 * (i == 0) + 30000 + 1100000) - 1
//   expect above[32:40] = 0xff &^ ((2 << (i - 32)) - 1)
kernel void ballots(global uint *masks, global int *ranks, global uint *above) {
    int g = get_global_id(0);
    uint4 all = sub_group_ballot(g % 3 == 0);
    masks[g] = all.x | all.y | all.z | all.w;
    above[g] = get_sub_group_gt_mask().x;
    if (sub_group_inverse_ballot(all)) {
        uint4 here = sub_group_ballot(1);
        ranks[g] = sub_group_ballot_exclusive_scan(here) + 100 * sub_group_elect() + 1000 * sub_group_ballot_find_msb(here) +
                   100000 * sub_group_ballot_bit_count(here) + sub_group_broadcast_first(g) + !sub_group_non_uniform_all_equal(g % 3);
    }
}

// launch exchange global 64 local 64
//   out: int[64]
//   expect out = i ^ 1
kernel void exchange(global int *out) {
    local int shared[64];
    int l = get_local_id(0);
    shared[l] = l;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = shared[l ^ 1];
}

// launch exchange_too_far global 64 local 64
kernel void exchange_too_far() {
    local int shared[64];
    int l = get_local_id(0);
    shared[l] = l; // want "data-race: .*'shared'"
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    int other = shared[l ^ 32]; // rival
}

// launch whole_sub_groups_may_part global 72 local 72
//   out: int[72] = 0
//   expect out = 32 * (i < 32) + 8 * (i >= 64)
kernel void whole_sub_groups_may_part(global int *out) {
    int n = 0;
    for (int i = 0; i <= get_sub_group_local_id(); i++) n = 1;
    if (get_sub_group_id() != 1) out[get_global_id(0)] = sub_group_reduce_add(n);
}

// launch divided global 40 local 40
kernel void divided() {
    if (get_local_id(0) < 35) sub_group_reduce_add(1); // want "barrier-divergence: sub_group_reduce_add; 3 of 8"
    if (get_local_id(0) == 0) return;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: sub_group_barrier; 31 of 32"
}

// The bits that count are those of the largest sub-group, in the last one too.
// launch bits_of_any_mask global 40 local 40
//   out: int[40]
//   expect out = 3231
kernel void bits_of_any_mask(global int *out) {
    out[get_global_id(0)] = 100 * sub_group_ballot_bit_count((uint4)~0) + sub_group_ballot_find_msb((uint4)~0);
}
