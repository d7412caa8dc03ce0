// Accesses to local memory of the type T, with a stride between lanes.
__kernel void banks(__global T *out, uint stride, int rounds) {
    __local T cells[1024 + 64];
    uint id = get_local_id(0), at = id * stride % 1024;
    for (uint i = id; i < 1024 + 64; i += get_local_size(0))
        cells[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    T sum = 0;
    for (int i = 0; i < rounds; i++) {
        STEP;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = sum + cells[id];
}
