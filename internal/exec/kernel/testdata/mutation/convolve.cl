// launch convolve global 16,6 local 8,2
//   out: float[96]
//   in: float[96] = i
//   weights: float[25] = i % 3
//   width: int = 16
//   height: int = 6
#include "../../dev/bench/workload/kernels/convolve.cl"
