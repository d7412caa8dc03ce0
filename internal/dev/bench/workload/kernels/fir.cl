// A filter of complex samples.
__kernel void fir(__global float2 *out, __global const float2 *in, __constant float2 *taps, int count) {
    int i = get_global_id(0);
    float2 sum = 0;
    for (int k = 0; k < count; k++) {
        float2 a = in[i + k], b = taps[k];
        sum += (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
    }
    out[i] = sum;
}
