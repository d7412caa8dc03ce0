// launch reduce global 192 local 64
//   sums: float[3]
//   in: float[192] = i
//   part: float[64]
kernel void reduce(global float *sums, global const float *in, local float *part) {
    uint id = get_local_id(0);
    part[id] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        if (id < half_size)
            part[id] += part[id + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0)
        sums[get_group_id(0)] = part[0];
}
