__kernel void rotate_image(__global float *out, __global const float *in, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h)
        out[x * h + (h - 1 - y)] = in[y * w + x];
}
