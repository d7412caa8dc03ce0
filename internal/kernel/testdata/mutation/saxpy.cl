// launch saxpy global 96 local 32
//   out: float[90]
//   x: float[90] = i
//   y: float[90] = 1
//   a: float = 2
//   n: int = 90
kernel void saxpy(global float *out, global const float *x, global const float *y, float a, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = a * x[i] + y[i];
}
