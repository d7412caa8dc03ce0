kernel void transpose(global float *out, global const float *in, int n) {
    local float tile[32][32];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    tile[y][x] = in[(left + x) * n + top + y];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}
