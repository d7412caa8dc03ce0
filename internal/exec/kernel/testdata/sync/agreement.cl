// Work-items that all reach a barrier, but with different arguments or in different rounds of a loop.
// build -cl-std=CL3.0

// launch flags_differ global 192 local 64
kernel void flags_differ(void) {
    for (int i = 0; i < 3; i++) {
        barrier(get_local_id(0) < 40 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); // want `barrier-divergence: different flags; this one gives 2, and the group's first gives 1; 3 times from \(40\)`
        barrier(get_local_id(0) & 1);
    }
}

// launch flags_from_memory global 16 local 8
//   flags: uint[16] = 1 + i / 8
// launch flags_from_memory global 16 local 8
//   flags: uint[16] = 1
kernel void flags_from_memory(global const uint *flags) {
    for (int i = 0; i < 3; i++) {
        barrier(flags[get_global_id(0)] ^ i);
        barrier(flags[get_global_id(0)] & i);
    }
}

// launch flags_from_a_private_array global 8 local 8
//   pick: int = 1
kernel void flags_from_a_private_array(int pick) {
    uint flags[2] = {1, 1};
    if (get_local_id(0) == 5)
        flags[pick] = 2;
    barrier(flags[pick]); // want `barrier-divergence: different flags.*from \(5\)`
}

// launch scopes_differ global 4,4 local 4,4
kernel void scopes_differ(void) {
    memory_scope scope = get_local_id(1) == 2 ? memory_scope_device : memory_scope_work_group;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, scope); // want `barrier-divergence: different scopes.*from \(0, ?2\)`
}

// launch sources_differ global 8 local 8
//   out: int[8]
kernel void sources_differ(global int *out) {
    int l = get_local_id(0);
    out[l] = work_group_broadcast(l, l / 4 * 4); // want "barrier-divergence: work_group_broadcast different local ids"
}

// launch sub_group_flags_differ global 128 local 128
kernel void sub_group_flags_differ(void) {
    sub_group_barrier(1 + (get_sub_group_id() & 1));
    sub_group_barrier(1 + (get_local_id(0) == 70)); // want `barrier-divergence: sub_group_barrier different flags.*1 times from \(70\)`
}

// launch sub_group_sources_differ global 128 local 128
//   out: int[128]
kernel void sub_group_sources_differ(global int *out) {
    int l = get_local_id(0);
    out[l] = sub_group_broadcast(l, get_sub_group_id());
    out[l] += sub_group_broadcast(l, l & 1); // want "barrier-divergence: sub_group_broadcast different local ids"
}

// launch halves_take_turns global 256 local 128
kernel void halves_take_turns(void) {
    for (int r = 0; r < 2; r++)
        if (get_local_id(0) / 64 == r)
            barrier(CLK_LOCAL_MEM_FENCE); // want `barrier-divergence: in iteration 2, and the group's first in iteration 1; 2 times from \(64\)`
}

// launch each_skips_another_round global 4 local 4
kernel void each_skips_another_round(void) {
    int r = 0;
    while (r < 4) {
        if (r++ == get_local_id(0))
            continue;
        barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: different iterations.*; 1 times"
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Both pass three barriers: one and then two, or two and then one.
// launch inner_loops_make_up global 2 local 2
kernel void inner_loops_make_up(void) {
    for (int outer = 0; outer < 2; outer++) {
        int inner = 0;
        do
            barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: different iterations"
        while (inner++ < (outer ^ get_local_id(0)));
    }
}

int total(int x) {
    return work_group_reduce_add(x); // want `barrier-divergence: different iterations.*in total:\d+ < reduces_in_turns`
}

// launch reduces_in_turns global 8 local 8
//   out: int[8]
kernel void reduces_in_turns(global int *out) {
    int l = get_local_id(0);
    for (int r = 0; r < 2; r++)
        if (l % 2 == r)
            out[l] = total(l);
}

// launch ragged_turns global 10 local 8
kernel void ragged_turns(void) {
    for (int r = 0; r < 2; r++)
        if ((get_global_id(0) == 9) == r)
            barrier(CLK_LOCAL_MEM_FENCE); // want `barrier-divergence: different iterations.*1 times from \(9\)`
}

// The conditions of the remaining kernels look as if they differed, but do not where it matters.

// launch same_rounds_by_data global 300 local 128
//   wanted: int[300] = 5 + i / 128
//   out: int[300] = 0
//   expect out = 6 + 3 * (i / 256)
kernel void same_rounds_by_data(global const int *wanted, global int *out) {
    int g = get_global_id(0);
    for (int outer = 0; outer < 3; outer++)
        for (int r = 0; r < 4; r++) {
            if (!(wanted[g] >> r & 1))
                continue;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[g]++;
        }
}

// A loop counts from 0 again when it is entered again, however long it ran before.
// launch entered_again global 8 local 8
//   zero: int[8] = 0
kernel void entered_again(global const int *zero) {
    int l = get_local_id(0);
    for (int outer = 0; outer < 3; outer++)
        for (int r = 0; r <= l; r++)
            if (r == zero[l])
                barrier(CLK_LOCAL_MEM_FENCE);
}

// launch draws_work_between_barriers global 8 local 8
//   next: int[3] = 0
//   zero: int[8] = 0
kernel void draws_work_between_barriers(global int *next, global const int *zero) {
    int step = 0;
    do {
        do {
        } while (atomic_inc(&next[step]) < 13);
        if (!zero[get_local_id(0)])
            barrier(CLK_GLOBAL_MEM_FENCE);
    } while (++step < 3);
}

// launch two_entries global 8 local 8
//   zero: int[8] = 0
kernel void two_entries(global const int *zero) {
    int l = get_local_id(0), r = 0;
    if (l % 2)
        goto second;
first:
    r += zero[l];
second:
    if (!zero[l])
        barrier(CLK_LOCAL_MEM_FENCE);
    if (++r < 3)
        goto first;
}
