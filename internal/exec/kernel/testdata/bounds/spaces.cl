// Constant, local and private memory.

constant int primes[5] = {2, 3, 5, 7, 11};
constant int squares[5] = {1, 4, 9, 16, 25};

// launch constant_table global 6 local 6
//   out: int[6]
//   expect out = 3, 7, 14, 23, 36, 1
kernel void constant_table(global int *out) {
    int i = get_global_id(0);
    out[i] = primes[i] + squares[i % 5]; // want `out-of-bounds: read of 4 bytes .*__constant.*'primes'; element 5 is past the end: .* 0 to 4 .*; 1 times from \(5\)`
}

// launch constant_argument global 8 local 4
//   weights: float[3] = 1, 2, 4
//   out: float[8]
//   expect out = 7
kernel void constant_argument(constant float *weights, global float *out) {
    float sum = 0;
    for (int k = 0; k <= 3; k++)
        sum += weights[k]; // want "out-of-bounds: __constant argument 'weights'.*; 8 times"
    out[get_global_id(0)] = sum;
}

// launch string_literal global 18 local 18
//   out: char[18]
//   expect out[15:18] = 'f', 0, 0
kernel void string_literal(global char *out) {
    int i = get_global_id(0);
    out[i] = "0123456789abcdef"[i]; // want `out-of-bounds: 1 times from \(17\)`
}

// launch local_argument global 64 local 32
//   out: int[64]
//   tile: int[8]
//   expect out = 3
kernel void local_argument(global int *out, local int *tile) {
    int l = get_local_id(0);
    tile[l] = l; // want `out-of-bounds: write of 4 bytes to __local argument 'tile'; element 8 is past the end: .* 0 to 7 .*; 48 times from \(8\); reaching element 31; .*128 bytes`
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[3];
}

// launch local_neighbours global 16 local 16
//   out: int[16]
//   expect out = 100 + i
kernel void local_neighbours(global int *out) {
    local int first[16], second[16];
    int l = get_local_id(0);
    second[l] = 100 + l;
    barrier(CLK_LOCAL_MEM_FENCE);
    first[l + 1] = -1; // want `out-of-bounds: __local .*'first'.*; 1 times from \(15\)`
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = second[l];
}

// launch reduction_starts_too_high global 32 local 16
//   out: int[2]
//   expect out = 16
kernel void reduction_starts_too_high(global int *out) {
    local int sums[16];
    int l = get_local_id(0);
    sums[l] = 1;
    for (int stride = get_local_size(0); stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < stride)
            sums[l] += sums[l + stride]; // want `out-of-bounds: read .*'sums'.*; 32 times from \(0\)`
    }
    if (l == 0)
        out[get_group_id(0)] = sums[0];
}

// launch local_rows global 4,5 local 4,5
kernel void local_rows(void) {
    local float tile[4][4];
    tile[get_local_id(1)][get_local_id(0)] = 1; // want `out-of-bounds: 'tile'.*; 4 times from \(0,4\)`
}

// launch local_atomic global 8 local 8
//   out: int[8]
//   expect out = 1, 1, 1, 1, 0, 0, 0, 0
kernel void local_atomic(global int *out) {
    local int bins[4];
    int l = get_local_id(0);
    if (l < 4)
        bins[l] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = atomic_add(bins + l, 5); // want `out-of-bounds: 'bins'.*; 4 times from \(4\)`
}

// A work-item's overrun reaches neither its other variables nor another work-item's array.
// launch private_terminator global 8 local 8
//   length: int[8] = i + 1
//   out: int[8]
//   expect out = 'a' + 'z'
kernel void private_terminator(global const int *length, global int *out) {
    char word[8], other[8] = "zzzzzzz";
    int i = get_global_id(0), n = length[i];
    for (int k = 0; k < n; k++)
        word[k] = 'a';
    word[n] = 0; // want `out-of-bounds: write of 1 byte .*'word'; element 8 is past the end: .* 0 to 7 .*; 1 times from \(7\)`
    out[i] = word[0] + other[n % 2];
}

// launch private_constant_index global 2 local 2
//   out: int[2]
//   expect out = 3
kernel void private_constant_index(global int *out) {
    int pair[2] = {1, 2};
    pair[2] = 50;    // want "out-of-bounds: write .*'pair'; element 2 is past the end: .* 0 to 1 .*; 2 times"
    int x = pair[-1]; // want "out-of-bounds: read .*'pair'; element -1 is before the start: .* 0 to 1"
    out[get_global_id(0)] = pair[0] + pair[1] + x;
}

// launch private_unrolled_loop global 1 local 1
//   out: float
//   expect out = 6
kernel void private_unrolled_loop(global float *out) {
    float terms[3] = {1, 2, 3}, sum = 0;
#pragma unroll
    for (int k = 0; k < 4; k++)
        sum += terms[k]; // want "out-of-bounds: 'terms'; element 3 is past the end: .* 0 to 2 .*; 1 times"
    *out = sum;
}

// launch scalar_as_array global 2 local 2
//   out: int[2]
//   expect out = 7, 0
kernel void scalar_as_array(global int *out) {
    int x = 7;
    out[get_global_id(0)] = (&x)[get_global_id(0)]; // want `out-of-bounds: 'x'.*; 1 times from \(1\)`
}

// launch scalar_read_too_wide global 1 local 1
//   out: long
//   expect out = 0
kernel void scalar_read_too_wide(global long *out) {
    int x __attribute__((aligned(8))) = 7;
    *out = *(long *)&x; // want "out-of-bounds: read of 8 bytes .*'x'"
}

// launch result_through_pointer global 3 local 3
//   out: float[3]
//   expect out = 0.25
kernel void result_through_pointer(global float *out) {
    float whole[2];
    int i = get_global_id(0);
    out[i] = fract(1.25f, &whole[i]); // want `out-of-bounds: write .*'whole'.*; 1 times from \(2\).*; in result_through_pointer:\d+(;|$)`
}
