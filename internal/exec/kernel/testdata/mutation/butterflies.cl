// launch butterflies global 32 local 16
//   x: float[128] = i % 11
kernel void butterflies(global float2 *x) {
    local float2 work[32];
    int l = get_local_id(0), base = 32 * get_group_id(0);
    work[l] = x[base + l];
    work[l + 16] = x[base + l + 16];
    for (int gap = 16; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int low = 2 * l - (l & (gap - 1));
        float2 a = work[low], b = work[low + gap];
        work[low] = a + b;
        work[low + gap] = a - b;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    x[base + l] = work[2 * l];
    x[base + l + 16] = work[2 * l + 1];
}
