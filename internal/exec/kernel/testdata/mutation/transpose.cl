// launch transpose global 32,32 local 16,16
//   out: float[1024]
//   in: float[1024] = i
//   n: int = 32
#include "../../dev/bench/workload/kernels/transpose.cl"
