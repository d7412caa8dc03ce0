// launch ping_pong global 40 local 20
//   out: int[40]
//   in: int[40] = i + 1
kernel void ping_pong(global int *out, global const int *in) {
    local int sums[2][20];
    int l = get_local_id(0);
    int side = 0;
    sums[0][l] = in[get_global_id(0)];
    for (int step = 1; step < 20; step *= 2, side ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int sum = sums[side][l];
        if (l >= step)
            sum += sums[side][l - step];
        sums[1 - side][l] = sum;
    }
    out[get_global_id(0)] = sums[side][l];
}
