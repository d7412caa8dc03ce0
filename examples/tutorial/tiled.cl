// The same as transpose.cl, without its bug. Each work-group turns one square in local memory, so that it reads and
// writes global memory along rows.
kernel void transpose(global const float *in, global float *out, int width, int height) {
    local float tile[TILE][TILE + 1];
    int i = get_local_id(0), j = get_local_id(1);
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        tile[j][i] = in[y * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);

    int row = get_group_id(0) * TILE + j, column = get_group_id(1) * TILE + i;
    if (row < width && column < height)
        out[row * height + column] = tile[i][j];
}
