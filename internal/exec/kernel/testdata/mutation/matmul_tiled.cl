// launch matmul_tiled global 32,32 local 16,16
//   c: float[1024]
//   a: float[1024] = i % 7
//   b: float[1024] = i % 5
//   n: int = 32
#include "../../dev/bench/workload/kernels/matmul_tiled.cl"
