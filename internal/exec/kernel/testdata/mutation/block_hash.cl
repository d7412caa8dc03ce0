// launch block_hash global 8 local 4
//   digests: uint[8]
//   blocks: uint[128] = i * 2654435761
#include "../../dev/bench/workload/kernels/block_hash.cl"
