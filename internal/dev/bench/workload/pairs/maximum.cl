// The maximum of each group, by scattered work-items or by the first ones.
__kernel void slow(__global float *out, __global const float *in) {
    __local float best[512];
    uint id = get_local_id(0);
    best[id] = in[get_global_id(0)];
    for (uint step = 1; step < get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % (2 * step) == 0)
            best[id] = fmax(best[id], best[id + step]);
    }
    if (id == 0)
        out[get_group_id(0)] = best[0];
}

__kernel void fast(__global float *out, __global const float *in) {
    __local float best[512];
    uint id = get_local_id(0);
    best[id] = in[get_global_id(0)];
    for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            best[id] = fmax(best[id], best[id + step]);
    }
    if (id == 0)
        out[get_group_id(0)] = best[0];
}
