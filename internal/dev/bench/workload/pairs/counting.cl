// Counting 64 kinds of value, in global memory or first in local memory.
__kernel void slow(__global uint *counts, __global const uint *in) {
    for (int k = 0; k < 16; k++)
        atomic_add(&counts[in[k * get_global_size(0) + get_global_id(0)] % 64], 1);
}

__kernel void fast(__global uint *counts, __global const uint *in) {
    __local uint near[64];
    uint id = get_local_id(0);
    if (id < 64)
        near[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++)
        atomic_add(&near[in[k * get_global_size(0) + get_global_id(0)] % 64], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 64)
        atomic_add(&counts[id], near[id]);
}
