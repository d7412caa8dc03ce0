__kernel void lbm(__global float *out, __global const float *in, int n) {
    const int ex[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    int x = get_global_id(0), y = get_global_id(1);
    float f[9], rho = 0;
    for (int k = 0; k < 9; k++)
        rho += f[k] = in[k * n * n + y * n + x];
    for (int k = 0; k < 9; k++)
        out[k * n * n + (y + ey[k] + n) % n * n + (x + ex[k] + n) % n] = 0.4f * f[k] + rho / 15;
}
