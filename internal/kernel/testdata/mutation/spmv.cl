// launch spmv global 24 local 8
//   y: float[24]
//   starts: int[25] = i * i / 8
//   columns: int[72] = i * 7 % 24
//   values: float[72] = i
//   x: float[24] = i + 1
kernel void spmv(global float *y, global const int *starts, global const int *columns,
                   global const float *values, global const float *x) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}
