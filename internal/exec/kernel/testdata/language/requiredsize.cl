// Kernels that require a size of sub-group, and share a function.
// build -cl-std=CL3.0

#define SIZED(n) __attribute__((intel_reqd_sub_group_size(n))) kernel void

void describe(global int *out) {
    int g = get_global_id(0);
    out[g] = 1000 * sub_group_reduce_add(1) + sub_group_shuffle_xor(g, get_sub_group_size() / 2) +
             1000000 * get_sub_group_id();
}

// launch by_8 global 128 local 128
//   out: int[128]
//   expect out = 8 * 1000 + (i ^ 4) + i / 8 * 1000000
SIZED(8) by_8(global int *out) { describe(out); }

// launch by_16 global 128 local 128
//   out: int[128]
//   expect out = 16 * 1000 + (i ^ 8) + i / 16 * 1000000
SIZED(16) by_16(global int *out) { describe(out); }

// launch by_32 global 128 local 128
//   out: int[128]
//   expect out = 32 * 1000 + (i ^ 16) + i / 32 * 1000000
SIZED(32) by_32(global int *out) { describe(out); }

// launch by_64 global 128 local 128
//   out: int[128]
//   expect out = 64 * 1000 + (i ^ 32) + i / 64 * 1000000
SIZED(64) by_64(global int *out) { describe(out); }

// launch by_default global 128 local 128
//   out: int[128]
//   expect out = 32000 + (i ^ 16) + i / 32 * 1000000
kernel void by_default(global int *out) { describe(out); }

// The barrier of a sub-group orders only as many work-items as the kernel asks for.
// launch exchange global 32 local 32
//   out: int[32]
SIZED(8) exchange(global int *out) {
    local int near[32], far[32];
    int l = get_local_id(0);
    near[l] = l;
    far[l] = l; // want "data-race: 'far'"
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = near[l ^ 4];
    out[l] += far[l ^ 8]; // rival
}
