__kernel void local_merge(__global uint *out, __global const uint *in) {
    __local uint a[128];
    int l = get_local_id(0);
    a[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int len = 1; len < 128; len <<= 1) {
        uint x = a[l];
        int other = (l & ~(len - 1)) ^ len, pos = 0;
        for (int inc = len; inc > 0; inc >>= 1) {
            int j = other + pos + inc - 1;
            uint y = a[min(j, other + len - 1)];
            pos = min(pos + ((y < x || (y == x && j < l)) ? inc : 0), len);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        a[(l & ~(2 * len - 1)) + (l & (len - 1)) + pos] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = a[l];
}
