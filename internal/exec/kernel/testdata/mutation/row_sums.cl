// launch row_sums global 8,6 local 8,3
//   sums: int[6]
//   m: int[180] = i
//   width: int = 30
kernel void row_sums(global int *sums, global const int *m, int width) {
    local int part[24];
    int x = get_local_id(0), y = get_local_id(1);
    int sum = 0;
    for (int i = x; i < width; i += 8)
        sum += m[get_global_id(1) * width + i];
    part[8 * y + x] = sum;
    for (int step = 4; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (x < step)
            part[8 * y + x] += part[8 * y + x + step];
    }
    if (x == 0)
        sums[get_global_id(1)] = part[8 * y];
}
