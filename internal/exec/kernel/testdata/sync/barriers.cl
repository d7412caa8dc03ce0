// Barriers that only part of a group reaches, and those that only look so.

// launch in_a_branch global 16 local 16
//   out: int[16]
kernel void in_a_branch(global int *out) {
    local int tile[16];
    int l = get_local_id(0);
    if (l < 10) {
        tile[l] = l;
        barrier(CLK_LOCAL_MEM_FENCE); // want `barrier-divergence: 10 of 16 work-items arrived; 6 left the kernel without it, first work-item \(10\)`
    }
    out[l] = tile[l % 10];
}

// launch in_both_branches global 16 local 16
kernel void in_both_branches(void) {
    if (get_local_id(0) % 2 == 0)
        barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: 8 at another barrier.*other-barrier"
    else
        barrier(CLK_LOCAL_MEM_FENCE);
}

// The barrier in the branch is at fault, whichever work-items enter it.
// launch upper_half global 16 local 16
kernel void upper_half(void) {
    if (get_local_id(0) >= 8)
        barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: 8 of 16"
    barrier(CLK_LOCAL_MEM_FENCE);
}

// launch triangular_loop global 8 local 8
kernel void triangular_loop(void) {
    for (int i = 0; i < get_local_id(0); i++)
        barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: 7 of 8"
    barrier(CLK_LOCAL_MEM_FENCE);
}

// launch inside_the_guard global 32 local 16
//   out: int[2]
kernel void inside_the_guard(global int *out) {
    local int part[16];
    int l = get_local_id(0);
    part[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 8; step > 0; step /= 2)
        if (l < step) {
            part[l] += part[l + step];
            barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: 8 of 16.*; 2 times"
        }
    if (l == 0)
        out[get_group_id(0)] = part[0];
}

// launch ragged_stride_loop global 16 local 8
//   x: int[20] = i
kernel void ragged_stride_loop(global int *x) {
    local int tile[8];
    for (int i = get_global_id(0); i < 20; i += get_global_size(0)) {
        tile[i % 8] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: 4 of 8.*; 1 times"
        x[i] = tile[7 - i % 8];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// launch converged_items_break global 8 local 8
//   rounds: int[8] = 2 + (i == 5)
kernel void converged_items_break(global const int *rounds) {
    for (int i = 0;; i++) {
        barrier(CLK_LOCAL_MEM_FENCE); // want `barrier-divergence: 1 of 8.*from \(5\)`
        if (i == rounds[get_local_id(0)])
            break;
    }
}

// launch round_skipped global 8 local 8
kernel void round_skipped(void) {
    for (int i = 0; i < 4; i++) {
        if (i == 1 && get_local_id(0) == 3)
            continue;
        barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: "
    }
}

void wait_for_all(void) {
    barrier(CLK_LOCAL_MEM_FENCE); // want `barrier-divergence: in wait_for_all:\d+ < in_a_helper`
}

// launch in_a_helper global 8 local 8
kernel void in_a_helper(void) {
    if (get_local_id(0) < 4)
        wait_for_all();
    else
        wait_for_all();
}

// launch edge_of_an_image global 8,8 local 4,4
//   out: int[42]
kernel void edge_of_an_image(global int *out) {
    local int tile[4][4];
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= 7 || y >= 6)
        return;
    tile[y % 4][x % 4] = x + 1;
    barrier(CLK_LOCAL_MEM_FENCE); // want "barrier-divergence: ; 3 times"
    out[7 * y + x] = 100 / tile[x % 4][y % 4];
}

// launch flag_reset_too_soon global 128 local 128
kernel void flag_reset_too_soon(void) {
    local int again;
    int l = get_local_id(0), rounds = 0;
    do {
        if (l == 0)
            again = 0; // want "data-race: 'again'"
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l == 5 && rounds++ < 2)
            again = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (again); // rival
}

// launch until_nothing_changes global 32 local 16
//   out: int[32]
//   expect out = i % 16 + 1
kernel void until_nothing_changes(global int *out) {
    local int again;
    int l = get_local_id(0), count = 0;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l == 0)
            again = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (count <= l) {
            count++;
            atomic_or(&again, 1);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (again);
    out[get_global_id(0)] = count;
}

// launch whole_groups_differ global 32 local 4
//   rounds: int[8] = i
//   out: int[32] = 0
//   expect out = i / 4 * (i < 24)
kernel void whole_groups_differ(global const int *rounds, global int *out) {
    int g = get_global_id(0);
    if (g >= 24)
        return;
    for (int i = 0; i < rounds[g / 4]; i++) {
        out[g]++;
        if (g / 4 % 2)
            barrier(CLK_LOCAL_MEM_FENCE);
        else
            barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// launch even_stride_loop global 16 local 8
//   x: int[32] = i
//   expect x = i ^ 7
kernel void even_stride_loop(global int *x) {
    local int tile[8];
    for (int i = get_global_id(0); i < 32; i += get_global_size(0)) {
        tile[i % 8] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[i] = tile[7 - i % 8];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// launch return_after_the_last global 8 local 8
//   out: int[1]
//   expect out = 7
kernel void return_after_the_last(global int *out) {
    local int tile[8];
    tile[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0)
        return;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *out = tile[7];
}

// launch uninitialised_condition global 8 local 8
kernel void uninitialised_condition(void) {
    int rounds;
    if (get_local_id(0) == 0)
        rounds = 2;
    for (int i = 0; i < rounds; i++) // want "uninitialized: 'rounds'"
        barrier(CLK_LOCAL_MEM_FENCE);
}
