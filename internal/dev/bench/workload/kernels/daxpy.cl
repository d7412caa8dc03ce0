__kernel void daxpy(__global double *y, __global const double *x, double a, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + sqrt(x[i]);
}
