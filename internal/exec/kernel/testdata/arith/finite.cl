// build -cl-finite-math-only

// launch broken_promises global 1 local 1
//   x: float[4] = 0, 1, 2, 3
//   out: float[4]
//   n: int = 4
kernel void broken_promises(global const float *x, global float *out, int n) {
    out[0] = x[2] / x[1];
    out[1] = fmin(1.0f, x[1] / x[0]); // want "undefined: ^warning; a division by zero gives .*Inf"
    float best = INFINITY;
    for (int i = 0; i < n; i++)
        best = fmin(best, x[i]); // want "undefined: a comparison meets .*1 times"
    out[2] = best + isnan(x[3]);
    out[3] = isnan(sqrt(-x[1])); // want "undefined: isnan is given NaN"
}

// launch guarded global 1 local 1
//   v: float[4] = 0, 1, 2, 0
kernel void guarded(global float4 *v) {
    *v = *v != 0 ? 1 / *v : 0;
}
