// launch stencil global 64 local 16
//   out: float[64]
//   in: float[64] = i * i
//   tile: float[18]
//   n: int = 64
kernel void stencil(global float *out, global const float *in, local float *tile, int n) {
    int l = get_local_id(0), g = get_global_id(0);
    tile[l + 1] = in[g];
    if (l == 0)
        tile[0] = g > 0 ? in[g - 1] : 0;
    if (l == 15)
        tile[17] = g < n - 1 ? in[g + 1] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = tile[l] + tile[l + 1] + tile[l + 2];
}
