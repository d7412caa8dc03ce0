__kernel void haar(__global float *out, __global const float *in, int n) {
    int i = get_global_id(0);
    float2 p = vload2(i, in);
    out[i] = (p.x + p.y) * M_SQRT1_2_F;
    out[n + i] = (p.x - p.y) * M_SQRT1_2_F;
}
