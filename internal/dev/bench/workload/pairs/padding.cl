// A tile that is read by columns, without and with padding.
#define SMOOTH(PITCH)                                         \
    __local float tile[32][PITCH];                            \
    int x = get_local_id(0), y = get_local_id(1);             \
    size_t at = get_global_id(1) * n + get_global_id(0);      \
    tile[y][x] = in[at];                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                             \
    out[at] = tile[x][y] + tile[x][(y + 1) % 32] + tile[x][(y + 31) % 32];

__kernel void slow(__global float *out, __global const float *in, int n) { SMOOTH(32) }
__kernel void fast(__global float *out, __global const float *in, int n) { SMOOTH(33) }
