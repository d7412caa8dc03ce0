// launch matmul global 12,12 local 4,6
//   c: float[144]
//   a: float[144] = i % 7
//   b: float[144] = i % 5
//   n: int = 12
kernel void matmul(global float *c, global const float *a, global const float *b, int n) {
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}
