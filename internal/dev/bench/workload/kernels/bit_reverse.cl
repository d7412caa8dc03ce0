__kernel void bit_reverse(__global float2 *out, __global const float2 *in, int bits) {
    uint i = get_global_id(0), r = 0;
    for (int b = 0; b < bits; b++)
        r |= (i >> b & 1) << (bits - 1 - b);
    out[r] = in[i];
}
