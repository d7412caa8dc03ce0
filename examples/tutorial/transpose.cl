// Transposes a matrix of height rows and width columns. The grid is rounded up to whole groups of TILE by TILE.
kernel void transpose(global const float *in, global float *out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x > width || y >= height)
        return;
    float value = in[y * width + x];
    out[x * height + y] = value;
}
