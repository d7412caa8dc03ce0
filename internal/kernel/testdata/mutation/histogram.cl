// launch histogram global 512 local 256
//   bins: uint[256] = 0
//   in: uchar[1000] = i * i
//   n: uint = 1000
kernel void histogram(global uint *bins, global const uchar *in, uint n) {
    local uint own[256];
    uint id = get_local_id(0);
    own[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&own[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[id], own[id]);
}
