__kernel void dct(__global float *out, __global const float *in, __constant float *c, int w) {
    __local float a[8][8], b[8][8];
    int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * w + get_global_id(0);
    a[y][x] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    float s = 0;
    for (int k = 0; k < 8; k++)
        s += c[y * 8 + k] * a[k][x];
    b[y][x] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    s = 0;
    for (int k = 0; k < 8; k++)
        s += b[y][k] * c[x * 8 + k];
    out[at] = s;
}
