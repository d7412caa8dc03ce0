// launch histogram global 512 local 256
//   bins: uint[256] = 0
//   in: uchar[1000] = i * i
//   n: uint = 1000
#include "../../dev/bench/workload/kernels/histogram.cl"
