// launch grid_stride global 32 local 8 offset 8
//   x: int[100] = i
//   y: int[100] = 2 * i
//   n: int = 100
kernel void grid_stride(global int *x, global const int *y, int n) {
    for (int i = get_global_id(0) - get_global_offset(0); i < n; i += get_global_size(0))
        x[i] += y[n - 1 - i];
}
