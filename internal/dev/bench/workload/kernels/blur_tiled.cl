// Groups of 8 by 8, with a halo in local memory.
__kernel void blur_tiled(__global float *out, __global const float *in, int n) {
    __local float tile[10][10];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 8 - 1, top = get_group_id(1) * 8 - 1;
    for (int j = y; j < 10; j += 8)
        for (int i = x; i < 10; i += 8)
            tile[j][i] = in[clamp(top + j, 0, n - 1) * n + clamp(left + i, 0, n - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            sum += tile[y + j][x + i];
    out[get_global_id(1) * n + get_global_id(0)] = sum / 9;
}
