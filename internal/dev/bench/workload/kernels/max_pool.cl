__kernel void max_pool(__global float *out, __global const float *in, int side, int window, int stride) {
    int x = get_global_id(0), y = get_global_id(1), channel = get_global_id(2), n = get_global_size(0);
    float best = -FLT_MAX;
    for (int row = y * stride; row < min(y * stride + window, side); row++)
        for (int column = x * stride; column < min(x * stride + window, side); column++)
            best = fmax(best, in[(channel * side + row) * side + column]);
    out[(channel * n + y) * n + x] = best;
}
