// launch scan global 64 local 32
//   out: uint[128]
//   in: uint[128] = i + 1
//   tree: uint[64]
// Exclusive prefix sum of each block, by an up-sweep and a down-sweep.
kernel void scan(global uint *out, global const uint *in, local uint *tree) {
    uint id = get_local_id(0), n = 2 * get_local_size(0), base = get_group_id(0) * n;
    tree[2 * id] = in[base + 2 * id];
    tree[2 * id + 1] = in[base + 2 * id + 1];
    uint stride = 1;
    for (uint active = n / 2; active > 0; active /= 2, stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active)
            tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
    }
    if (id == 0)
        tree[n - 1] = 0;
    for (uint active = 1; active < n; active *= 2) {
        stride /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active) {
            uint left = stride * (2 * id + 1) - 1, right = left + stride;
            uint moved = tree[left];
            tree[left] = tree[right];
            tree[right] += moved;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + 2 * id] = tree[2 * id];
    out[base + 2 * id + 1] = tree[2 * id + 1];
}
