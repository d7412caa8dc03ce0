// launch matmul global 12,12 local 4,6
//   c: float[144]
//   a: float[144] = i % 7
//   b: float[144] = i % 5
//   n: int = 12
#include "../../dev/bench/workload/kernels/matmul.cl"
