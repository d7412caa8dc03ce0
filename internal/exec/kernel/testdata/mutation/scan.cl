// launch scan global 64 local 32
//   out: uint[128]
//   in: uint[128] = i + 1
//   tree: uint[64]
#include "../../dev/bench/workload/kernels/scan.cl"
