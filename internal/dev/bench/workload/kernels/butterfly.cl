// One pass of a Stockham FFT.
__kernel void butterfly(__global float2 *out, __global const float2 *in, int p) {
    int i = get_global_id(0), k = i & (p - 1), j = (i << 1) - k;
    float2 a = in[i], b = in[i + get_global_size(0)];
    float c, s = sincos(-M_PI_F * k / p, &c);
    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    out[j] = a + b;
    out[j + p] = a - b;
}
