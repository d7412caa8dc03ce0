// Outside its buffer a read gives zero and a write is dropped; the rest of the launch goes on.

// launch padded_launch global 128 local 32
//   in: float[128] = i
//   out: float[100]
//   expect out = 2 * i
kernel void padded_launch(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    out[i] = 2 * in[i]; // want `out-of-bounds: write of 4 bytes to __global argument 'out'; element 100 is past the end: .* 0 to 99 .*; 28 times from \(100\); reaching element 127`
}

// launch difference global 64 local 16
//   in: int[64] = i * i
//   out: int[64]
//   expect out[0:63] = 2 * i + 1
//   expect out[63:64] = -63 * 63
kernel void difference(global const int *in, global int *out) {
    int i = get_global_id(0);
    int next = in[i + 1]; // want `out-of-bounds: read of 4 bytes .*'in'; element 64 is past the end: .* 0 to 63 .*; 1 times from \(63\)`
    out[i] = next - in[i];
}

// launch guard_off_by_one global 16 local 8
//   out: short[10] = -1
//   n: int = 10
//   expect out = i
kernel void guard_off_by_one(global short *out, int n) {
    int i = get_global_id(0);
    if (i <= n)
        out[i] = i; // want `out-of-bounds: write of 2 bytes .*; 1 times from \(10\)`
}

// launch swapped_pitch global 8,4 local 4,2
//   out: int[32] = -1
//   expect out[0:4] = i
kernel void swapped_pitch(global int *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[x * 8 + y] = y; // want `out-of-bounds: element 32 is past the end: .* 0 to 31 .*; 16 times from \(4,0\); reaching element 59`
}

// launch forgets_the_offset global 4,2,2 local 2,1,2 offset 0,0,1
//   out: uchar[16] = 0
//   expect out = i >= 8
kernel void forgets_the_offset(global uchar *out) {
    out[(get_global_id(2) * 2 + get_global_id(1)) * 4 + get_global_id(0)] = 1; // want `out-of-bounds: write of 1 byte .*; 8 times from \(0,0,2\)`
}

// Only some rounds of the loop go wrong, and each counts.
// launch row_sums global 4 local 4
//   in: int[38] = 1
//   out: int[4]
//   expect out = 10, 10, 10, 8
kernel void row_sums(global const int *in, global int *out) {
    int row = get_global_id(0), sum = 0;
    for (int column = 0; column < 10; column++)
        sum += in[row * 10 + column]; // want `out-of-bounds: element 38 is past the end: .* 0 to 37 .*; 2 times from \(3\); reaching element 39`
    out[row] = sum;
}

// launch gather global 4096 local 64
//   index: int[4096] = i % 50 + (i == 3001) * 7000
//   table: int[50] = i + 1
//   out: int[4096]
//   expect out = (i != 3001) * (i % 50 + 1)
kernel void gather(global const int *index, global const int *table, global int *out) {
    size_t i = get_global_id(0);
    out[i] = table[index[i]]; // want `out-of-bounds: 'table'; element 7001 is past the end: .* 0 to 49 .*; 1 times from \(3001\)`
}

// The first work-item is the lowest, whichever thread or round of a loop comes first.
// launch lowest_comes_last global 2048 local 16
//   in: int[100] = 0
//   out: int[2048]
kernel void lowest_comes_last(global const int *in, global int *out) {
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < 4; k++)
        sum += in[min(i, 9) + 30 * k + 3]; // want `out-of-bounds: 2041 times from \(7\)`
    out[i] = sum;
}

// An access that is partly outside is outside.
// launch straddles_the_end global 3 local 3
//   out: uchar[11] = 7
//   expect out = 7 * (i >= 8)
kernel void straddles_the_end(global int *out) {
    out[get_global_id(0)] = 0; // want `out-of-bounds: write of 4 bytes .*; 1 times from \(2\)`
}

// launch smaller_than_one_element global 1 local 1
//   in: int = 5
//   out: long
//   expect out = 0
kernel void smaller_than_one_element(global const long *in, global long *out) {
    *out = *in; // want "out-of-bounds: read of 8 bytes .*'in'"
}

// launch same_for_all global 96 local 32
//   in: int[4] = 1
//   out: int[96]
//   n: int = 4
//   expect out = 0
kernel void same_for_all(global const int *in, global int *out, int n) {
    out[get_global_id(0)] = in[n]; // want `out-of-bounds: 96 times from \(0\)`
}

// Findings are about the source, even where an optimiser would delete the access.
// launch result_unused global 4 local 4
//   in: int[3] = 1
kernel void result_unused(global const int *in) {
    int unused = in[get_global_id(0)]; // want `out-of-bounds: 1 times from \(3\)`
}

// launch read_twice global 4 local 4
//   in: int[3] = 1
//   out: int[4]
//   expect out = 2, 2, 2, 0
kernel void read_twice(global const int *in, global int *out) {
    int i = get_global_id(0);
    int a = in[i]; // want "out-of-bounds: 1 times"
    int b = in[i]; // want "out-of-bounds: 1 times"
    out[i] = a + b;
}

// A dropped write must not be forwarded to a later read.
// launch written_then_read global 4 local 4
//   scratch: int[2] = 0
//   out: int[4]
//   expect out = 9, 9, 0, 0
kernel void written_then_read(global int *scratch, global int *out) {
    int i = get_global_id(0);
    scratch[i] = 9;      // want "out-of-bounds: write .*2 times"
    out[i] = scratch[i]; // want "out-of-bounds: read .*2 times"
}

// One bug on one line is one finding.
// launch increment global 6 local 2
//   counts: int[5] = i
//   expect counts = i + 1
kernel void increment(global int *counts) {
    counts[get_global_id(0)] += 1; // want `out-of-bounds: 'counts'.* from \(5\)`
}

// launch histogram global 64 local 16
//   in: uchar[64] = i % 8
//   bins: int[7] = 0
//   expect bins = 8
kernel void histogram(global const uchar *in, global int *bins) {
    atomic_inc(&bins[in[get_global_id(0)]]); // want `out-of-bounds: 'bins'; element 7 is past the end: .* 0 to 6 .*; 8 times from \(7\).*; in histogram:\d+(;|$)`
}

// The same kernel is judged anew in each launch.
// launch relaunched global 8 local 8
//   out: int[8]
// launch relaunched global 8 local 8
//   out: int[7]
// launch relaunched global 8 local 4 offset 2
//   out: int[8]
// launch relaunched global 16 local 8
//   out: int[16]
//   expect out = i
kernel void relaunched(global int *out) {
    out[get_global_id(0)] = get_global_id(0); // want `out-of-bounds: 1 times from \(7\)` `out-of-bounds: 2 times from \(8\)`
}
