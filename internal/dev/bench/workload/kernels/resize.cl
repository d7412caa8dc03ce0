__kernel void resize(__global float *out, __global const float *in, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    float u = x * (float)w / width, v = y * (float)h / get_global_size(1);
    int x0 = u, y0 = v, x1 = min(x0 + 1, w - 1), y1 = min(y0 + 1, h - 1);
    float top = mix(in[y0 * w + x0], in[y0 * w + x1], u - x0), bottom = mix(in[y1 * w + x0], in[y1 * w + x1], u - x0);
    out[y * width + x] = mix(top, bottom, v - y0);
}
