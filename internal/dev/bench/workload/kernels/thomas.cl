__kernel void thomas(__global double *x, __global const double *d, int n) {
    int s = get_global_id(0), m = get_global_size(0);
    double c[32];
    c[0] = 0.25;
    x[s] = d[s] / 4;
    for (int i = 1; i < n; i++) {
        double w = 1 / (4 - c[i - 1]);
        c[i] = w;
        x[i * m + s] = (d[i * m + s] - x[(i - 1) * m + s]) * w;
    }
    for (int i = n - 2; i >= 0; i--)
        x[i * m + s] -= c[i] * x[(i + 1) * m + s];
}
