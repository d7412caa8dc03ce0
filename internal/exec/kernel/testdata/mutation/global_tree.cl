// launch global_tree global 48 local 16
//   x: long[96] = i + 1
//   sums: long[3]
kernel void global_tree(global long *x, global long *sums) {
    size_t l = get_local_id(0), base = 32 * get_group_id(0);
    for (size_t step = 16; step > 0; step >>= 1) {
        if (l < step)
            x[base + l] += x[base + l + step];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    if (l == 3)
        sums[get_group_id(0)] = x[base];
}
