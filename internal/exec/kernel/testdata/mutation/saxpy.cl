// launch saxpy global 96 local 32
//   out: float[90]
//   x: float[90] = i
//   y: float[90] = 1
//   a: float = 2
//   n: int = 90
#include "../../dev/bench/workload/kernels/saxpy.cl"
