double3 lorenz(double3 p) { return (double3)(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8.0 / 3 * p.z); }

__kernel void runge_kutta(__global double *out, __global const double *in, double dt, int steps) {
    double3 p = vload3(get_global_id(0), in);
    for (int i = 0; i < steps; i++) {
        double3 a = lorenz(p), b = lorenz(p + dt / 2 * a), c = lorenz(p + dt / 2 * b), d = lorenz(p + dt * c);
        p += dt / 6 * (a + 2 * b + 2 * c + d);
    }
    vstore3(p, get_global_id(0), out);
}
