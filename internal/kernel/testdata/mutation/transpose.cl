// launch transpose global 32,32 local 16,16
//   out: float[1024]
//   in: float[1024] = i
//   n: int = 32
#define TILE 16

kernel void transpose(global float *out, global const float *in, int n) {
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}
