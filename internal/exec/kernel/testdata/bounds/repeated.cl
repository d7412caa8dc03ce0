// Bugs that happen often enough for machine code to count them. The counts, the first work-items and the reaches stay exact.

// launch two_buffers global 1024 local 64
//   a: int[16] = 0
//   b: int[32] = 0
//   out: int[1024]
kernel void two_buffers(global const int *a, global const int *b, global int *out) {
    int i = get_global_id(0), sum = 0;
    for (int j = 0; j < 400; j++) {
        global const int *p = (i + j) & 1 ? a : b;
        sum += p[32 + i + j]; // want `out-of-bounds: .*'a'.* 204800 times from \(0\); reaching element 1453` `out-of-bounds: .*'b'.* 204800 times from \(0\); reaching element 1454`
    }
    out[i] = sum;
}

// launch null_and_wild global 1024 local 64
//   addresses: ulong[4] = 8, 1 << 30, 16, 1 << 31
//   out: int[1024]
kernel void null_and_wild(global const ulong *addresses, global int *out) {
    int i = get_global_id(0), sum = 0;
    for (int j = 0; j < 300; j++)
        sum += *(global int *)addresses[(i + j) & 3]; // want `null-pointer: .* 153600 times from \(0\)` `out-of-bounds: .*in no object.* 153600 times from \(0\)`
    out[i] = sum;
}

// launch partly_mapped global 1024 local 64
//   in: int[64] mapwrite[10:13] mapwrite[40:41] = 0
//   out: int[1024]
kernel void partly_mapped(global const int *in, global int *out) {
    int i = get_global_id(0), sum = 0;
    for (int j = 0; j < 320; j++)
        sum += in[(i + j) & 63]; // want `access-violation: .*has it mapped.* 20480 times from \(0\)`
    out[i] = sum;
}

// launch unwritten global 1024 local 64
//   a: int[4]
//   out: int[1024]
kernel void unwritten(global const int *a, global int *out) {
    int i = get_global_id(0);
    for (int j = 0; j < 300; j++)
        if (i > 0 || j == 299)
            out[i] = a[j & 3] + 1; // want `uninitialized: .* 306901 times from \(0\)`
}

// launch two_sites global 64 local 64
//   out: int[64]
kernel void two_sites(global int *out) {
    int i = get_global_id(0), bits = 0;
    for (int j = 0; j < 5000; j++) {
        bits ^= (i + j) * 0x40000000; // want `overflow: .*1073741824 does not fit; 319997 times from \(0\)`
        bits ^= (j - i) + 0x7ffff000; // want `overflow: .*4096 \+ .* 55840 times from \(0\)`
    }
    out[i] = bits;
}
