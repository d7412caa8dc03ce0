__kernel void upsample(__global uchar4 *out, __global const uchar4 *in, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++)
            out[(2 * y + j) * 2 * w + 2 * x + i] = in[y * w + x];
}
