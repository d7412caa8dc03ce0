// Sorts each block of 256 keys.
__kernel void bitonic(__global uint *out, __global const uint *in) {
    __local uint keys[256];
    uint id = get_local_id(0);
    keys[id] = in[get_global_id(0)];
    for (uint size = 2; size <= 256; size *= 2)
        for (uint stride = size / 2; stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint other = id ^ stride;
            if (other > id) {
                uint a = keys[id], b = keys[other];
                if ((a > b) == ((id & size) == 0)) {
                    keys[id] = b;
                    keys[other] = a;
                }
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = keys[id];
}
