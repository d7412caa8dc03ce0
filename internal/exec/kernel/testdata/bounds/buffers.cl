// What the host did to a buffer: sub-buffers, null, release, flags and mappings.

// launch sub_buffer global 34 local 17
//   parent: int[96] = -1
//   part: parent[32:64]
//   expect parent = (i >= 32) * (i < 64) * 2 - 1
kernel void sub_buffer(global int *part) {
    part[(int)get_global_id(0) - 1] = 1; // want `out-of-bounds: 'part'; element -1 is before the start: .* 0 to 31 .*; 2 times from \(0\)`
}

// launch into_the_sibling global 32 local 32
//   parent: int[64] = i
//   low: parent[0:32]
//   high: parent[32:64]
//   expect high[0:31] = i + 1
//   expect high[31:32] = 0
kernel void into_the_sibling(global const int *low, global int *high) {
    high[get_global_id(0)] = low[get_global_id(0) + 1]; // want `out-of-bounds: 'low'.*; 1 times from \(31\)`
}

// launch null_read global 8 local 4
//   bias: null
//   out: float[8]
//   expect out = 1
kernel void null_read(global const float *bias, global float *out) {
    out[get_global_id(0)] = 1 + bias[get_global_id(0)]; // want `null-pointer: read of 4 bytes .*'bias'.*; 8 times from \(0\)`
}

// However far from address zero, the cause is the null pointer.
// launch null_write global 4 local 4
//   out: null
kernel void null_write(global int *out) {
    out[get_global_id(0) + 100000000] = 1; // want "null-pointer: write .*'out'.*; 4 times"
    atomic_inc(out);                       // want "null-pointer: 'out'"
}

// launch null_in_the_kernel global 4 local 4
//   in: int[4] = 3
//   out: int[4]
//   expect out = 3, 3, 0, 3
kernel void null_in_the_kernel(global const int *in, global int *out) {
    int i = get_global_id(0);
    global const int *p = 0;
    if (i != 2)
        p = in;
    out[i] = p[i]; // want `null-pointer: 1 times from \(2\)`
}

// launch null_private_and_local global 2 local 2
kernel void null_private_and_local(void) {
    int *p = 0;
    local int *q = 0;
    *p = 1;   // want "null-pointer: 2 times"
    q[1] = 1; // want "null-pointer: 2 times"
}

// launch released global 8 local 8
//   in: int[8] released = 5
//   out: int[8] released = 5
//   copy: int[8]
//   expect out = 5
//   expect copy = 0
kernel void released(global const int *in, global int *out, global int *copy) {
    int i = get_global_id(0);
    copy[i] = in[i]; // want "use-after-free: read .*'in'.*; 8 times.*released"
    out[i] = 1;      // want "use-after-free: write .*'out'.*; 8 times"
}

// An access against the flags is reported, and performed.
// launch writes_read_only global 8 local 4
//   data: int[8] readonly = i
//   expect data = 2 * i
kernel void writes_read_only(global int *data) {
    int i = get_global_id(0), x = data[i];
    data[i] = 2 * x; // want `access-violation: write .*'data'.*; 8 times from \(0\)`
}

// launch reads_write_only global 8 local 4
//   sums: int[8] writeonly = i
//   expect sums = i + 1
kernel void reads_write_only(global int *sums) {
    int i = get_global_id(0);
    int old = sums[i]; // want "access-violation: read .*'sums'.*; 8 times"
    sums[i] = old + 1;
}

// launch atomic_against_flags global 4 local 4
//   a: int readonly = 0
//   b: int writeonly = 0
//   expect a = 4
//   expect b = 4
kernel void atomic_against_flags(global int *a, global int *b) {
    atomic_inc(a); // want "access-violation: 'a'.*; 4 times"
    atomic_inc(b); // want "access-violation: 'b'.*; 4 times"
}

// launch flags_of_the_chosen_buffer global 8 local 8
//   a: int[8] = 0
//   b: int[8] readonly = 0
//   expect b = i >= 5
kernel void flags_of_the_chosen_buffer(global int *a, global int *b) {
    int i = get_global_id(0);
    (i < 5 ? a : b)[i] = 1; // want `access-violation: 'b'.*; 3 times from \(5\)`
}

// launch mapped_for_reading global 16 local 8
//   data: int[16] mapread[4:7] = i
//   expect data = i + 1
kernel void mapped_for_reading(global int *data) {
    int i = get_global_id(0), x = data[i];
    data[i] = x + 1; // want `access-violation: write .*map.*; 3 times from \(4\)`
}

// launch mapped_for_writing global 16 local 8
//   in: int[16] mapwrite[2:3] mapwrite[14:16] = i
//   out: int[16]
//   expect out = i
kernel void mapped_for_writing(global const int *in, global int *out) {
    out[get_global_id(0)] = in[get_global_id(0)]; // want `access-violation: read .*map.*; 3 times from \(2\)`
}

// launch parent_is_mapped global 32 local 8
//   parent: int[64] mapread[0:34] = 0
//   part: parent[32:64]
kernel void parent_is_mapped(global int *part) {
    part[get_global_id(0)] = 1; // want `access-violation: 2 times from \(0\)`
}

// launch vector_touches_mapping global 4 local 4
//   out: int[16] mapread[7:8] = 0
kernel void vector_touches_mapping(global int4 *out) {
    out[get_global_id(0)] = 1; // want `access-violation: 1 times from \(1\)`
}
