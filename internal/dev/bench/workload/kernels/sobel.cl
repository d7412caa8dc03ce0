__kernel void sobel(__global uchar *out, __global const uchar *in, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x == 0 || y == 0 || x >= w - 1 || y >= h - 1) {
        out[y * w + x] = 0;
        return;
    }
    __global const uchar *p = in + y * w + x;
    int across = p[1 - w] + 2 * p[1] + p[1 + w] - p[-1 - w] - 2 * p[-1] - p[w - 1];
    int down = p[w - 1] + 2 * p[w] + p[w + 1] - p[-1 - w] - 2 * p[-w] - p[1 - w];
    out[y * w + x] = min(abs(across) + abs(down), 255u);
}
