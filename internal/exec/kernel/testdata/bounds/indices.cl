// Indices that are negative, huge, or wrapped on the way.

// launch before_the_start global 16 local 8
//   in: int[16] = i + 1
//   out: int[16]
//   expect out = i
kernel void before_the_start(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = in[i - 1]; // want `out-of-bounds: element -1 is before the start: .* 0 to 15 .*; 1 times from \(0\)`
}

// launch unsigned_minus_one global 16 local 8
//   in: int[16] = i + 1
//   out: int[16]
//   expect out = i
kernel void unsigned_minus_one(global const int *in, global int *out) {
    uint i = get_global_id(0);
    out[i] = in[i - 1]; // want `out-of-bounds: element 4294967295, which is -1 as an int, is past the end: .* 0 to 15 .*; 1 times from \(0\)`
}

// The byte offsets are 2^32 and 2^34, whose low halves are zero.
// launch four_gigabytes_on global 4 local 4
//   out: int[4] = 5
//   step: long = 1 << 30
//   expect out = 1, 5, 5, 5
// launch four_gigabytes_on global 4 local 4
//   out: int[4] = 5
//   step: long = 1 << 32
//   expect out = 1, 5, 5, 5
kernel void four_gigabytes_on(global int *out, long step) {
    out[(long)get_global_id(0) * step] = 1; // want `out-of-bounds: 3 times from \(1\)` `out-of-bounds: 3 times from \(1\)`
}

// launch extremes global 4 local 4
//   index: long[4] = 1<<63 - 1, -1<<63, -1<<40, 3
//   in: char[4] = 1
//   out: char[4]
//   expect out = 0, 0, 0, 1
kernel void extremes(global const long *index, global const char *in, global char *out) {
    out[get_global_id(0)] = in[index[get_global_id(0)]]; // want `out-of-bounds: 3 times from \(0\)`
}

// Offset plus size wraps to a small number.
// launch end_wraps global 1 local 1
//   in: float[16] = 1
//   out: float[4]
//   at: long = -1
//   expect out = 0
kernel void end_wraps(global const float4 *in, global float4 *out, long at) {
    *out = in[at]; // want "out-of-bounds: read of 16 bytes"
}

// Consecutive work-items have indices that are not consecutive.
// launch wraps_to_zero global 32 local 32
//   in: int[32] = i + 1
//   out: int[32]
//   start: uint = 1<<32 - 5
//   expect out = (i >= 5) * (i - 4)
kernel void wraps_to_zero(global const int *in, global int *out, uint start) {
    uint i = get_global_id(0);
    out[i] = in[start + i]; // want `out-of-bounds: 5 times from \(0\)`
}

// launch wraps_to_negative global 32 local 32
//   in: char[32] = i + 1
//   out: char[32]
//   start: uint = 1<<31 - 5
//   expect out = (i < 5) * (i + 1)
kernel void wraps_to_negative(global const char *in, global char *out, uint start) {
    uint i = get_global_id(0);
    out[i] = (in - start)[(int)(start + i)]; // want `out-of-bounds: 27 times from \(5\)`
}

// launch product_wraps global 8 local 8
//   in: int[8] = i + 1
//   out: int[8]
//   pitch: uint = 1 << 30
//   expect out = 1, 0, 0, 0
kernel void product_wraps(global const int *in, global int *out, uint pitch) {
    uint row = get_global_id(0);
    out[row] = in[row * pitch]; // want `out-of-bounds: 6 times from \(1\)`
}

// launch signed_byte_as_index global 256 local 64
//   text: uchar[256] = i
//   table: int[256] = i
//   out: int[256]
//   expect out = (i < 128) * i
kernel void signed_byte_as_index(global const char *text, global const int *table, global int *out) {
    size_t i = get_global_id(0);
    out[i] = table[text[i]]; // want `out-of-bounds: element -128 is before the start: .* 0 to 255 .*; 128 times from \(128\)`
}

// launch remainder_of_negative global 8 local 8
//   ring: int[8] = i + 1
//   out: int[8]
//   expect out = (i >= 2) * (i - 1)
kernel void remainder_of_negative(global const int *ring, global int *out) {
    int i = get_global_id(0);
    out[i] = ring[(i - 2) % 8]; // want `out-of-bounds: element -2 is before the start: .* 0 to 7 .*; 2 times from \(0\)`
}

// launch id_beyond_32_bits global 8 local 8 offset 4294967292
//   out: int[8] = 0
//   expect out = i < 4
kernel void id_beyond_32_bits(global int *out) {
    out[(uint)get_global_id(0)] = 1; // want `out-of-bounds: 4 times from \(4294967292\)`
}

// launch counts_down_too_far global 2 local 2
//   in: int[6] = 1
//   out: int[2]
//   expect out = 6
kernel void counts_down_too_far(global const int *in, global int *out) {
    int sum = 0;
    for (int k = 5; k >= -1; k--)
        sum += in[k]; // want `out-of-bounds: element -1 is before the start: .* 0 to 5 .*; 2 times from \(0\)`
    out[get_global_id(0)] = sum;
}

// launch stride_skips_the_limit global 1 local 1
//   in: int[10] = 1
//   out: int
//   expect out = 14
kernel void stride_skips_the_limit(global const int *in, global int *out) {
    int sum = 0;
    for (uchar k = 0; k != 10; k += 3)
        sum += in[k % 250]; // want "out-of-bounds: element 12 is past the end: .* 0 to 9"
    *out = sum;
}
