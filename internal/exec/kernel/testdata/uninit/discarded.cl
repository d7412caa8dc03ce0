// Unwritten bits that never reach a result.

// launch masks global 4 local 4
//   in: uchar[16] written[0:13] = 1
//   out: uint[32]
kernel void masks(global const uint *in, global uint *out) {
    uint g = get_global_id(0), word = in[3], keep = 0xff >> g;
    out += 8 * g;
    out[0] = word << 24;
    out[1] = (uchar)word;
    out[2] = word | ~keep;
    out[3] = bitselect(0u, word, keep);
    out[4] = rotate(word, 8u) >> 8 & 0xff;
    out[5] = as_uchar4(word).x;
    out[6] = (word + 3 ^ 5) & keep;
    out[7] = word % 256;
}

// launch mask_too_wide global 4 local 4
//   in: uchar[16] written[0:13] = 1
//   out: uint[4]
kernel void mask_too_wide(global const uint *in, global uint *out) {
    out[get_global_id(0)] = in[get_global_id(0)] & 0x1ff; // want `uninitialized: 1 times from \(3\)`
}

// launch bytes_swapped global 1 local 1
//   in: uchar[4] written[0:1] = 7
//   out: uint[3]
//   expect out = 7
kernel void bytes_swapped(global const uint *in, global uint *out) {
    uint word = *in;
    out[0] = as_uint(as_uchar4(word).wzyx) >> 24;
    out[1] = upsample((ushort)(word >> 16), (ushort)word) & 0xff;
    out[2] = word * 0x1000000 / 0x1000000;
}

// launch shifted_out global 4 local 4
//   out: uint[4]
//   expect out = 0x01020304
kernel void shifted_out(global uint *out) {
    uint word;
    for (int i = 1; i <= 4; i++)
        word = word << 8 | i;
    out[get_global_id(0)] = word;
}

// launch bits_set_one_by_one global 4 local 4
//   out: uchar[4]
//   expect out = 0xaa
kernel void bits_set_one_by_one(global uchar *out) {
    uchar bits;
    for (int i = 0; i < 8; i++)
        bits = bits & ~(1 << i) | (i & 1) << i;
    out[get_global_id(0)] = bits;
}

// launch selections global 8 local 8
//   in: float[8] written[0:5] = 2
//   out: float[32]
kernel void selections(global const float *in, global float4 *out) {
    int g = get_global_id(0), valid = g < 5;
    float x = in[g], root = sqrt(x) / x;
    out[g] = (float4)(valid ? root : 0, select(0.0f, root, valid), as_float(as_int(x) & -valid), bitselect(0.0f, x, as_float(-valid)));
}

// launch integer_times_zero global 8 local 8
//   in: int[8] written[0:5] = 2
//   out: int[8]
//   expect out = 2 * (i < 5)
kernel void integer_times_zero(global const int *in, global int *out) {
    int g = get_global_id(0);
    out[g] = in[g] * (g < 5);
}

// launch conditions_joined_without_a_branch global 8 local 8
//   in: int[8] written[0:5] = 2
//   out: int[8] = 0
//   expect out = i < 5
kernel void conditions_joined_without_a_branch(global const int *in, global int *out) {
    int g = get_global_id(0);
    if ((in[g] > 1) & (g < 5))
        out[g] = 1;
}

// launch built_ins_on_idle_items global 8 local 8
//   in: float[8] written[0:5] = 2
//   out: float[5]
kernel void built_ins_on_idle_items(global const float *in, global float *out) {
    int g = get_global_id(0);
    float x = in[g], y = fmax(x, 1) + sin(x) + max((int)x, 3) + 7 / (int)x + isnan(x) + tgamma(x);
    if (g < 5)
        out[g] = y;
}

// launch first_round_sets_it global 4 local 4
//   in: int[4] = 3, 9, 4, 1
//   out: int[4]
//   expect out = 9
kernel void first_round_sets_it(global const int *in, global int *out) {
    int best, previous;
    for (int i = 0; i < 4; i++) {
        int older = previous;
        if (i == 0 || in[i] > best)
            best = in[i];
        previous = i > 1 ? older : in[i];
    }
    out[get_global_id(0)] = best;
}

// launch scan_over_idle_items global 8 local 8
//   out: int[5]
//   expect out = i + 1
kernel void scan_over_idle_items(global int *out) {
    local int sums[8];
    int l = get_local_id(0);
    if (l < 5)
        sums[l] = 1;
    for (int step = 1; step < 8; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int other = l >= step ? sums[l - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += other;
    }
    if (l < 5)
        out[l] = sums[l];
}

// launch zero_byte_found_before_the_rest global 1 local 1
//   text: uchar[4] written[0:2] = 'a', 0
//   out: int[1]
//   expect out = 1
kernel void zero_byte_found_before_the_rest(global const uint *text, global int *out) {
    *out = 0;
    if (*text != 0)
        *out = 1;
}
