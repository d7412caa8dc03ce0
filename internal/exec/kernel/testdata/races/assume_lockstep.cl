// flags --assume-lockstep
// The flag accepts what the lockstep of 32 work-items orders, and nothing else.

// launch warp_sum global 128 local 64
//   out: int[4]
//   expect out = 32
kernel void warp_sum(global int *out) {
    volatile local int t[64];
    int l = get_local_id(0), lane = l & 31;
    t[l] = 1;
    for (int step = 16; step > 0; step /= 2)
        if (lane < step)
            t[l] += t[l + step];
    if (lane == 0)
        out[get_global_id(0) / 32] = t[l];
}

// launch across_warps global 64 local 64
//   t: int[64] = 0
//   out: int[64]
kernel void across_warps(global int *t, global int *out) {
    int l = get_local_id(0);
    t[l] = 1; // want "data-race: 't'"
    out[l] = t[l ^ 32]; // rival
}

// launch one_instruction global 32 local 32
//   t: int[16] = 0
kernel void one_instruction(global int *t) {
    int l = get_local_id(0);
    t[l / 2] = l; // want "data-race: 't'"
}

// launch opposite_sides global 32 local 32
//   t: int[32] = 0
//   out: int[32] = 0
kernel void opposite_sides(global int *t, global int *out) {
    int l = get_local_id(0);
    if (l & 1)
        t[l] = 1; // want "data-race: 't'"
    else
        out[l] = t[l + 1]; // rival
}
