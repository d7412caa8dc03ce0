// Each kernel has a race that the prover would miss if it took an index for a simpler sum of ids than it is.

// Neither factor is a constant.
// launch product global 4 local 1
//   out: int[64] = 0
//   in: int[4] = 0, 1, 0, 0
kernel void product(global int *out, global const int *in) {
    int g = get_global_id(0);
    out[g * (1 + (in[g] & 1))] = g; // want "data-race: 'out'"
}

// The count of the shift is not a constant.
// launch shifted global 4 local 1
//   out: int[64] = 0
//   in: int[4] = 0, 1, 0, 0
kernel void shifted(global int *out, global const int *in) {
    int g = get_global_id(0);
    out[g << (in[g] & 1)] = g; // want "data-race: 'out'"
}

// The sum is 2^32 times g, which wraps to zero.
// launch wrapping_sum global 2 local 1
//   out: int[64] = 0
kernel void wrapping_sum(global int *out) {
    int g = get_global_id(0);
    uint i = g * 0x7fffffffu + g * 0x7ffffffeu + g * 3u;
    if (i < 16)
        out[i] = g; // want "data-race: 'out'"
}

// The conversion drops the bit that tells work-items 0 and 2 apart.
// launch truncated global 3 local 1
//   out: int[256] = 0
kernel void truncated(global int *out) {
    int g = get_global_id(0);
    out[128 + (char)(g * 128)] = g; // want "data-race: 'out'"
}

// Extension with zeros changes a negative number.
// launch negative_widened global 2 local 1
//   out: int[64] = 0
kernel void negative_widened(global int *out) {
    int g = get_global_id(0);
    out[(long)(uint)(g - 2) - 0xfffffff0L] = out[g + 15] + g; // want "data-race: 'out'"
}

// The mask clears a bit that may be set.
// launch rounded_down global 2 local 1
//   out: int[64] = 0
kernel void rounded_down(global int *out) {
    int g = get_global_id(0);
    out[g & ~1] = g; // want "data-race: 'out'"
}

// A mask of 5 is neither the remainder by 6 nor that by 5.
// launch mask_with_a_hole global 12 local 1
//   out: int[64] = 0
kernel void mask_with_a_hole(global int *out) {
    int g = get_global_id(0);
    out[g / 6 * 8 + (g & 5)] = g; // want "data-race: 'out'"
    out[32 + g / 5 * 8 + (g & 5)] = g; // want "data-race: 'out'"
}

// The divisor is 4 or 5.
// launch unknown_divisor global 8 local 1
//   out: int[64] = 0
//   in: int[1] = 1
kernel void unknown_divisor(global int *out, global const int *in) {
    int g = get_global_id(0);
    out[g / (4 + (in[0] & 1)) * 4 + g % 4] = g; // want "data-race: 'out'"
}

// The quotient by a negative number falls as the id rises.
// launch negative_divisor global 8 local 1
//   out: int[64] = 0
//   n: int = -2
kernel void negative_divisor(global int *out, int n) {
    int g = get_global_id(0);
    out[16 + g / n * 2 + g / 2 * 2 + g % 2] = g; // want "data-race: 'out'"
}

// The number that is split into a row and a column has a constant added.
// launch divided_sum global 8 local 1
//   out: int[64] = 0
kernel void divided_sum(global int *out) {
    int g = get_global_id(0);
    int i = g + 1;
    out[i / 4 * 4 + i % 4] = out[g] + g; // want "data-race: 'out'"
}

// The number that is split into a row and a column has a second term.
// launch divided_two_terms global 8 local 1
//   out: int[64] = 0
//   in: int[1] = 1
kernel void divided_two_terms(global int *out, global const int *in) {
    int g = get_global_id(0);
    int i = g + (in[0] & 1);
    out[i / 4 * 4 + i % 4] = out[g] + g; // want "data-race: 'out'"
}

// The number that is split into a row and a column is a multiple of the id.
// launch divided_multiple global 8 local 1
//   out: int[64] = 0
kernel void divided_multiple(global int *out) {
    int g = get_global_id(0);
    int i = 3 * g;
    out[i / 4 * 4 + i % 4] = out[g] + g; // want "data-race: 'out'"
}

// The number that is split into a row and a column is itself a part of the id.
// launch divided_quotient global 8 local 1
//   out: int[64] = 0
kernel void divided_quotient(global int *out) {
    int g = get_global_id(0);
    int i = g / 2;
    out[i / 4 * 4 + i % 4] = out[g] + g; // want "data-race: 'out'"
}

// A test of the id's low byte does not bound the id.
// launch narrow_copy global 257 local 1
//   out: int[64] = 0
kernel void narrow_copy(global int *out) {
    int g = get_global_id(0);
    if ((char)get_global_id(0) == 0)
        out[0] = g; // want "data-race: 'out'"
}

// The copy of the id is in a branch that this launch never takes.
// launch copy_never_made global 4 local 1
//   out: int[64] = 0
//   n: int = 0
kernel void copy_never_made(global int *out, int n) {
    int g = get_global_id(0);
    if (n && (short)get_global_id(0) < 1)
        out[32] = 1;
    out[get_global_id(0) / 2] = g; // want "data-race: 'out'"
}

// The branch shows that the bit is set, where a sorting network's shows that it is clear.
// launch bit_is_set global 4 local 1
//   out: int[64] = 0
kernel void bit_is_set(global int *out) {
    int g = get_global_id(0);
    if ((g ^ 1) < g)
        out[g ^ 1] = out[g + 1] + g; // want "data-race: 'out'"
}

// The access is not behind the test of the bit.
// launch bit_tested_elsewhere global 4 local 1
//   out: int[64] = 0
kernel void bit_tested_elsewhere(global int *out) {
    int g = get_global_id(0);
    if ((g ^ 1) > g)
        out[32 + g] = 1;
    out[g ^ 1] = out[g + 1] + g; // want "data-race: 'out'"
}

// The test flips more than one bit.
// launch two_bits global 4 local 1
//   out: int[64] = 0
kernel void two_bits(global int *out) {
    int g = get_global_id(0);
    if ((g ^ 5) > g)
        out[g ^ 5] = out[g + 5] + g; // want "data-race: 'out'"
}

// The test flips one of two bits.
// launch unknown_bit global 4 local 1
//   out: int[64] = 0
//   in: int[1] = 1
kernel void unknown_bit(global int *out, global const int *in) {
    int g = get_global_id(0);
    if ((g ^ (1 + (in[0] & 1))) > g)
        out[g] = out[g + 1] + 1; // want "data-race: 'out'"
}

// The index flips other bits than the test does.
// launch another_bit global 4 local 1
//   out: int[64] = 0
kernel void another_bit(global int *out) {
    int g = get_global_id(0);
    if ((g ^ 1) > g)
        out[g ^ 3] = out[g + 1] + g; // want "data-race: 'out'"
}

// The test looks like that of a bit, but adds.
// launch no_bit_flipped global 4 local 1
//   out: int[64] = 0
kernel void no_bit_flipped(global int *out) {
    int g = get_global_id(0);
    if (g + 1 > g)
        out[g] = out[g + 1] + 1; // want "data-race: 'out'"
}

// The test flips a bit of something other than the id.
// launch bit_of_another_number global 4 local 1
//   out: int[64] = 0
//   in: int[1] = 8
kernel void bit_of_another_number(global int *out, global const int *in) {
    int g = get_global_id(0);
    if ((in[0] ^ 1) > g)
        out[g] = out[g + 1] + 1; // want "data-race: 'out'"
}

// Bit 8 is clear in the id's low byte, but not in the id.
// launch narrow_bit global 257 local 1
//   out: int[520] = 0
kernel void narrow_bit(global int *out) {
    long i = get_global_id(0);
    if (((char)i ^ 256L) > (char)i)
        out[i] = out[i + 256] + 1; // want "data-race: 'out'"
}

// The index may be any long, which would overflow the prover's sums.
// launch vast_index global 2 local 1
//   out: int[64] = 0
//   at: long[2] = 1, 0
kernel void vast_index(global int *out, global const long *at) {
    int g = get_global_id(0);
    out[at[g] + g] = g; // want "data-race: 'out'"
}

// The first number is 2^32 - 1, which is a multiple of 3, unlike -1.
// launch unsigned_remainder global 3 local 1
//   out: int[64] = 0
kernel void unsigned_remainder(global int *out) {
    int g = get_global_id(0);
    out[(uint)(g - 1) % 3] = g; // want "data-race: 'out'"
}

// The difference is the remainder by 2 or by 3.
// launch remainder_by_subtraction global 8 local 1
//   out: int[64] = 0
//   in: int[1] = 1
kernel void remainder_by_subtraction(global int *out, global const int *in) {
    int g = get_global_id(0), by = 2 + (in[0] & 1);
    out[g / 2 * 2 + (g - g / by * by)] = g; // want "data-race: 'out'"
}
