// Substitutes bytes through a table in local memory.
__kernel void table_lookup(__global uchar *out, __global const uchar *in, __global const uchar *table) {
    __local uchar own[256];
    own[get_local_id(0)] = table[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    size_t i = get_global_id(0);
    out[i] = own[own[own[in[i]] ^ 0x5a] ^ 0xa5];
}
