// Races that a careless proof would hide.

// The loop sees that skip is a multiple of four. The branches that work out its end do not.
// launch aligned_in_part global 4 local 1
//   out: int[512] = 0
//   in: int[3] = 0, 0, 1
kernel void aligned_in_part(global int *out, global const int *in) {
    int g = get_global_id(0), skip = max(min(in[0], 8), 4), start = 64 * g + skip, end;
    if (in[2]) {
        end = start + 70;
        out[500 + g] = 1;
    } else {
        end = start + 69;
    }
    if (skip == 4 + (in[1] & 4))
        for (int i = start; i < end; i++)
            out[i] = g; // want "data-race: 'out'"
}

void signal(global int *flag, bool wanted) {
    if (wanted) {
        mem_fence(CLK_LOCAL_MEM_FENCE);
        atomic_inc(flag);
    }
}

// A fence makes the host follow local memory, even if it is folded away later. A rehearsal then says nothing about races.
// launch folded_fence global 512 local 64
//   out: int[512] = 0
//   flag: int[1] = 0
// then folded_fence global 512 local 64
kernel void folded_fence(global int *out, global int *flag) {
    local int tile[64];
    int l = get_local_id(0);
    tile[l] = l; // want "data-race: 'tile'" "data-race: 'tile'"
    signal(flag, false);
    out[get_global_id(0)] = tile[63 - l]; // rival
}

// launch wrapping_counter global 2 local 1
//   out: int[512] = 0
kernel void wrapping_counter(global int *out) {
    int g = get_global_id(0), rounds = 0;
    for (uchar i = g; rounds < 90; i += 3, rounds++)
        out[i] = g; // want "data-race: 'out'"
}

// launch below_zero global 2 local 1
//   out: int[64] = 0
kernel void below_zero(global int *out) {
    uint g = get_global_id(0), rounds = 0;
    for (uint i = 4 * g + 3; i > 4 * g - 2 || rounds < 4; i--) {
        out[i] = g; // want "data-race: 'out'"
        if (++rounds == 4 + g)
            break;
    }
}

// launch second_way_in global 2 local 1
//   out: int[64] = 0
kernel void second_way_in(global int *out) {
    int g = get_global_id(0), i = 4 * g;
    if (g == 1) {
        i--;
        goto inside;
    }
    for (; i < 4 * g + 4 && i < 60; i++) {
    inside:
        out[i] = g; // want "data-race: 'out'"
    }
}

// The barrier parts the two accesses of one round, but not those of neighbouring rounds.
// launch around_the_loop global 16 local 16
//   out: int[16] = 0
//   seen: int[16] = 0
kernel void around_the_loop(global int *out, global int *seen) {
    int g = get_global_id(0);
    for (int i = 0; i < 2; i++) {
        out[g] = i; // want "data-race: 'out'"
        barrier(CLK_GLOBAL_MEM_FENCE);
        seen[g] = out[15 - g]; // rival
    }
}

// Each work-item reads within its own group, until the second buffer starts one element into the first.
// launch shifted_alias global 32 local 16
//   whole: int[64] = 0
//   out: whole[0:32]
//   in: whole[1:33]
kernel void shifted_alias(global int *out, global const int *in) {
    int g = get_global_id(0), seen = in[get_group_id(0) * 16 + 15 - get_local_id(0)]; // rival
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[g] = seen; // want "data-race: 'out'"
}
