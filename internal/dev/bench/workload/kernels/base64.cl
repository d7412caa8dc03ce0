__kernel void base64(__global uchar *out, __global const uchar *in, __constant uchar *t) {
    size_t i = get_global_id(0);
    uint x = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
    vstore4((uchar4)(t[x >> 18], t[x >> 12 & 63], t[x >> 6 & 63], t[x & 63]), i, out);
}
