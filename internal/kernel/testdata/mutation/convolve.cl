// launch convolve global 16,6 local 8,2
//   out: float[96]
//   in: float[96] = i
//   weights: float[25] = i % 3
//   width: int = 16
//   height: int = 6
kernel void convolve(global float *out, global const float *in, constant float *weights, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += weights[(dy + 2) * 5 + dx + 2] * in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    out[y * width + x] = sum;
}
