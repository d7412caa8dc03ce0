// launch reduce global 192 local 64
//   sums: float[3]
//   in: float[192] = i
//   part: float[64]
#include "../../dev/bench/workload/kernels/reduce.cl"
