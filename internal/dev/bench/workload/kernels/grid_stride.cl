__kernel void grid_stride(__global float *y, __global const float *x, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        y[i] = y[i] * 0.5f + x[i];
}
