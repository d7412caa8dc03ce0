// launch spmv global 24 local 8
//   y: float[24]
//   starts: int[25] = i * i / 8
//   columns: int[72] = i * 7 % 24
//   values: float[72] = i
//   x: float[24] = i + 1
#include "../../dev/bench/workload/kernels/spmv.cl"
