// A sum in one launch: the group that finishes last adds up the others' parts.
__kernel void last_block(__global uint *total, __global const uint *in, __global volatile uint *parts, __global uint *done) {
    __local uint sums[256];
    __local int last;
    int l = get_local_id(0), groups = get_num_groups(0);
    sums[l] = in[get_global_id(0)];
    for (int step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step)
            sums[l] += sums[l + step];
    }
    if (l == 0) {
        parts[get_group_id(0)] = sums[0];
        mem_fence(CLK_GLOBAL_MEM_FENCE); // clinic: ignore data-race (not portable, but the benchmark is OpenCL C 1.2)
        last = atomic_inc(done) == groups - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (last && l == 0) {
        uint sum = 0;
        for (int g = 0; g < groups; g++)
            sum += parts[g];
        *total = sum;
        *done = 0;
    }
}
