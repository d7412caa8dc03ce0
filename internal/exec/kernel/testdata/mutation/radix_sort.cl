// launch radix_sort global 256 local 128
//   out: uint[256]
//   in: uint[256] = i * 37 % 101
#include "../../dev/bench/workload/kernels/radix_sort.cl"
