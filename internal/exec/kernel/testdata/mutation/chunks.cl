// launch chunks global 24 local 12
//   sums: short[118]
//   in: short[118] = i
//   n: int = 118
kernel void chunks(global short *sums, global const short *in, int n) {
    int start = 5 * get_global_id(0);
    short sum = 0;
    for (int i = start; i < start + 5; i++)
        if (i < n) {
            sum += in[i];
            sums[i] = sum;
        }
}
