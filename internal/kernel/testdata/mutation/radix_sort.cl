// launch radix_sort global 256 local 128
//   out: uint[256]
//   in: uint[256] = i * 37 % 101
#define BLOCK 128

uint inclusive_sum(uint value, local uint *sums) {
    uint id = get_local_id(0);
    sums[id] = value;
    for (uint step = 1; step < BLOCK; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id >= step)
            value += sums[id - step];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[id] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

// Sorts each block by its four lowest bits, one stable split a bit.
kernel void radix_sort(global uint *out, global const uint *in) {
    local uint sums[BLOCK], keys[BLOCK];
    uint id = get_local_id(0), key = in[get_global_id(0)];
    for (uint bit = 0; bit < 4; bit++) {
        uint is_zero = !((key >> bit) & 1);
        uint zeros_before = inclusive_sum(is_zero, sums) - is_zero;
        keys[is_zero ? zeros_before : sums[BLOCK - 1] + id - zeros_before] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = keys[id];
    }
    out[get_global_id(0)] = key;
}
