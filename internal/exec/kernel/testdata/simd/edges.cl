// Indices that are consecutive in most vectors, and not in all.

// launch byte_index_wraps global 64 local 32
//   table: int[256] = i
//   out: int[64]
//   expect out = (i + 250) % 256 + 1000 * ((i + 120 + 128) % 256)
kernel void byte_index_wraps(global const int *table, global int *out) {
    int i = get_global_id(0);
    out[i] = table[(uchar)(i + 250)] + 1000 * (table + 128)[(char)(uchar)(i + 120)];
}

// launch clamped_at_both_ends global 48 local 48
//   in: short[37] = i
//   out: short[48]
//   last: int = 36
//   expect out = (i > 5) * (i < 41) * (i - 5) + (i >= 41) * 36
kernel void clamped_at_both_ends(global const short *in, global short *out, int last) {
    int i = get_global_id(0);
    out[i] = in[clamp(i - 5, 0, last)];
}

// launch rows_of_odd_width global 90 local 30
//   across: int[19] = i
//   down: int[5] = 100 * i
//   out: int[90]
//   width: int = 19
//   expect out = i % 19 + i / 19 * 100
kernel void rows_of_odd_width(global const int *across, global const int *down, global int *out, int width) {
    int i = get_global_id(0);
    out[i] = across[i % width] + down[i / width];
}

// launch remainder_around_zero global 64 local 64
//   in: int[41] = i - 20
//   out: int[64]
//   expect out = (i - 27) % 21 + 100 * ((i - 27) / 21)
kernel void remainder_around_zero(global const int *in, global int *out) {
    int i = (int)get_global_id(0) - 27;
    out[i + 27] = in[20 + i % 21] + 100 * in[20 + i / 21];
}

// The last element that a strided access needs is the buffer's last, and the gaps are not its own.
// launch strided_to_the_very_end global 35 local 35
//   in: uchar[103] = i
//   out: ushort[69] = 999
//   expect out = 3 * i / 2, 999
kernel void strided_to_the_very_end(global const uchar *in, global ushort *out) {
    int i = get_global_id(0);
    out[2 * i] = in[3 * i];
}

// launch backwards global 21 local 21
//   in: double[21] = i
//   out: double[21] = 0
//   expect out = 20 - i
kernel void backwards(global const double *in, global double *out) {
    out[get_global_id(0)] = in[20 - get_global_id(0)];
}

// The lanes that stay out of the branch would be before the start or past the end.
// launch masked_lanes_point_outside global 32 local 32
//   in: char[9] = i + 1
//   out: char[9] = 0
//   expect out = i + 1
kernel void masked_lanes_point_outside(global const char *in, global char *out) {
    int i = (int)get_global_id(0) - 11;
    if (i >= 0 && i < 9)
        out[i] = in[i];
}

// Groups so small that several share a vector still have local memory of their own.
// launch tiny_groups global 14,3 local 2,1
//   out: int[42]
//   expect out = 3 * i
kernel void tiny_groups(global int *out) {
    local int own[2][2];
    int l = get_local_id(0), i = get_global_id(1) * 14 + get_global_id(0);
    own[0][l] = i;
    own[1][l] = 2 * i;
    out[i] = own[i % 2][l] + own[1 - i % 2][l];
}

// A small private array lives on the stack, where the places of idle lanes lie outside it.
// launch own_element_of_a_pair global 4 local 4
//   out: int[4] = 7
//   expect out = 733, 177, 133, 133
kernel void own_element_of_a_pair(global int *out) {
    int id = get_local_id(0), pair[2];
    pair[0] = 1;
    pair[1] = 3;
    if (id < 2)
        pair[id] = out[id];
    out[id] = pair[0] * 100 + pair[1] * 11;
}
