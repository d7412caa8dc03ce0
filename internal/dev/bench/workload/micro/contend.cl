// Atomic operations, by STEP, on bins in local or global memory.
__kernel void contend(__global uint *bins, uint mask, int rounds) {
    __local uint near[1024];
    uint id = get_local_id(0), random = get_global_id(0) * 0x9e3779b1u;
    random = (random ^ random >> 15) * 0x85ebca6bu;
    for (uint i = id; i < 1024; i += get_local_size(0))
        near[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < rounds; i++) {
        random = random * 1664525u + 1013904223u;
        STEP;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (near[id] == 0xfffffffeu)
        bins[0] = 0;
}
