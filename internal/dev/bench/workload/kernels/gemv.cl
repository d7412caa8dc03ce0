// One work-item a row, so that neighbours read far apart.
__kernel void gemv(__global double *y, __global const double *a, __global const double *x, int n) {
    int row = get_global_id(0);
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * x[k];
    y[row] = sum;
}
